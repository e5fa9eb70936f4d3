"""Sending a phase's top systems on to raters, and reading their ranking back."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from django.db import transaction

from annotation import rehearsal, reports, studies
from annotation.competitions import access, boards, data, jobs
from annotation.competitions.definition import definition_of
from annotation.competitions.organizing import free_slug
from annotation.kinds import parse_definition
from annotation.models import Study, User
from annotation.models.competitions import Competition, Finalist, Phase, Submission
from scoring.corpus import Dialogue
from scoring.errors import InputError
from scoring.formats.records import json_lines
from scoring.metrics.replies import ReplyMetric
from scoring.ranking.results import Analysis, SystemResult

TEACHER = "teacher"
DEFAULT_TOP = 3
MOST_FINALISTS = 20
REFIT_AT_MOST_EVERY = timedelta(seconds=30)


@dataclass(frozen=True)
class HumanRanking:
    study: Study
    analysis: Analysis
    current: bool  # False if judgments have come or gone since it was fitted
    names: dict[int, str]  # each finalist's name in the study, by submission

    @property
    def thin(self) -> bool:
        """Whether some systems have few votes, or have never been compared with the rest."""
        return any(one.groups > 1 or any(each.thin for each in one.systems) for one in self.analysis.criteria)

    def results_of(self, name: str | None) -> list[SystemResult | None]:
        """One for each criterion."""
        return [next((each for each in one.systems if each.system == name), None) for one in self.analysis.criteria]

    def ranking(self) -> list[tuple[str, list[SystemResult | None]]]:
        """Every system in the study, the teacher too, by its mean ability over the criteria."""
        names = dict.fromkeys(each.system for criterion in self.analysis.criteria for each in criterion.systems)
        rows = [(name, self.results_of(name)) for name in names]
        return sorted(rows, key=lambda row: -sum(result.ability for result in row[1] if result))


def suits_raters(competition: Competition) -> bool:
    return isinstance(definition_of(competition).metric(), ReplyMetric)


def send_to_raters(phase: Phase, top: int = DEFAULT_TOP, actor: User | None = None) -> tuple[Study, list[str]]:
    """A draft pairwise study of the top systems and the teacher, with what to know before launching it."""
    competition = phase.competition
    if not suits_raters(competition):
        raise InputError("Raters compare replies to dialogues, and this competition has none.")
    if not 1 <= top <= MOST_FINALISTS:
        raise InputError(f"Choose from 1 to {MOST_FINALISTS} systems.")
    standings = boards.standings(phase)
    rows = [row for row in standings.board.rows if row.position and row.position <= top]
    if not rows:
        raise InputError("No system has a place on this leaderboard yet. Wait for scores, or add a baseline.")
    finalists = {row.system: standings.submission_of(row) for row in rows}
    dialogues = data.dialogues_in(data.read_gold(definition_of(competition).metric(), data.gold_file(phase)))
    files = _files(dialogues, list(finalists.values()))
    taken = set(competition.project.studies.values_list("slug", flat=True))
    document = {
        "slug": free_slug(f"{competition.slug[:36]}-{phase.name[:24]}-top-{top}", taken.__contains__),
        "kind": "pairwise",
        "language": competition.document["language"],
        "data": "dialogues.jsonl",
        "systems": [{"name": name, "file": _file_name(each)} for name, each in finalists.items()],
        "teacher": f"{TEACHER} (reference)" if TEACHER in map(str.casefold, finalists) else TEACHER,
        "skip_missing": not all(dialogue.reference for dialogue in dialogues),
    }
    with transaction.atomic():
        study = studies.create(competition.project, parse_definition(document), files, actor)
        Finalist.objects.bulk_create(Finalist(study=study, submission=each, name=n) for n, each in finalists.items())
    return study, _cautions(phase, standings, len(rows), top)


def study_of(phase: Phase) -> Study | None:
    """The latest study of the phase's systems. A new draft doesn't displace one that was launched."""
    made = Study.objects.filter(finalists__submission__phase=phase).distinct().order_by("-pk")
    return made.exclude(state=Study.State.DRAFT).first() or made.first()


def human_ranking(phase: Phase, *, for_organizer: bool = False) -> HumanRanking | None:
    """The public sees it once the study is closed, so that it can't sway raters.

    Until people have judged, organizers see the study's rehearsal, if it has one. Its analysis is marked as simulated.
    """
    study = study_of(phase)
    if study is None or not (for_organizer or study.state == Study.State.CLOSED):
        return None
    names = dict(study.finalists.values_list("submission_id", "name"))
    reports.refresh(study, REFIT_AT_MOST_EVERY)
    report = reports.stored_report(study)
    if report is None and for_organizer:
        slug = study.slug[: 80 - len(rehearsal.SUFFIX)] + rehearsal.SUFFIX
        study = study.project.studies.filter(slug=slug, simulated=True).first() or study
        report = reports.stored_report(study)
    if report is None:
        return None
    return HumanRanking(
        study, Analysis.model_validate(report.document["analysis"]), reports.is_current(study, report), names
    )


def _file_name(submission: Submission) -> str:
    return f"submission-{submission.pk}.jsonl"


def _files(dialogues: Sequence[Dialogue], finalists: list[Submission]) -> dict[str, bytes]:
    rows = (
        (
            each.id,
            [{"text": turn.text, "speaker": turn.speaker} for turn in each.utterances],
            {"text": each.reference or "", "speaker": each.responder},
        )
        for each in dialogues
    )
    texts = jobs.texts_of([each.run for each in finalists])
    lines = {"dialogues.jsonl": json_lines(("id", "utterances", "response"), rows)}
    lines |= {_file_name(each): json_lines(("id", "text"), texts[each.run_id].items()) for each in finalists}
    return {name: "".join(content).encode() for name, content in lines.items()}


def _cautions(phase: Phase, standings: boards.Standings, found: int, top: int) -> list[str]:
    possible = (
        (found > top, f"There is a tie for the last place, so the study has {found} systems beside the teacher."),
        (found < top, f"Only {found} of the {top} places are filled."),
        (standings.board.provisional, standings.board.caution),
        (standings.waiting, "Some submissions are still being scored, so the order may change."),
        (access.stage(phase) != "closed", "The phase is not over, and raters will see its references."),
    )
    return [text for applies, text in possible if applies]
