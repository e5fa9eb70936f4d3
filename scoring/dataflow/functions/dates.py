"""Single days, by their name, their number or their distance from another."""

from contextlib import suppress
from datetime import date, timedelta

from scoring.dataflow.arguments import as_weekday
from scoring.dataflow.engine import Run
from scoring.dataflow.registry import constant, function
from scoring.dataflow.values import DAY, DatePattern, DateRange, Kind, Month, Period, Weekday, Yearless

RECENT = timedelta(days=30)  # a date without a year that passed longer ago than this means next year's

constant("Weekend", DatePattern(weekdays=frozenset({5, 6})))
constant("Weekdays", DatePattern(weekdays=frozenset(range(5))))


@function("Today")
def today(run: Run) -> date:
    return run.today


@function("Tomorrow")
def tomorrow(run: Run) -> date:
    return run.today + DAY


@function("Yesterday")
def yesterday(run: Run) -> date:
    return run.today - DAY


@function("DayOfWeek")
def day_of_week(dow: Weekday) -> Weekday:
    return dow


@function("Month", "toMonth")
def month_named(month: Month) -> Month:
    return month


@function("Date?", "Date")
def date_with(
    year: int | None = None,
    month: Month | None = None,
    day: int | None = None,
    day_of_week: object = None,
    dow: object = None,
) -> object:
    weekday = day_of_week or dow
    if weekday is None and year and month and day:
        return date(year, month.number, day)
    if weekday is None or isinstance(weekday, DatePattern):
        weekdays = weekday.weekdays if weekday else None
    else:
        weekdays = frozenset([as_weekday(weekday).number])
    date(2000 if year is None else year, 1, 1 if day is None else day)  # refuses parts that no date has
    pattern = DatePattern(weekdays, day, month.number if month else None, year)
    return Kind("Date") if pattern == DatePattern() else pattern


@function("MDY")
def month_day_year(month: Month, day: int, year: int) -> date:
    return date(four_digits(year), month.number, day)


@function("MD")
def month_day(run: Run, month: Month, day: int) -> date | Yearless:
    if month.year:
        return date(month.year, month.number, day)
    coming, passed = next_month_day(run.today - DAY, month, day), previous_month_day(run.today, month, day)
    recent = passed >= run.today - RECENT
    if passed.year == run.today.year:
        return passed if recent else Yearless(coming, passed)
    return Yearless(coming, passed) if recent else coming


@function("NextDOW")
def next_dow(run: Run, dow: Weekday) -> date:
    return next_day_of_week(run.today, dow)


@function("nextDayOfWeek")
def next_day_of_week(date: date, dow: Weekday) -> date:
    return date + timedelta((dow.number - date.weekday() - 1) % 7 + 1)


@function("previousDayOfWeek")
def previous_day_of_week(date: date, dow: Weekday) -> date:
    return date - timedelta((date.weekday() - dow.number - 1) % 7 + 1)


@function("ClosestDayOfWeek")
def closest_day_of_week(date: date, dow: Weekday) -> date:
    return date + timedelta((dow.number - date.weekday() + 3) % 7 - 3)


@function("DowOfWeekNew")
def day_in_week(dow: Weekday, week: DateRange) -> date:
    return next_day_of_week(week.first - DAY, dow)


@function("nextDayOfMonth")
def next_day_of_month(date: date, day: int) -> date:
    return min(each for each in _numbered_days(date, day) if each > date)


@function("previousDayOfMonth")
def previous_day_of_month(date: date, day: int) -> date:
    return max(each for each in _numbered_days(date, day) if each < date)


@function("ClosestDay")
def closest_day(date: date, day: int) -> date:
    return _closest(_numbered_days(date, day), date)


@function("nextMonthDay")
def next_month_day(date: date, month: Month, day: int) -> date:
    return min(each for each in _anniversaries(date, month, day) if each > date)


@function("previousMonthDay")
def previous_month_day(date: date, month: Month, day: int) -> date:
    return max(each for each in _anniversaries(date, month, day) if each < date)


@function("ClosestMonthDayToDate")
def closest_month_day(date: date, month: Month, day: int) -> date:
    return _closest(_anniversaries(date, month, day), date)


def _numbered_days(around: date, day: int) -> list[date]:
    months = [Period(months=offset).after(around) for offset in range(-2, 3)]
    return _existing([(month.year, month.month, day) for month in months])


def _anniversaries(around: date, month: Month, day: int) -> list[date]:
    """February 29 may be eight years away."""
    return _existing([(around.year + offset, month.number, day) for offset in range(-8, 9)])


def _existing(candidates: list[tuple[int, int, int]]) -> list[date]:
    found = []
    for candidate in candidates:
        with suppress(ValueError):
            found.append(date(*candidate))
    if not found:
        raise ValueError("there is no such day")
    return found


def _closest(candidates: list[date], to: date) -> date:
    """A tie goes to the later one."""
    return min(reversed(candidates), key=lambda each: abs(each - to))


def four_digits(year: int) -> int:
    return year + 2000 if 0 <= year < 100 else year
