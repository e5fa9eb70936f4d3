"""A double click, a double tap or a key pressed twice acts once, and never on the screen that follows."""

import pytest
from playwright.sync_api import expect

from annotation.models import Enrolment
from annotation.models.qa_chat import TurnJudgment
from annotation.models.spans import SpanAnswer
from tests.annotation.kinds.passages.support import quiz
from tests.annotation.kinds.qa_chat.support import Annotator, chat_study
from tests.browsers import PHONE
from tests.builders import make_study, start_rater
from tests.e2e.test_spans import site  # noqa: F401

pytestmark = pytest.mark.usefixtures("site")


def at_work(new_page, study, **options):
    page = new_page(**options)
    # Time stands still for animations, so a screen stays new however slow the machine is.
    devtools = page.context.new_cdp_session(page)
    page.goto(f"{study.link}join/{start_rater(study, 'rater').token}/")
    page.locator("#screen .primary, #screen [data-key]").first.click(trial=True)
    return page, lambda rate: devtools.send("Animation.setPlaybackRate", {"playbackRate": rate})


@pytest.mark.parametrize("options", [{}, {"java_script_enabled": False}, {"viewport": PHONE, "has_touch": True}])
def test_a_second_click_does_not_answer_the_next_question(new_page, options):
    page, run_time_at = at_work(new_page, quiz(["When?", "Who?", "Why?"]), **options)
    button = page.get_by_role("button", name="Not in the text")
    press = button.tap if options.get("has_touch") else button.click
    run_time_at(0)
    press()
    page.get_by_text("Question 2 of 3").wait_for()
    press(force=True)
    page.reload()
    assert SpanAnswer.objects.count() == 1
    run_time_at(1)
    press()
    page.get_by_text("Question 3 of 3").wait_for()


def test_a_key_pressed_twice_or_held_does_not_judge_an_unseen_answer(new_page):
    study = chat_study()
    Annotator(study, "author").chat().judge()
    page, _ = at_work(new_page, study)
    again = "() => document.body.dispatchEvent(new KeyboardEvent('keydown', {key: '1', bubbles: true}))"
    page.evaluate(f"document.addEventListener('juryroom:screen', {again}, {{once: true}})")
    page.keyboard.down("1")
    page.get_by_text("Is the model's answer correct?").wait_for()
    page.wait_for_timeout(600)
    page.keyboard.down("1")
    page.keyboard.up("1")
    page.wait_for_timeout(200)
    assert TurnJudgment.objects.latest("pk").label == "answerable"
    page.keyboard.press("1")
    page.get_by_text("Judging question 2").wait_for()


def test_stopping_asks_first_once_something_is_entered(new_page):
    page, _ = at_work(new_page, make_study(criteria=["help"]))
    page.keyboard.press("1")
    page.keyboard.press("Enter")
    page.get_by_text("Task 2 of").wait_for()
    page.keyboard.press("2")
    page.get_by_role("button", name="Stop here").click()
    expect(page.get_by_text("it won't count")).to_be_visible()
    assert Enrolment.objects.get().stage == "working"
    page.get_by_role("button", name="Stop now").click()
    page.get_by_role("heading", name="You have stopped").wait_for()
