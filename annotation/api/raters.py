"""A study's raters: their figures and flags, what can be decided about them, and personal links."""

from datetime import datetime

from django.shortcuts import get_object_or_404
from pydantic import Field
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api.base import StudyView, operation
from annotation.api.errors import blaming, invalid
from annotation.api.items import AnswerInfo, answer_info
from annotation.api.responses import paged
from annotation.api.results import keep_fresh
from annotation.api.shapes import Body, Page, Reply
from annotation.models import Enrolment, Participant, Role
from annotation.results import monitoring
from annotation.work import enrolment as steps
from annotation.work import exclusions
from scoring.ranking.rater_results import RaterCheck

MAX_NAMES = 1000


class RaterSearch(Body):
    search: str = Field("", description="Part of a pseudonym or, for editors, of a Prolific ID or an invited name.")


class Identity(Reply):
    external_id: str = Field(description="A Prolific ID, an invited name, or a digest that stands for a browser.")
    submission_id: str | None
    verified: bool = Field(description="Prolific vouched for the ID.")


class RaterInfo(Reply):
    pseudonym: str
    source: Participant.Source
    identity: Identity | None = Field(description="Null for a viewer.")
    stage: Enrolment.Stage
    excluded: bool
    withdrawn: bool = Field(description="They returned their Prolific submission, so they are in no result or export.")
    tasks: int
    attention_passed: int
    attention_seen: int
    gold_passed: int
    gold_seen: int
    figures: RaterCheck | None = Field(description="From the latest results.")
    flagged: bool
    reasons: list[str] = Field(description="One sentence for each flag, missed checks included.")
    comments: str
    consented_at: datetime | None
    ended_at: datetime | None


class ReinstatedRater(RaterInfo):
    kept_as_late: int = Field(description="Answers whose slots others have since filled, and which so don't count.")


class Decision(Body):
    reason: str = Field("", max_length=exclusions.MAX_REASON_LENGTH, description="For the log.")


class Confirmation(Body):
    confirmation: str = Field(description="The rater's pseudonym again.")


class Names(Body):
    names: list[str] = Field(max_length=MAX_NAMES, description="Names or addresses. Juryroom sends nothing to them.")


class PersonalLink(Reply):
    name: str
    rater: str = Field(description="Their pseudonym.")
    stage: Enrolment.Stage
    link: str
    token: str = Field(description="The last part of the link, for entering through the API.")


class PersonalLinkList(Reply):
    links: list[PersonalLink]


def rater_info(row: monitoring.RaterRow, identified: bool) -> RaterInfo:
    enrolment, person = row.enrolment, row.enrolment.participant
    identity = Identity(
        external_id=person.external_id, submission_id=enrolment.submission_id or None, verified=enrolment.verified
    )
    return RaterInfo(
        pseudonym=person.pseudonym,
        source=Participant.Source(person.source),
        identity=identity if identified else None,
        stage=Enrolment.Stage(enrolment.stage),
        excluded=enrolment.excluded,
        withdrawn=enrolment.withdrawn,
        tasks=row.tasks,
        attention_passed=row.attention_passed,
        attention_seen=row.attention_seen,
        gold_passed=row.gold_passed,
        gold_seen=row.gold_seen,
        figures=row.figures,
        flagged=bool(row.reasons),
        reasons=row.reasons,
        comments=enrolment.comments,
        consented_at=enrolment.consented_at,
        ended_at=enrolment.ended_at,
    )


def personal_link(invited: Enrolment) -> PersonalLink:
    return PersonalLink(
        name=invited.participant.external_id,
        rater=invited.participant.pseudonym,
        stage=Enrolment.Stage(invited.stage),
        link=invited.personal_link,
        token=invited.token,
    )


