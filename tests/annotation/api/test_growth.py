import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotation.accounts import api_tokens
from annotation.growth import pricing
from tests.annotation.api.clients import Caller
from tests.builders import make_member, make_study, run_jobs, study_files
from tests.growing import work

pytestmark = pytest.mark.django_db


def test_a_stalled_study_is_priced_and_grown(monkeypatch):
    monkeypatch.setattr(pricing, "QUICK_TASKS", 0)
    study = make_study()
    api = Caller(api_tokens.create(make_member(study.project, "editor"), None)[1], f"/api/v1/studies/{study.pk}/")
    work(study, "first")
    assert api.get("progress/")["obstacle"]["remedies"] == ["repeat_items", "recruit"]

    items, *responses = (SimpleUploadedFile(*each) for each in study_files(5).items())
    growth = api.upload("growth/", 201, wanted=json.dumps({"repeat_items": True}), items=items, responses=responses)
    assert (growth["state"], growth["offer"]["items"], growth["offer"]["cost"]["judgments"]) == ("proposed", 1, 9)
    assert api.rows("growth/") == []
    for _ in range(2):
        assert api.post(f"growth/{growth['id']}/confirm/")["state"] == "storing"
    assert (api.get("progress/")["needed"], api.get("progress/")["obstacle"]["cause"]) == (36, "growing")
    assert "still being made" in str(api.upload("growth/", 400, wanted=json.dumps({"ratings_per_task": 9})))
    run_jobs()
    assert [(each["state"], each["is_look"]) for each in api.rows("growth/")] == [("done", True)]
    assert api.get("progress/")["needed"] == 45
    assert api.rows("log/")[0]["detail"] == "After 4 judgments: added 1 item and let raters see an item again."
    assert api.get("files/added-1/truth.jsonl") == study_files(5)["truth.jsonl"]
