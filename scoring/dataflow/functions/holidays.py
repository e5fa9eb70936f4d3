"""Holidays as kept in the United States, where SMCalFlow's dialogues were written."""

from collections.abc import Callable
from datetime import date, timedelta

from dateutil.easter import easter
from dateutil.relativedelta import MO, SU, TH, relativedelta, weekday

from scoring.dataflow.arguments import one_of
from scoring.dataflow.engine import Run
from scoring.dataflow.registry import function


def _on(month: int, day: int, next_weekday: weekday | None = None) -> Callable[[int], date]:
    return lambda year: date(year, month, day) + relativedelta(weekday=next_weekday)


HOLIDAYS: dict[str, Callable[[int], date]] = {
    "NewYearsDay": _on(1, 1),
    "MLKDay": _on(1, 1, MO(3)),
    "GroundhogDay": _on(2, 2),
    "ValentinesDay": _on(2, 14),
    "PresidentsDay": _on(2, 1, MO(3)),
    "StPatricksDay": _on(3, 17),
    "AprilFoolsDay": _on(4, 1),
    "GoodFriday": lambda year: easter(year) - timedelta(2),
    "Easter": easter,
    "EarthDay": _on(4, 22),
    "MothersDay": _on(5, 1, SU(2)),
    "MemorialDay": _on(5, 31, MO(-1)),
    "FlagDay": _on(6, 14),
    "FathersDay": _on(6, 1, SU(3)),
    "Juneteenth": _on(6, 19),
    "IndependenceDay": _on(7, 4),
    "LaborDay": _on(9, 1, MO(1)),
    "ColumbusDay": _on(10, 1, MO(2)),
    "Halloween": _on(10, 31),
    "VeteransDay": _on(11, 11),
    "Thanksgiving": _on(11, 1, TH(4)),
    "BlackFriday": lambda year: HOLIDAYS["Thanksgiving"](year) + timedelta(1),
    "ChristmasEve": _on(12, 24),
    "Christmas": _on(12, 25),
    "NewYearsEve": _on(12, 31),
}


@function("Holiday")
def holiday_named(name: str) -> str:
    return one_of(name, HOLIDAYS)


@function("HolidayYear")
def holiday_in_year(holiday: str, year: int) -> date:
    return HOLIDAYS[holiday_named(holiday)](year)


@function("nextHoliday")
def next_holiday(date: date, holiday: str) -> date:
    """On the day itself, that day."""
    this_year = holiday_in_year(holiday, date.year)
    return this_year if this_year >= date else holiday_in_year(holiday, date.year + 1)


@function("previousHoliday")
def previous_holiday(date: date, holiday: str) -> date:
    this_year = holiday_in_year(holiday, date.year)
    return this_year if this_year < date else holiday_in_year(holiday, date.year - 1)


@function("NextHolidayFromToday")
def next_holiday_from_today(run: Run, holiday: str) -> date:
    return next_holiday(run.today, holiday)
