"""Times of day, lengths of time, and the arithmetic on them."""

from datetime import date, datetime, time, timedelta

from scoring.dataflow.arguments import as_date, as_time, as_when, refuse, single
from scoring.dataflow.calendars import Event
from scoring.dataflow.engine import Run
from scoring.dataflow.registry import constant, function
from scoring.dataflow.times import When, at_minute, bounds, days_from, minute_of, windows
from scoring.dataflow.values import DAY, MINUTE, All, Compare, DateRange, Interval, Kind, Period, TimeRange, Yearless

AROUND = timedelta(minutes=30)  # either way

# A part that runs into the next one ends a minute before it, so that 17:00 is evening and not afternoon.
PARTS_OF_DAY = {
    "Early": TimeRange(time(7), time(8, 59)),
    "EarlyMorning": TimeRange(time(7), time(8, 59)),
    "Morning": TimeRange(time(8), time(11, 30)),
    "LateMorning": TimeRange(time(10), time(11, 30)),
    "Afternoon": TimeRange(time(12), time(16, 59)),
    "EarlyAfternoon": TimeRange(time(12), time(13, 59)),
    "LateAfternoon": TimeRange(time(15), time(16, 59)),
    "Evening": TimeRange(time(17), time(21, 30)),
    "Night": TimeRange(time(17), time(21, 30)),
    "Late": TimeRange(time(17), time(21, 30)),
    "Breakfast": TimeRange(time(9), time(9, 59)),
    "Brunch": TimeRange(time(10), time(11, 59)),
    "Lunch": TimeRange(time(12), time(12, 59)),
    "Dinner": TimeRange(time(19), time(19, 59)),
}
for name, value in (
    *PARTS_OF_DAY.items(),
    *{"Noon": time(12), "Midnight": time(0), "EndOfWorkDay": time(18), "Acouple": 2, "Afew": 3}.items(),
):
    constant(name, value)


@function("Now")
def now(run: Run) -> datetime:
    return run.now


@function("NumberAM")
def number_am(number: int) -> time:
    return hour_minute_am(number, 0)


@function("NumberPM")
def number_pm(number: int) -> time:
    return hour_minute_pm(number, 0)


@function("HourMinuteAm")
def hour_minute_am(hours: int, minutes: int) -> time:
    return time(0 if hours == 12 else hours, minutes)


@function("HourMinutePm")
def hour_minute_pm(hours: int, minutes: int) -> time:
    """People do say "15:30 pm"."""
    return time(hours + 12 if 0 <= hours < 12 else hours, minutes)


@function("HourMilitary", "HourMinuteMilitary")
def military(hours: int, minutes: int = 0) -> time:
    return time(0 if hours == 24 else hours, minutes)


@function("Time")
def time_of_day(hour: int, minute: int = 0) -> time:
    return military(hour, minute)


@function("Time?")
def time_constraint(hour: int | None = None, minute: int = 0) -> object:
    return Kind("Time") if hour is None else military(hour, minute)


@function("ConvertTimeToAM")
def to_am(time: time) -> time:
    return time.replace(hour=time.hour % 12)


@function("ConvertTimeToPM")
def to_pm(time: time) -> time:
    return time.replace(hour=time.hour % 12 + 12)


@function("DateTime?", "DateTime", "DateAtTimeWithDefaults")
def date_at_time(date: When | None = None, time: When | None = None) -> object:
    parts = tuple(part for part in (date, time) if part is not None and part != All(()))
    if len(parts) == 2 and _is_day(date) and _is_clock_time(time):
        return datetime.combine(as_date(date), as_time(time))
    return All(parts) if parts else Kind("DateTime")


def _is_day(value: object) -> bool:
    return isinstance(value.meant if isinstance(value, Yearless) else value, date)


def _is_clock_time(value: object) -> bool:
    return isinstance(value, time | datetime)


@function("NextTime")
def next_time(run: Run, time: time) -> datetime:
    today = datetime.combine(run.today, time)
    return today if today >= run.now else today + DAY


@function("TimeBeforeDateTime")
def time_before(date_time: datetime, time: time) -> datetime:
    same_day = datetime.combine(date_time.date(), time)
    return same_day if same_day < date_time else same_day - DAY


@function("TimeAfterDateTime")
def time_after(date_time: datetime, time: time) -> datetime:
    same_day = datetime.combine(date_time.date(), time)
    return same_day if same_day > date_time else same_day + DAY


@function("OnDateAfterTime")
def on_date_after(date: When, time: object) -> All:
    return All((date, Compare("GT", _clock_bound(time))))


@function("OnDateBeforeTime")
def on_date_before(date: When, time: object) -> All:
    return All((date, Compare("LT", _clock_bound(time))))


