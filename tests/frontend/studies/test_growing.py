import pytest

from annotation.growth import pricing
from annotation.models import Project, Study
from tests.builders import make_member, make_study, run_jobs
from tests.growing import work

pytestmark = pytest.mark.django_db


def test_only_editors_see_the_names_of_those_invited(client):
    study = make_study(rated_by="team")
    work(study, "a colleague", 1)
    person, item = study.enrolments.get().participant, study.tasks.filter(assignments__state="done").get().item_id
    for role in ("editor", "viewer"):
        client.force_login(make_member(study.project, role))
        for page in ("", "raters/", f"raters/{person.pseudonym}/", f"items/{item}/"):
            assert ("a colleague" in client.get(f"/studies/{study.pk}/{page}").text) is (role == "editor")


def test_a_study_for_me_invites_me_and_a_team_needs_names(client):
    project = Project.objects.create(name="Lab")
    client.force_login(make_member(project, "editor"))
    address = f"/projects/{project.pk}/new-study/"
    assert "Name the people who will rate" in client.post(address, {"slug": "ours", "rated_by": "team"}).text
    client.post(address, {"slug": "mine", "rated_by": "me", "team": "left over"})
    study = Study.objects.get()
    assert (study.document["ratings_per_task"], study.enrolments.get().participant.external_id) == (1, "editor")


@pytest.mark.parametrize(
    ("kind", "more"), [("pairwise", {}), ("rating", {"type": "scale", "scale": 3, "start": 1, "severities": "a: 1"})]
)
def test_a_criterion_is_added_from_its_form_and_its_answers_stand_under_it(client, kind, more):
    study = make_study(kind=kind, items=1, systems=1, rated_by="me")
    client.force_login(make_member(study.project, "editor"))
    asked = {"criterion": "new", "question": "Is it brief?", **more}
    taken = study.document["criteria"][0]["name"]
    assert "are called" in client.post(f"/studies/{study.pk}/grow/", asked | {"name": taken}).text
    offer = client.post(f"/studies/{study.pk}/grow/", asked | {"name": "brief"})["Location"]
    assert "You added the criterion brief." in client.post(offer, follow=True).text
    work(study, "me")
    table = client.get(f"/studies/{study.pk}/items/{study.dataset.items.get().pk}/").text.partition("<th>brief</th>")[2]
    assert len({row.count("<td") for row in table.split("<tr>")[1:]}) == 1


def test_a_worker_prices_an_addition_to_a_large_study_or_says_why_not(client, monkeypatch):
    monkeypatch.setattr(pricing, "QUICK_TASKS", 0)
    study = make_study()
    client.force_login(make_member(study.project, "editor"))
    more, same = (client.post(f"/studies/{study.pk}/grow/", {"ratings_per_task": n})["Location"] for n in (4, 3))
    assert "Refresh" in client.post(more) and not study.growths.exclude(state="proposed").exists()
    run_jobs()
    refusal = client.get(same)
    assert "This adds nothing" in refusal.text and "Refresh" not in refusal
    assert "<dd>12</dd>" in client.get(more).text
    client.post(more)
    run_jobs()
    study.refresh_from_db()
    assert (study.document["ratings_per_task"], study.summary["judgments"]) == (4, 48)
