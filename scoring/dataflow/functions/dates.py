"""Days, weeks, months, seasons and years. Weeks start on Monday."""

from calendar import monthrange
from collections.abc import Callable
from contextlib import suppress
from datetime import date, timedelta

from scoring.dataflow.arguments import as_days, as_weekday
from scoring.dataflow.engine import Run
from scoring.dataflow.registry import constant, function
from scoring.dataflow.times import monday_of
from scoring.dataflow.values import DAY, DatePattern, DateRange, Kind, Month, Period, Weekday, Yearless

WEEK = timedelta(weeks=1)
RECENT = timedelta(days=30)  # a date without a year that passed longer ago than this means next year's
SEASONS = {"Spring": 3, "Summer": 6, "Fall": 9, "Winter": 12}  # meteorological and northern, by their first month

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
    return date(_full_year(year), month.number, day)


@function("MD")
def month_day(run: Run, month: Month, day: int) -> date | Yearless:
    if month.year:
        return date(month.year, month.number, day)
    this_year = next_month_day(date(run.today.year - 1, 12, 31), month, day)
    if this_year >= run.today - RECENT:
        return this_year
    return Yearless(next_month_day(run.today, month, day), this_year)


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


@function("DateAndConstraint")
def date_to_date(date1: object, date2: object) -> DateRange:
    first, last = as_days(date1).first, as_days(date2).last
    if last < first and isinstance(date1, Yearless):
        first = as_days(date1.this_year).first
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
    year = _full_year(month.year or run.today.year)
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
    return _days_of(_full_year(year), 1, 12)


def _full_year(year: int) -> int:
    return year + 2000 if 0 <= year < 100 else year
