"""An organizer's typing survives the other buttons on the page."""

from playwright.sync_api import expect

from tests.browsers import sign_in


def test_edits_are_saved_or_pointed_out_before_a_launch(installation, new_page):
    installation.script("from tests.builders import make_study\nmake_study(launch=False)")
    with installation.serving("serve", 0, "--no-workers") as server:
        page = new_page()
        sign_in(page, server.url, "organizer", server.password)
        page.goto(f"{server.url}/studies/1/checks/")
        page.get_by_text("Write your own").click()
        page.get_by_label("The right choice").fill("Half typed")
        page.get_by_role("button", name="Launch").click()
        expect(page.get_by_role("alert")).to_contain_text(["changes that are not saved"])
        page.get_by_role("button", name="Discard the changes").click()
        page.get_by_role("link", name="Settings").click()
        page.get_by_label("Title").fill("Tutors")
        page.get_by_label("Title").press("Enter")
        expect(page.get_by_role("heading", level=1)).to_contain_text("Draft")
        page.get_by_role("link", name="Settings", exact=True).click()
        page.get_by_label("Criteria").fill("clear: Which one is clearer?")
        page.get_by_role("button", name="Launch").click()
        expect(page.get_by_role("heading", level=1)).to_contain_text("Open")
        page.get_by_role("link", name="Settings", exact=True).click()
        expect(page.get_by_label("Criteria")).to_have_value("clear: Which one is clearer?")
        expect(page.get_by_label("Title")).to_have_value("Tutors")
