"""A qa-chat study in a browser, with a real model behind the chat worker."""

import json
import shutil

import pytest
from playwright.sync_api import expect

from juryroom.examples import examples_folder
from tests.browsers import PHONE, assert_accessible, assert_fits_the_width, sign_in
from tests.conftest import unavailable

MODEL = "distilbert/distilbert-base-cased-distilled-squad"
STUDY = f"""
slug: chat
kind: qa-chat
data: passages.json
systems: {{secret-model: "extractive:{MODEL}"}}
passages: 1
min_questions: 2
validators: 1
ask_comments: false
"""
SECOND_QUESTION = "What happened next?"


@pytest.fixture
def server(installation):
    try:
        from huggingface_hub import hf_hub_download

        hf_hub_download(MODEL, "model.safetensors")
    except Exception as error:
        unavailable(f"{MODEL} can't be downloaded: {error}")
    shutil.copy(examples_folder() / "qa-chat" / "passages.json", installation.folder)
    (installation.folder / "study.yaml").write_text(STUDY)
    installation.run("study", "create", "study.yaml")
    with installation.serving("serve", 0, "--processes", 1) as running:
        yield running


def start(page, server):
    page.goto(server.link("chat"))
    page.get_by_role("button", name="I agree").click()
    page.get_by_role("button", name="Start").click()
    return page


def at(page, place, seconds=30):
    page.locator(f'#screen[data-place="{place}"]:not([data-wait])').wait_for(timeout=seconds * 1000)
    assert "secret-model" not in page.content() and "distilbert" not in page.content()


def chat(page):
    at(page, "chat-0")
    page.get_by_role("button", name="Ask").click()
    at(page, "chat-1", seconds=180)  # the model may still be loading
    expect(page.get_by_label("Your question")).to_be_focused()
    page.keyboard.type(SECOND_QUESTION)
    page.reload()
    expect(page.get_by_label("Your question")).to_have_value(SECOND_QUESTION)
    page.get_by_label("Your question").press("Enter")
    at(page, "chat-2")
    assert_accessible(page)
    # The first sending is lost, and the resend must still say which button was pressed.
    page.route("**/r/**", lambda route: route.abort(), times=1)
    page.get_by_role("button", name="Finish and judge").click()
    page.get_by_role("heading", name="Your conversation").click()


def judge(page):
    """The first answer is correct. For the second, the passage's first two words are selected."""
    at(page, "question-0")
    expect(page.locator("#passage mark")).to_have_count(0)
    page.keyboard.press("1")
    at(page, "answer-0")
    highlighted = page.locator("#passage mark").inner_text()
    expect(page.locator("#latest p")).to_have_text(highlighted)
    assert_accessible(page)
    assert_fits_the_width(page)
    page.get_by_role("button", name="Correct It answers").click()
    at(page, "question-1")
    page.keyboard.press("1")
    page.locator('#screen:not([data-place="question-1"])').wait_for()
    page.keyboard.press("2")  # unless the model declined, which is incorrect already
    at(page, "span-1")
    for key in ("Home", "Shift+ArrowRight"):
        page.locator("#passage").press(key)
    page.get_by_role("button", name="Save and go on").click()
    page.get_by_role("button", name="Send my judgments").click()
    page.get_by_role("heading", name="Thank you").wait_for()
    return highlighted


def test_one_annotator_chats_and_judges_another_validates_and_the_organizer_exports(server, new_page):
    author = start(new_page(), server)
    chat(author)
    answer = judge(author)
    validator = start(new_page(viewport=PHONE), server)
    expect(validator.get_by_role("heading", name="Someone else's conversation")).to_be_visible()
    assert judge(validator) == answer

    page = new_page()
    sign_in(page, server.url, "organizer", server.password)
    page.get_by_role("link", name="chat", exact=True).click()
    page.get_by_role("link", name="Transcripts", exact=True).click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Export as EvalConvQA").click()
    (conversation,) = json.loads(download.value.path().read_text())["data"]
    first, second = conversation["qas"]
    assert (conversation["model_name"], first["answer"], first["correct"]) == ("secret-model", answer, "y")
    assert (second["question"], second["correct"]) == (SECOND_QUESTION, "n")
    assert second["gold_anno"] == [" ".join(conversation["context"].split()[:2])]

    page.get_by_role("row").nth(1).get_by_role("link").first.click()
    expect(page.locator(".judges li")).to_have_count(4)
    assert_accessible(page)
