"""Dates, times of day and lengths in English, as parts of programs."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from scoring.dataflow.parsers.words import AMOUNTS, NUMBERS, Words, any_of, has
from scoring.dataflow.values import MONTHS, WEEKDAYS

AMOUNT = rf"(?:\d{{1,4}}(?:\.\d{{1,2}})?|{any_of(AMOUNTS)})"
UNITS = {"min": "toMinutes", "h": "toHours", "day": "toDays", "week": "toWeeks", "month": "toMonths"}
_UNIT = r"(?:min(?:ute)?s?|h(?:ou)?rs?|days?|weeks?|months?)"
LENGTH = (
    rf"(?:half(?: an)?[ -]hour|(?:a )?quarter of an hour|{AMOUNT}(?: and (?:a )?half)?(?: more)?[ -]?{_UNIT}"
    rf"(?: and a half|(?: and)? {AMOUNT} ?min(?:ute)?s?)?)"
)
_DAY = any_of([*WEEKDAYS, "mon", "tue", "tues", "wed", "thu", "thur", "thurs", "fri"])
_MONTH = any_of([*MONTHS, *(name[:3] for name in MONTHS), "sept"]) + r"\.?"
_NTH = r"(3[01]|[12]\d|0?[1-9])"
_MERIDIEM = r"(?: ?[ap]\.?m\b\.?|[ap]\b)"
_HOUR = rf"(?:(?:2[0-3]|[01]?\d)(?:[:.][0-5]\d)?|{any_of(NUMBERS)})"
_CLOCK = rf"(?:noon|midday|midnight|(?:(?:half|quarter) past |quarter to )?{_HOUR}(?: ?o'? ?clock)?{_MERIDIEM}?)"
_SURE_CLOCK = rf"(?:noon|midday|midnight|{_HOUR}(?:{_MERIDIEM}| ?o'? ?clock)|(?:2[0-3]|[01]?\d):[0-5]\d)"
_NOT_A_LENGTH = rf"(?![ -]?{_UNIT}\b|[:.]\d)"
_HOLIDAYS = {
    "christmas eve": "ChristmasEve",
    "christmas(?: day)?": "Christmas",
    "new year'?s eve": "NewYearsEve",
    "new year'?s day": "NewYearsDay",
    "valentine'?s day": "ValentinesDay",
    **{name.lower(): name for name in ("Thanksgiving", "Halloween", "Easter")},
}
Rule = tuple[str, str | Callable[[re.Match[str]], str]]


def _named(names: tuple[str, ...] | list[str], word: str) -> str:
    return next(name.upper() for name in names if name[:3].lower() == word[:3].lower())


def _in_week(day: str, which: str) -> str:
    week = {"this": "ThisWeek", "next": "NextWeekList", "last": "LastWeekNew"}[which.lower()]
    return f"DowOfWeekNew(dow=DayOfWeek({_named(WEEKDAYS, day)}), week={week}())"


def _date(month: str, day: str, year: str | None) -> str:
    name = MONTHS[int(month) - 1].upper() if month.isdecimal() else _named(MONTHS, month)
    return f"MDY(month={name}, day={int(day)}, year={year})" if year else f"MD(month={name}, day={int(day)})"


def period(text: str) -> str:
    """Of text that matches LENGTH."""
    text = text.lower()
    if text.startswith("half") or "quarter" in text:
        return f"toMinutes({30 if text.startswith('half') else 15})"
    parts = []
    for amount, unit in re.findall(rf"(?<!\w)({AMOUNT})(?: and (?:a )?half)?(?: more)?[ -]?({_UNIT})", text):
        number = float(AMOUNTS.get(amount, amount)) + 0.5 * ("half" in text)
        parts.append(next(f"{name}({number:g})" for start, name in UNITS.items() if unit.startswith(start)))
    return f"addDurations({', '.join(parts)})" if len(parts) > 1 else "".join(parts)


def is_days(length: str) -> bool:
    return length.startswith(("toDays", "toWeeks", "toMonths"))


_WEEKDAY_FIRST = rf"(?:{_DAY},? )?(?:the )?"
_YEAR = r"(?:,? (20\d\d))?"
_DAYS: list[Rule] = [
    (r"(\d{4})-(1[0-2]|0[1-9])-([0-3]\d)", lambda m: _date(m[2], m[3], m[1])),
    (
        rf"{_WEEKDAY_FIRST}({_MONTH}) (?:the )?{_NTH}(?:st|nd|rd|th)?(?!:|{_MERIDIEM}){_YEAR}",
        lambda m: _date(*m.groups()),
    ),
    (rf"(?<!at ){_WEEKDAY_FIRST}{_NTH}(?:st|nd|rd|th)? (?:of )?({_MONTH}){_YEAR}", lambda m: _date(m[2], m[1], m[3])),
    (rf"(1[0-2]|0?[1-9])/{_NTH}(?:/(20\d\d))?", lambda m: _date(*m.groups())),
    (r"(?:the )?day after tomorrow", "adjustByPeriod(Tomorrow(), toDays(1))"),
    (r"(?:the )?day before yesterday", "PeriodBeforeDate(date=Yesterday(), period=toDays(1))"),
    (r"tomm?orr?ow", "Tomorrow()"),
    (r"today|this(?= (?:morning|afternoon|evening))", "Today()"),
    (r"yesterday", "Yesterday()"),
    (rf"({_DAY}),? (?:of )?(this|next|last) week", lambda m: _in_week(m[1], m[2])),
    (rf"(this|next|last) week,? (?:on )?({_DAY})", lambda m: _in_week(m[2], m[1])),
    (rf"last ({_DAY})", lambda m: f"previousDayOfWeek(Today(), DayOfWeek({_named(WEEKDAYS, m[1])}))"),
    (rf"(?:{_DAY},? )?the {_NTH}(?:st|nd|rd|th)(?! (?:one|floor))", lambda m: f"nextDayOfMonth(Today(), {int(m[1])})"),
    (rf"(?:this coming |this |next )?({_DAY})", lambda m: f"NextDOW({_named(WEEKDAYS, m[1])})"),
    (r"(?:that|the same) day", "refer(Date?())"),
    (r"the (?:next|following) day", "adjustByPeriod(refer(Date?()), toDays(1))"),
    *((rf"(?<=on ){name}", f"NextHolidayFromToday(Holiday({holiday}))") for name, holiday in _HOLIDAYS.items()),
]
_RANGES: list[Rule] = [
    (r"next weekend", "NextWeekend()"),
    (r"last weekend", "LastWeekendNew()"),
    (r"(?:this|the) weekend", "ThisWeekend()"),
    (r"next week", "NextWeekList()"),
    (r"last week", "LastWeekNew()"),
    (r"(?:this|the|my) week", "ThisWeek()"),
    (r"next month", "FullMonthofMonth(NextMonth())"),
    (r"last month", "FullMonthofLastMonth()"),
    (r"this month", "FullMonthofMonth(:month(Today()))"),
    (rf"in ({any_of(MONTHS)})", lambda m: f"FullMonthofMonth({m[1].upper()})"),
]


@dataclass
class Timing:
    """Each is a program's text, or empty."""

    day: str = ""
    span: str = ""  # a range of days, or the next so many hours
    part: str = ""  # of the day
    start: str = ""
    end: str = ""
    moment: str = ""  # a date with its time, or a bound such as "after 17:00"
    length: str = ""

    def __bool__(self) -> bool:
        return any(vars(self).values())

    def to_set(self) -> list[str]:
        starts = (self.day, self.span, self.start or self.part, self.moment)
        length = self.length if self.length == "is_allDay()" else self.length and f"has_duration({self.length})"
        ending = f"ends_at({self.end})" if self.end else length
        return [*(f"starts_at({each})" for each in starts if each), *filter(None, [ending])]

    def to_find(self) -> list[str]:
        hours = f"TimeToTime({self.start}, {self.end})" if self.start and self.end else self.start or self.part
        day = f"{'at_time' if self.start else 'starts_at'}({self.day})" if self.day else ""
        bound = f"starts_at({self.moment})" if self.moment.startswith(("GE", "LT")) else ""
        within = (self.span, hours, "" if bound else self.moment)
        return [*filter(None, [day, bound]), *(f"at_time({each})" for each in within if each)]


