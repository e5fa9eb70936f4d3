"""The rater's path in Firefox and WebKit, with real pointer and key events."""

import pytest

from annotation.work.enrolment import completion_code
from tests.annotation.kinds.passages.support import exported, new_study
from tests.builders import make_study
from tests.other_browsers import firefox, webkit

NEWS = (
    "🦉 El cafe\u0301 de la plaza abrió 👩\u200d👩\u200d👧 ayer.\r\n"
    "Otro cerró. 我住在北京的东边。 Fin de la plaza mayor."
)
# A place on screen in the first half of some text in the passage.
PLACE = """
const walker = document.createTreeWalker(document.querySelector(".passage"), NodeFilter.SHOW_TEXT);
while (walker.nextNode() && !walker.currentNode.data.includes(arguments[0]));
const range = new Range();
const start = walker.currentNode.data.indexOf(arguments[0]);
range.setStart(walker.currentNode, start);
range.setEnd(walker.currentNode, start + arguments[0].length);
const box = range.getBoundingClientRect();
return [box.left + box.width * 0.4, box.top + box.height / 2];
"""


@pytest.fixture(params=[firefox, webkit])
def browser(request, live_server, settings, tmp_path):
    settings.PUBLIC_URL = live_server.url.replace("localhost", "127.0.0.1")
    with request.param(tmp_path) as opened:
        yield opened


def finish(browser, study):
    browser.click("button", "Finish")
    browser.wait_for(".code")
    code = browser.evaluate("return document.querySelector('.code strong').innerText")
    assert code == completion_code(study.enrolments.get())


def compare_responses(browser):
    study = make_study(items=3, systems=1, reason="optional")
    browser.send("Navigate", url=study.link)
    for button in ("I agree", "Start"):
        browser.wait_for("button", button)
        browser.press("Tab", "Enter")
    browser.wait_for("#send")
    browser.press("1", "3", "Backspace", "2", "b", "Shift+Tab", *"keys 1 a b", "Enter")

    browser.wait_for("h1", "Task 2 of")
    for question, side in enumerate(["right", "left", "tie"]):
        browser.click(f".question .{side}", index=question)
    browser.click("#reason")
    browser.press(*"mouse")
    browser.send("Refresh")  # the draft must outlive it
    browser.click("#send")

    browser.wait_for("h1", "Task 3 of")
    browser.wait_for("#send")
    browser.press("a", "a", "a", "Enter")
    finish(browser, study)
    assert [(row["reason"], row["winner"]) for row in exported(study)] == [
        *(("keys 1 a b", side) for side in ("left", "tie", "right")),
        *(("mouse", side) for side in ("right", "left", "tie")),
        *[("", "left")] * 3,
    ]


def select_spans(browser):
    def save(number):
        browser.click("#send")
        browser.wait_for("h1, h2", f"Question {number + 1} of")
        browser.wait_for("#send")

    study = new_study("span", [{"id": each, "context": NEWS, "question": f"¿{each}?"} for each in range(5)])
    browser.send("Navigate", url=study.link)
    browser.click("button", "I agree")
    browser.click("button", "Start")
    browser.wait_for(".span-answer.scripted")
    browser.drag(*(browser.evaluate(PLACE, word) for word in ("ayer", "Otro", "cerró")))
    save(1)
    browser.drag(browser.evaluate(PLACE, "北京"))
    save(2)
    browser.evaluate("document.getElementById('passage').focus()")
    browser.press("Home", "Right", "Right", *["Shift+Right"] * 5)
    save(3)
    browser.click("#answer")
    browser.press(*"la plaza")
    browser.click("#next-occurrence")
    save(4)
    browser.click("button", "Not in the text")
    finish(browser, study)
    wanted = ["ayer.\r\nOtro cerró", "北京", "cafe\u0301 de la plaza abrió 👩\u200d👩\u200d👧", "la plaza"]
    assert [(row["answer"], row["answer_start"]) for row in exported(study)] == [
        *((each, NEWS.rfind(each)) for each in wanted),
        ("", None),
    ]


def test_a_rater_goes_from_consent_to_the_code_by_mouse_and_keyboard(browser):
    """One test, since starting a browser takes longer than either study."""
    compare_responses(browser)
    select_spans(browser)
