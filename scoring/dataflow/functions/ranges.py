"""Ranges of days: weeks, months, seasons and years. Weeks start on Monday."""

from calendar import monthrange
from collections.abc import Callable
from datetime import date, timedelta

from scoring.dataflow.arguments import as_days
from scoring.dataflow.engine import Run
from scoring.dataflow.functions.dates import day_in_week, four_digits, next_dow
from scoring.dataflow.registry import function
from scoring.dataflow.times import monday_of
from scoring.dataflow.values import DAY, DateRange, Month, Period, Weekday, Yearless

WEEK = timedelta(weeks=1)
SEASONS = {"Spring": 3, "Summer": 6, "Fall": 9, "Winter": 12}  # meteorological and northern, by their first month


@function("DateAndConstraint")
def date_to_date(date1: object, date2: object) -> DateRange:
    first, last = as_days(date1).first, as_days(date2).last
    if last < first and isinstance(date1, Yearless):
        first = as_days(date1.passed).first
    return DateRange(min(first, last), max(first, last))


@function("WeekOfDateNew")
def week_of(date: date) -> DateRange:
    return DateRange(monday_of(date), monday_of(date) + WEEK - DAY)


@function("ThisWeek")
def this_week(run: Run) -> DateRange:
    return week_of(run.today)


@function("NextWeekList")
def next_week(run: Run) -> DateRange:
    return week_of(run.today + WEEK)


@function("LastWeekNew")
def last_week(run: Run) -> DateRange:
    return week_of(run.today - WEEK)


@function("WeekendOfDate")
def weekend_of(date: date) -> DateRange:
    sunday = week_of(date).last
    return DateRange(sunday - DAY, sunday)


@function("ThisWeekend")
def this_weekend(run: Run) -> DateRange:
    return weekend_of(run.today)


@function("NextWeekend")
def next_weekend(run: Run) -> DateRange:
    """Like NextDOW, the first one that starts after today."""
    return weekend_of(next_dow(run, Weekday(5)))


@function("LastWeekendNew")
def last_weekend(run: Run) -> DateRange:
    return weekend_of(run.today - WEEK)


@function("EarlyDateRange")
def early_in(date_range: DateRange) -> DateRange:
    return DateRange(date_range.first, date_range.first + _third(date_range))


@function("LateDateRange")
def late_in(date_range: DateRange) -> DateRange:
    return DateRange(date_range.last - _third(date_range), date_range.last)


def _third(days: DateRange) -> timedelta:
    return timedelta((days.last - days.first).days // 3)


@function("NextMonth")
def next_month(run: Run) -> Month:
    day = Period(months=1).after(run.today)
    return Month(day.month, day.year)


@function("FullMonthofMonth")
def full_month(run: Run, month: Month, year: int | None = None) -> DateRange | Yearless:
    return _in_month(run, Month(month.number, year or month.year), lambda days: days)


@function("FullMonthofLastMonth")
def last_month(run: Run) -> DateRange:
    day = Period(months=-1).after(run.today)
    return _days_of(day.year, day.month)


@function("FullMonthofPreviousMonth")
def previous_month(run: Run, month: Month) -> DateRange:
    return _days_of(run.today.year - (month.number >= run.today.month), month.number)


@function("NumberWeekOfMonth")
def week_of_month(run: Run, month: Month, number: int) -> DateRange | Yearless:
    """Seven days at a time from the 1st, whatever weekday that is."""
    return _in_month(run, month, lambda days: _block(days, days.first + WEEK * (number - 1), 7))


@function("NumberWeekFromEndOfMonth")
def week_from_end_of_month(run: Run, month: Month, number: int) -> DateRange | Yearless:
    return _in_month(run, month, lambda days: _block(days, days.last + DAY - WEEK * number, 7))


@function("WeekendOfMonth")
def weekend_of_month(run: Run, month: Month, num: int) -> DateRange | Yearless:
    return _in_month(run, month, lambda days: _block(days, day_in_week(Weekday(5), days) + WEEK * (num - 1), 2))


def _block(month: DateRange, first: date, count: int) -> DateRange:
    days = DateRange(max(first, month.first), min(first + DAY * (count - 1), month.last))
    if days.last < days.first:
        raise ValueError("the month doesn't have that many weeks")
    return days


def _in_month(run: Run, month: Month, part: Callable[[DateRange], DateRange]) -> DateRange | Yearless:
    year = four_digits(month.year or run.today.year)
    days = part(_days_of(year, month.number))
    if month.year or month.number >= run.today.month:
        return days
    return Yearless(part(_days_of(year + 1, month.number)), days)


def _days_of(year: int, month: int, months: int = 1) -> DateRange:
    first = date(year, month, 1)
    last = Period(months=months - 1).after(first)
    return DateRange(first, last.replace(day=monthrange(last.year, last.month)[1]))


def _season(first_month: int) -> Callable[[Run], DateRange | Yearless]:
    def season(run: Run) -> DateRange | Yearless:
        years = (run.today.year + offset for offset in (-1, 0, 1))
        coming = next(days for year in years if (days := _days_of(year, first_month, 3)).last >= run.today)
        passed = coming.first.year > run.today.year
        return Yearless(coming, _days_of(run.today.year, first_month, 3)) if passed else coming

    return season


for name, first_month in SEASONS.items():
    function(f"Season{name}")(_season(first_month))


@function("NextYear")
def next_year(run: Run) -> int:
    return run.today.year + 1


@function("LastYear")
def last_year(run: Run) -> int:
    return run.today.year - 1


@function("FullYearofYear")
def full_year(year: int) -> DateRange:
    return _days_of(four_digits(year), 1, 12)
