"""Settings that would make a board lie, or give away what it hides."""

import re
from datetime import UTC, datetime

import pytest
from django.urls import reverse

from annotation.competitions import boards, organizing, phases, submissions
from annotation.competitions.definition import PhaseSettings, parse
from annotation.models import Dataset, Score
from scoring.errors import InputError
from scoring.metrics.bertscore import BertScore
from scoring.metrics.dialogrpt import DialogRpt
from tests.builders import make_member, run_jobs
from tests.competitions import ANSWERS, answers, by_length, enter, gold, make_phase, order, replies, send, without_model

pytestmark = pytest.mark.django_db
HIDDEN = {"hide": "scores", "closes_at": "2199-06-01"}
OTHER_GOLD = gold(passages={"Ships left Lisbon on the Tagus river in 1755.": tuple(ANSWERS)})


def add(phase, file=None, **settings):
    chosen = parse(PhaseSettings, {"name": "Second", **settings})
    return phases.add(phase.competition, chosen, file or gold(), trivial_baseline=False)


def manage(client, name, phase):
    client.force_login(make_member(phase.competition.project, "editor"))
    return reverse(name, args=[phase.competition.project_id, phase.competition_id, phase.pk])


def test_nothing_is_hidden_until_a_deadline_that_does_not_exist():
    phase = make_phase(phase=HIDDEN)
    for attempt in (lambda: add(phase, OTHER_GOLD, hide="board"), lambda: phases.update(phase, {"closes_at": None})):
        with pytest.raises(InputError, match="Give a deadline, or hide nothing"):
            attempt()


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({}, HIDDEN),
        (HIDDEN, {}),
        (HIDDEN, HIDDEN | {"hide": "board"}),
        (HIDDEN, HIDDEN | {"closes_at": "2199-05-01"}),
        ({"closes_at": "2001-01-01"}, HIDDEN),
    ],
)
def test_a_hidden_phase_shares_no_gold_with_one_that_shows_more(first, second):
    phase = make_phase(phase=first)
    with pytest.raises(InputError, match=r"would give away the scores that .* hides, as they share 4 items"):
        add(phase, **second)
    assert Dataset.objects.count() == 1
    other = add(phase, OTHER_GOLD, **second)
    with pytest.raises(InputError, match="would give away"):
        phases.replace_data(other, gold())


def test_phases_may_share_gold_until_one_would_show_what_the_other_hides():
    phase = make_phase(phase=HIDDEN)
    afterwards = add(phase, opens_at="2199-06-02T00:00")
    for changed, changes in ((afterwards, {"opens_at": None}), (phase, {"closes_at": "2199-07-01"})):
        with pytest.raises(InputError, match="Second would give away the scores that Test hides"):
            phases.update(changed, changes)


def test_a_baseline_without_answers_is_refused(client):
    phase = make_phase()
    with pytest.raises(InputError, match="has no answers"):
        submissions.add_constant_baseline(phase, None, "BERT")
    with pytest.raises(InputError, match=r"Every answer in answers\.json is blank"):
        submissions.add_baseline(phase, answers(**dict.fromkeys(ANSWERS, " ")), "BERT")
    address = manage(client, "manage-baselines", phase)
    for name in ("", "BERT"):
        assert "has no answers" in client.post(address, {"name": name}, follow=True).text
    client.post(address, {"trivial": "on"})
    assert list(phase.submissions.values_list("name", flat=True)) == ["Always blank"]


def test_a_deadline_keeps_its_last_seconds_in_another_time_zone(client):
    phase = make_phase(phase={"closes_at": "2199-06-01"})
    organizing.update(phase.competition, {"time_zone": "UTC"})
    form = {"name": "Test", "cap": 5, "hide": "nothing", "closes_at": "2199-06-02T11:59"}
    client.post(manage(client, "manage-phase-settings", phase), form)
    phase.refresh_from_db()
    assert (phase.cap, phase.closes_at) == (5, datetime(2199, 6, 2, 11, 59, 59, tzinfo=UTC))


def test_publish_saves_the_settings_that_were_typed_above_it(client):
    competition = make_phase(terms="").competition
    organizing.publish(competition, False)
    client.force_login(make_member(competition.project, "editor"))
    address = reverse("manage-settings", args=[competition.project_id, competition.pk])
    form = client.get(address).context["form"]
    typed = {name: value for name in form.fields if (value := form[name].value())} | {"terms": "Cite us."}
    client.post(address, typed | {"slug": "no good", "published": "yes"})
    competition.refresh_from_db()
    assert not competition.published
    client.post(address, typed | {"published": "yes"})
    competition.refresh_from_db()
    assert (competition.published, competition.document["terms"]) == (True, "Cite us.")


def test_scores_stand_until_a_metrics_new_options_have_given_one(monkeypatch):
    by_length(monkeypatch, BertScore)
    by_length(monkeypatch, DialogRpt)
    phase = make_phase(preset="bea2023")
    for words, name in enumerate(("Owls", "Larks"), 1):
        send(phase, enter(phase, name), replies(words))
    run_jobs()
    without_model(monkeypatch, BertScore)
    organizing.update(phase.competition, {"metrics": {"bertscore": {"model": "roberta-base"}, "dialogrpt": {}}})
    run_jobs()
    assert (order(phase), boards.standings(phase).board.provisional) == ([(1, "Larks"), (2, "Owls")], False)
    by_length(monkeypatch, BertScore)
    wrens = send(phase, enter(phase, "Wrens"), replies(3))
    run_jobs()
    assert list(Score.objects.filter(metric="bertscore").values_list("run", flat=True)) == [wrens.run_id]


def test_the_paired_tests_count_every_score_that_a_team_has_seen():
    phase = make_phase()
    owls = enter(phase, "Owls")
    send(phase, owls, answers(4))
    send(phase, enter(phase, "Larks"), answers(1))
    run_jobs()
    alone = boards.compare(phase)[1]["Owls", "Larks"]
    worse = send(phase, owls, answers(0))
    run_jobs()
    submissions.withdraw(worse)
    picked = boards.compare(phase)[1]["Owls", "Larks"]
    assert (picked.p, picked.high) == pytest.approx((2 * alone.p, alone.high))
    assert picked.low < alone.low


def test_a_phases_form_from_an_old_tab_undoes_no_later_change(client):
    phase = make_phase(phase={"closes_at": "2199-06-01"})
    address, deadline = manage(client, "manage-phase-settings", phase), phase.closes_at
    shown = re.search(r'name="shown" value="(.*?)"', client.get(address).text)[1]
    phases.update(phase, {"name": "Final"})
    organizing.update(phase.competition, {"time_zone": "UTC"})
    client.post(address, {"name": "Test", "cap": 5, "hide": "nothing", "closes_at": "2199-06-01T23:59", "shown": shown})
    phase.refresh_from_db()
    assert (phase.name, phase.cap, phase.closes_at) == ("Final", 5, deadline)