def take_timing(words: Words) -> Timing:
    timing = Timing()
    _take_offsets(words, timing)
    if words.take("tonight(?:'s)?"):
        timing.day, timing.part = "Today()", "Night()"
    timing.day = timing.day or _first(words, _DAYS)
    timing.span = timing.span or _first(words, _RANGES)
    dated = r"|(?<=\|  )" if timing.day else ""  # "movie night" is a subject, and "Friday night" a time
    if found := words.take(
        rf"(?:in the |at |the |my |this {dated})(morning|afternoon|evening|night)(?:'s)?(?! (?:run|walk))"
    ):
        timing.part = f"{found[1].capitalize()}()"
    _take_clocks(words, timing)
    if words.take("(?:for )?(?:all[ -]day|the whole day)"):
        timing.length = "is_allDay()"
    elif found := words.take(rf"(?:(?:for|lasting|lasts?|takes?) )?({LENGTH})(?:[ -]long)?"):
        timing.length = period(found[1])
    return timing


def _first(words: Words, rules: list[Rule]) -> str:
    for pattern, meaning in rules:
        if found := words.take(rf"(?:{pattern})(?:'s)?"):
            return meaning if isinstance(meaning, str) else meaning(found)
    return ""


def _take_offsets(words: Words, timing: Timing) -> None:
    if found := words.take(rf"the next ({LENGTH})"):
        length = period(found[1])
        timing.span = f"NextPeriod({length})" if is_days(length) else f"NextPeriodDuration({length})"
    elif found := words.take(rf"({LENGTH}) from (now|today|tomorrow)") or words.take(rf"in ({LENGTH})()"):
        if is_days(length := period(found[1])):
            timing.day = f"adjustByPeriod({'Tomorrow' if found[2].lower() == 'tomorrow' else 'Today'}(), {length})"
        else:
            timing.moment = f"adjustByPeriodDuration(Now(), PeriodDuration(duration={length}))"
    elif words.take("(?:right )?now"):
        timing.moment = "Now()"
    elif words.take("at that time"):
        timing.moment = "refer(DateTime?())"
    elif words.take("(?:at )?the same time"):
        timing.start = "refer(Time?())"