class Raters(StudyView):
    tag = "Raters"

    @operation("list_raters", Role.VIEWER, query=RaterSearch, returns=Page[RaterInfo])
    def get(self, request: Request, query: RaterSearch) -> Response:
        """List everyone who came or was invited, flagged raters first.

        Figures come from the latest results, so wait until those are `current` before you decide on them.
        """
        keep_fresh(self.study)
        rows = [row for row in monitoring.rater_rows(self.study) if self.matches(row.enrolment, query.search)]
        return paged(request, rows, lambda row: rater_info(row, self.may_edit))

    def matches(self, enrolment: Enrolment, search: str) -> bool:
        person = enrolment.participant
        return search in person.pseudonym or (self.may_edit and search.casefold() in person.external_id.casefold())


class RaterView(StudyView):
    tag = "Raters"

    def enrolment(self, pseudonym: str) -> Enrolment:
        return get_object_or_404(self.study.enrolments.select_related("participant"), participant__pseudonym=pseudonym)

    def info(self, enrolment: Enrolment) -> RaterInfo:
        return rater_info(monitoring.rater_rows(self.study, only=enrolment)[0], self.may_edit)


class Rater(RaterView):
    @operation("get_rater", Role.VIEWER, returns=RaterInfo)
    def get(self, request: Request, pseudonym: str) -> RaterInfo:
        """Read a rater."""
        return self.info(self.enrolment(pseudonym))


class RaterAnswers(RaterView):
    @operation("list_rater_answers", Role.VIEWER, returns=Page[AnswerInfo])
    def get(self, request: Request, pseudonym: str) -> Response:
        """List a rater's answers, checks included."""
        return paged(request, monitoring.answers_to(self.study, enrolment=self.enrolment(pseudonym)), answer_info)


class Exclusion(RaterView):
    @operation("exclude_rater", Role.EDITOR, body=Decision, returns=RaterInfo)
    def post(self, request: Request, pseudonym: str, body: Decision) -> RaterInfo:
        """Stop counting a rater's answers.

        It deletes nothing, reopens their slots, and queues a fit.
        """
        enrolment = self.enrolment(pseudonym)
        exclusions.exclude(enrolment, self.user, body.reason)
        return self.info(enrolment)


class Reinstatement(RaterView):
    @operation("reinstate_rater", Role.EDITOR, body=Decision, returns=ReinstatedRater)
    def post(self, request: Request, pseudonym: str, body: Decision) -> ReinstatedRater:
        """Count an excluded rater's answers again."""
        enrolment = self.enrolment(pseudonym)
        surplus = exclusions.reinstate(enrolment, self.user, body.reason)
        return ReinstatedRater(**dict(self.info(enrolment)), kept_as_late=surplus)


class Erasure(RaterView):
    @operation("erase_rater", Role.OWNER, body=Confirmation)
    def post(self, request: Request, pseudonym: str, body: Confirmation) -> None:
        """Erase a person's identity, answers and comments from every study in the project.

        Their work also leaves the project's data sets and competitions. This can't be undone. Pay them first.
        """
        enrolment = self.enrolment(pseudonym)
        if body.confirmation != pseudonym:
            raise invalid("confirmation", f"Nothing was erased. To confirm, send {pseudonym}.")
        exclusions.erase(enrolment.participant, self.user)


class PersonalLinks(StudyView):
    tag = "Raters"

    @operation("list_personal_links", Role.EDITOR, returns=Page[PersonalLink])
    def get(self, request: Request) -> Response:
        """List the personal links."""
        invited = self.study.enrolments.filter(participant__source=Participant.Source.INVITATION)
        return paged(request, invited.select_related("participant").order_by("pk"), personal_link)

    @operation("make_personal_links", Role.EDITOR, body=Names, returns=PersonalLinkList)
    def post(self, request: Request, body: Names) -> PersonalLinkList:
        """Make a personal link for each name.

        A name that already has one gets the same link again.
        """
        with blaming("names"):
            return PersonalLinkList(links=[personal_link(each) for each in steps.invite(self.study, body.names)])