def _clock_bound(value: object) -> time | TimeRange:
    return value if isinstance(value, TimeRange) else as_time(value)


@function("TimeToTime")
def time_to_time(time1: time, time2: time) -> TimeRange:
    return TimeRange(time1, _shifted_time(time2, -MINUTE))


@function("TimeAround")
def time_around(time: object) -> TimeRange:
    if isinstance(time, TimeRange):
        return time
    return TimeRange(_shifted_time(as_time(time), -AROUND), _shifted_time(as_time(time), AROUND))


@function("AroundDateTime")
def around_date_time(date_time: datetime) -> Interval:
    return Interval(date_time - AROUND, date_time + AROUND)


@function("EarlyTimeRange")
def early_time_range(time_range: object) -> TimeRange:
    first, middle, _ = _halves(time_range)
    return TimeRange(first, middle)


@function("LateTimeRange")
def late_time_range(time_range: object) -> TimeRange:
    _, middle, last = _halves(time_range)
    return TimeRange(_shifted_time(middle, MINUTE), last)


def _halves(value: object) -> tuple[time, time, time]:
    if not isinstance(value, TimeRange):
        refuse(value, "a part of the day")
    minutes = (minute_of(value.last) - minute_of(value.first)) % 1440
    return value.first, _shifted_time(value.first, MINUTE * (minutes // 2)), value.last


@function("DateTimeRange")
def date_time_range(start: datetime, end: When) -> Interval:
    """The end may be a constraint, such as "the first 17:00 from the start"."""
    later = All((end, Compare("GE", start)))
    first, last = bounds(later)
    for day in days_from(first or start.date(), last):
        if found := windows(later, day):
            return Interval(start, max(start, at_minute(day, found[0][1]) - MINUTE))
    raise ValueError("the end is before the start")


@function("DateTimeAndConstraintBetweenEvents")
def between_events(event1: Event, event2: Event) -> Interval:
    earlier, later = sorted((event1, event2), key=lambda event: event.start)
    return Interval(earlier.end, later.start - MINUTE)


@function("toMinutes")
def to_minutes(number: float) -> Period:
    return Period(timedelta(minutes=round(number)))


@function("toHours")
def to_hours(number: float) -> Period:
    return to_minutes(number * 60)


@function("toDays")
def to_days(number: float) -> Period:
    return to_hours(number * 24)


@function("toWeeks")
def to_weeks(number: float) -> Period:
    return to_days(number * 7)


@function("toMonths")
def to_months(number: int) -> Period:
    return Period(months=number)


@function("toYears")
def to_years(number: int) -> Period:
    return to_months(number * 12)


@function("Period")
def period_of(
    year: int = 0, month: int = 0, week: float = 0, day: float = 0, hour: float = 0, minute: float = 0
) -> Period:
    return to_months(year * 12 + month) + to_minutes(((week * 7 + day) * 24 + hour) * 60 + minute)


@function("PeriodDuration")
def period_duration(period: Period | None = None, duration: Period | None = None) -> Period:
    return (period or Period()) + (duration or Period())


@function("addDurations")
def add_durations(*lengths: Period) -> Period:
    return sum(lengths, Period())


@function("subtractDurations")
def subtract_durations(length: Period, less: Period) -> Period:
    return length + -less


@function("adjustByPeriod", "adjustByPeriodDuration", "adjustByDuration")
def shifted(moment: object, period: Period) -> object:
    match moment := as_when(single(moment).start if isinstance(single(moment), Event) else moment):
        case Yearless(meant):
            return shifted(meant, period)
        case DateRange(first, last):
            return DateRange(period.after(first), period.after(last))
        case time() | TimeRange():
            return _shifted_time(as_time(moment), period.fixed)
        case datetime():
            return period.after(moment)
        case date():  # hours added to a day count from its midnight
            return period.after(at_minute(moment, 0) if period.fixed % DAY else moment)
    refuse(moment, "a date or a time")


@function("PeriodBeforeDate")
def before_date(date: object, period: Period) -> object:
    return shifted(date, -period)


@function("PeriodDurationBeforeDateTime")
def before_date_time(date_time: object, period_duration: Period) -> object:
    return shifted(date_time, -period_duration)


@function("NextPeriod")
def next_period(run: Run, period: Period) -> DateRange:
    return DateRange(run.today, period.after(run.today))


@function("LastPeriod")
def last_period(run: Run, period: Period) -> DateRange:
    return DateRange((-period).after(run.today), run.today)


@function("NextPeriodDuration")
def next_period_duration(run: Run, period_duration: Period) -> Interval:
    return Interval(run.now, period_duration.after(run.now))


def _shifted_time(moment: time, by: timedelta) -> time:
    return time(*divmod((minute_of(moment) + by // MINUTE) % 1440, 60))
