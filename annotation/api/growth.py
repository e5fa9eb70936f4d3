"""Adding to a study that has been launched: first its cost, and then the change."""

from datetime import datetime

from django.shortcuts import get_object_or_404
from pydantic import Field

from annotation.api.base import StudyView
from annotation.api.parsing import Parts, validated
from annotation.api.routing import Router
from annotation.api.shapes import Body, File, Page, Reply
from annotation.growth import adding, pricing
from annotation.growth.changes import Uploads, Wanted
from annotation.models import Growth, Role
from annotation.studies.offers import Offer

router = Router("Growth")


class NewGrowth(Body):
    wanted: Wanted = Field(Wanted.model_validate({}), description="As JSON.")
    items: File | None = Field(None, description="New items, laid out as the study's data. Those that it has may stay.")
    responses: list[File] = Field([], description="The systems' responses to the new items, if `items` lacks them.")
    systems: list[File] = Field([], description="New systems' responses, each in a file that is named after it.")


class GrowthInfo(Reply):
    id: int
    state: str = Field(json_schema_extra={"enum": [*Growth.State.values]})
    offer: Offer
    is_look: bool = Field(description="Once it is confirmed: whether tests and intervals allow for it as a look.")
    added_at: datetime | None


def growth_info(growth: Growth) -> GrowthInfo:
    return GrowthInfo.of(growth, offer=Offer.model_validate(growth.offer))


def _priced(view: StudyView, growth_id: int) -> Growth:
    return get_object_or_404(view.study.growths.exclude(offer={}), pk=growth_id)


@router.get("growth/", Role.VIEWER)
def list_growth(view: StudyView) -> Page[GrowthInfo]:
    """List the additions that were confirmed, oldest first."""
    return view.page(view.study.growths.exclude(state=Growth.State.PROPOSED).order_by("number"), growth_info)


@router.post("growth/", Role.EDITOR, status=201)
def propose_growth(view: StudyView, parts: Parts[NewGrowth]) -> GrowthInfo:
    """Ask what an addition to a launched study would cost.

    Nothing changes until you confirm it.
    """
    uploads = Uploads(parts.optional_file("items"), parts.files("responses"), parts.files("systems"))
    return growth_info(pricing.propose(view.study, validated(Wanted, parts.json("wanted")), uploads))


@router.get("growth/<int:growth_id>/", Role.VIEWER)
def get_growth(view: StudyView, growth_id: int) -> GrowthInfo:
    """Read an addition."""
    return growth_info(_priced(view, growth_id))


@router.post("growth/<int:growth_id>/confirm/", Role.EDITOR)
def confirm_growth(view: StudyView, growth_id: int) -> GrowthInfo:
    """Make an addition.

    Every judgment so far stays, and a repeat adds nothing. A worker makes a large one, so read it until it is `done`.
    """
    growth = _priced(view, growth_id)
    adding.confirm(growth, view.user, wait=False)
    return growth_info(growth)
