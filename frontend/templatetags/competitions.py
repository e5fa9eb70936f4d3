from datetime import datetime

from django import template

from annotation.competitions import access, clock
from annotation.models.competitions import Phase

register = template.Library()


@register.filter
def stated(moment: datetime, zone_name: str) -> str:
    return clock.stated(moment, zone_name)


@register.filter
def stage(phase: Phase) -> str:
    return access.stage(phase)


@register.filter
def board_is_public(phase: Phase) -> bool:
    return access.shows_board(phase)


@register.filter
def score(value: float, decimals: int) -> str:
    return f"{value:z.{decimals}f}".replace("-", "−")
