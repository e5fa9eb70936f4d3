"""Deadlines in a competition's own time zone."""

from datetime import UTC, datetime, time, timedelta, timezone, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from scoring.errors import InputError

ANYWHERE_ON_EARTH = "AoE"
_FIXED = {ANYWHERE_ON_EARTH: timezone(timedelta(hours=-12), ANYWHERE_ON_EARTH), "UTC": UTC}
YEARS = range(2000, 2201)


@cache
def zone_names() -> list[str]:
    # The Etc/GMT zones have their signs the wrong way round, which has cost people deadlines.
    places = (name for name in available_timezones() if "/" in name and not name.startswith("Etc/"))
    return [*_FIXED, *sorted(places)]


def zone(name: str) -> tzinfo:
    return _FIXED.get(name) or ZoneInfo(name)


def instant(moment: datetime, zone_name: str, *, is_deadline: bool = False) -> datetime:
    """A time without an offset is in the zone. A deadline of 23:59 runs to the end of that day."""
    if moment.year not in YEARS:
        raise InputError(f"Give a year from {YEARS[0]} to {YEARS[-1]}.")
    if is_deadline and moment.time() == time(23, 59):
        moment = moment.replace(second=59)
    if moment.tzinfo is None:
        # Where the clocks go back and an hour comes twice, entrants get the benefit.
        placed = moment.replace(tzinfo=zone(zone_name), fold=int(is_deadline))
        if wall_time(placed.astimezone(UTC), zone_name) != moment:
            raise InputError(f"The clocks in {zone_name} skip {moment:%H:%M} on that day. Choose another time.")
        moment = placed
    return moment.astimezone(UTC)


def wall_time(moment: datetime, zone_name: str) -> datetime:
    return moment.astimezone(zone(zone_name)).replace(tzinfo=None)


def stated(moment: datetime, zone_name: str) -> str:
    """With the zone's name and offset, so that it can't be mistaken."""
    local = moment.astimezone(zone(zone_name))
    offset = f"{local:%z}"
    named = zone_name if zone_name == "UTC" else f"{zone_name} (UTC{offset[:3]}:{offset[3:5]})"
    return f"{local:%Y-%m-%d %H:%M} {named}"