def _take_clocks(words: Words, timing: Timing) -> None:
    late = timing.part in ("Evening()", "Night()") or has("dinner|drinks|party|supper", words.text)
    early = timing.part == "Morning()" or has("breakfast", words.text)
    leaning = "am" if early else "pm" if late else ""
    between = r"(?: ?[-–] ?| (?:to|until|till|til|through) )"
    if found := (
        words.take(rf"between ({_CLOCK}) and ({_CLOCK})")
        or words.take(rf"(?<!quarter )({_CLOCK}){between}({_CLOCK}){_NOT_A_LENGTH}")
    ):
        start, end = _range(found[1], found[2], leaning)
        timing.start, timing.end = _written(start), _written(end)
        return
    ending = words.take(rf"(?:(?:ends?|ending|finish(?:es|ing)?)(?: at| by)?|until|till|til) ({_CLOCK}){_NOT_A_LENGTH}")
    begins = None
    if found := words.take(rf"(after|before) ({_CLOCK}){_NOT_A_LENGTH}"):
        timing.moment = f"{'GE' if found[1].lower() == 'after' else 'LT'}({_written(_minutes(found[2], leaning))})"
    elif found := (
        words.take(rf"(?:at|around|@) ?({_CLOCK}){_NOT_A_LENGTH}(?! \w+ (?:street|st|road|avenue|ave)\b)")
        or words.take(rf"({_SURE_CLOCK})")
        or words.take(rf"(?:^|(?:from|for|to) )({_CLOCK})(?=\s*(?:$|[|,]|on\b|instead\b))")
    ):
        begins = _minutes(found[1], leaning)
        timing.start = "Noon()" if found[1].lower() in ("noon", "midday") else _written(begins)
    if ending:
        timing.end = _written(_minutes(ending[1], leaning) if begins is None else _after(begins, ending[1]))


def _meridiem(clock: str) -> str:
    found = re.search(r"(?:\d| |clock)([ap])\.?m?\.?$", clock.lower())
    return f"{found[1]}m" if found else ""


def _minutes(clock: str, leaning: str) -> int:
    """From midnight. A bare hour is taken to be from 8 in the morning to 7 in the evening."""
    clock = clock.lower()
    found = re.search(rf"(\d+|{any_of(NUMBERS)})(?:[:.](\d\d))?", clock)
    if found is None:
        return 0 if clock == "midnight" else 720
    hour = NUMBERS.get(found[1]) or int(found[1])
    shift = -15 if "quarter to" in clock else 15 if "quarter" in clock else 30 if "half" in clock else 0
    if hour <= 12 and (_meridiem(clock) or not found[1].startswith("0")):
        half = _meridiem(clock) or ("pm" if hour == 12 else leaning) or ("am" if hour >= 8 else "pm")
        hour = hour % 12 + 12 * (half == "pm")
    return (60 * hour + int(found[2] or 0) + shift) % 1440


def _after(start: int, clock: str) -> int:
    return min((_minutes(clock, half) for half in ("am", "pm")), key=lambda end: (end - start - 1) % 1440)


def _range(first: str, last: str, leaning: str) -> tuple[int, int]:
    """In "11 to 1 pm" and "2 to 5 pm", the start is the nearest before the end."""
    if not _meridiem(last):
        start = _minutes(first, leaning)
        return start, _after(start, last)
    end = _minutes(last, leaning)
    return min((_minutes(first, half) for half in ("am", "pm")), key=lambda start: (end - start - 1) % 1440), end


def _written(minutes: int) -> str:
    hour, minute = divmod(minutes, 60)
    half = "AM" if hour < 12 else "PM"
    hour = hour % 12 or 12
    return f"HourMinute{half.capitalize()}(hours={hour}, minutes={minute})" if minute else f"Number{half}({hour})"
