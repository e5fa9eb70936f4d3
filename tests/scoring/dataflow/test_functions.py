from datetime import datetime

import pytest

from tests.calendar_programs import WEEK, event, talk

# Checked against a printed calendar. Today is Tuesday 2022-08-23.
VALUES = {
    "NextDOW(TUESDAY)": "Tue 2022-08-30",
    "NextDOW(wednesday)": "Wed 2022-08-24",
    "previousDayOfWeek(Today(), DayOfWeek(TUESDAY))": "Tue 2022-08-16",
    "ClosestDayOfWeek(date=Today(), dow=DayOfWeek(SUNDAY))": "Sun 2022-08-21",
    "ClosestDayOfWeek(date=Today(), dow=DayOfWeek(FRIDAY))": "Fri 2022-08-26",
    "DowOfWeekNew(dow=DayOfWeek(MONDAY), week=NextWeekList())": "Mon 2022-08-29",
    "nextDayOfMonth(Today(), 23)": "Fri 2022-09-23",
    "nextDayOfMonth(MDY(month=AUGUST, day=31, year=2022), 31)": "Mon 2022-10-31",
    "previousDayOfMonth(Today(), 30)": "Sat 2022-07-30",
    "ClosestDay(date=Today(), day=2)": "Fri 2022-09-02",
    "ClosestMonthDayToDate(date=Today(), day=20, month=Month(JUNE))": "Mon 2022-06-20",
    "nextMonthDay(Today(), Month(FEBRUARY), 29)": "Thu 2024-02-29",
    "previousMonthDay(Today(), Month(DECEMBER), 1)": "Wed 2021-12-01",
    "MD(month=toMonth(8), day=20)": "Sat 2022-08-20",
    "MD(month=JANUARY, day=10)": "Tue 2023-01-10",
    "MD(month=NextMonth(), day=5)": "Mon 2022-09-05",
    "MDY(month=Month(MARCH), day=4, year=LastYear())": "Thu 2021-03-04",
    "adjustByPeriod(MDY(month=JANUARY, day=31, year=2023), toMonths(1))": "Tue 2023-02-28",
    "adjustByPeriod(Yesterday(), toYears(Acouple()))": "Thu 2024-08-22",
    "PeriodBeforeDate(date=Tomorrow(), period=toWeeks(Afew()))": "Wed 2022-08-03",
    "adjustByPeriodDuration(Now(), PeriodDuration(period=toDays(1), duration=toHours(1.5)))": "Wed 2022-08-24 9:30",
    "PeriodDurationBeforeDateTime(dateTime=Now(), periodDuration=Period(hour=8, minute=1))": "Mon 2022-08-22 23:59",
    "adjustByDuration(NumberPM(11), toHours(2))": "1:00",
    "NextTime(time=NumberAM(7))": "Wed 2022-08-24 7:00",
    "TimeBeforeDateTime(dateTime=Now(), time=NumberPM(5))": "Mon 2022-08-22 17:00",
    "TimeAfterDateTime(dateTime=Now(), time=NumberAM(8))": "Wed 2022-08-24 8:00",
    "NumberAM(12)": "0:00",
    "HourMinutePm(hours=12, minutes=5)": "12:05",
    "ConvertTimeToAM(time=Noon())": "0:00",
    "ConvertTimeToPM(time=NumberAM(4))": "16:00",
    "TimeAround(NumberPM(5))": "16:30 to 17:30",
    "EarlyTimeRange(timeRange=Evening())": "17:00 to 19:15",
    "LateTimeRange(timeRange=Evening())": "19:16 to 21:30",
    "DateTimeRange(start=Now(), end=AND(GE(Now()), NumberAM(2)))": "Tue 2022-08-23 8:00 to Wed 2022-08-24 1:59",
    "subtractDurations(addDurations(toDays(1), toHours(Add(1, 2))), toMinutes(5))": "1 day and 2 hours and 55 minutes",
    "LastWeekNew()": "Mon 2022-08-15 to Sun 2022-08-21",
    "ThisWeekend()": "Sat 2022-08-27 to Sun 2022-08-28",
    "LastWeekendNew()": "Sat 2022-08-20 to Sun 2022-08-21",
    "LateDateRange(dateRange=ThisWeek())": "Fri 2022-08-26 to Sun 2022-08-28",
    "EarlyDateRange(dateRange=FullMonthofLastMonth())": "Fri 2022-07-01 to Mon 2022-07-11",
    "FullMonthofMonth(year=2024, FEBRUARY)": "Thu 2024-02-01 to Thu 2024-02-29",
    "FullMonthofPreviousMonth(Month(AUGUST))": "Sun 2021-08-01 to Tue 2021-08-31",
    "FullYearofYear(NextYear())": "Sun 2023-01-01 to Sun 2023-12-31",
    "NumberWeekOfMonth(month=Month(OCTOBER), number=2)": "Sat 2022-10-08 to Fri 2022-10-14",
    "NumberWeekFromEndOfMonth(month=Month(OCTOBER), number=1)": "Tue 2022-10-25 to Mon 2022-10-31",
    "WeekendOfMonth(month=Month(NOVEMBER), num=2)": "Sat 2022-11-12 to Sun 2022-11-13",
    "SeasonWinter()": "Thu 2022-12-01 to Tue 2023-02-28",
    "SeasonSummer()": "Wed 2022-06-01 to Wed 2022-08-31",
    "NextPeriod(period=toWeeks(1))": "Tue 2022-08-23 to Tue 2022-08-30",
    "LastPeriod(period=toDays(2))": "Sun 2022-08-21 to Tue 2022-08-23",
    "NextHolidayFromToday(holiday=Holiday(Thanksgiving))": "Thu 2022-11-24",
    "NextHolidayFromToday(holiday=Holiday(Easter))": "Sun 2023-04-09",
    "previousHoliday(Today(), Holiday(LaborDay))": "Mon 2021-09-06",
    "HolidayYear(holiday=Holiday(MemorialDay), year=:year(Today()))": "Mon 2022-05-30",
    "EQf(:date(Now()), DayOfWeek(TUESDAY))": "yes",
    "LTf(Now(), NumberAM(7))": "no",
    "GEf(toMonths(1), toWeeks(4))": "yes",
}


@pytest.mark.parametrize("program", VALUES)
def test_a_function_has_its_value(program):
    assert talk(program).graph[0].value == VALUES[program]


@pytest.mark.parametrize(
    ("now", "program", "value"),
    [
        ("2022-12-31 23:00", "FullMonthofMonth(NextMonth())", "Sun 2023-01-01 to Tue 2023-01-31"),
        ("2022-12-31 23:00", "NextWeekend()", "Sat 2023-01-07 to Sun 2023-01-08"),
        ("2023-01-01 09:00", "ThisWeek()", "Mon 2022-12-26 to Sun 2023-01-01"),
        ("2023-01-01 09:00", "SeasonWinter()", "Thu 2022-12-01 to Tue 2023-02-28"),
    ],
)
def test_the_clock_is_the_one_given(now, program, value):
    assert talk(program, now=datetime.fromisoformat(now)).graph[0].value == value


SEARCHES = {
    "has_subject(PIANO)": "piano lesson, piano recital",
    "AND(has_subject(piano), avoid_subject(recital))": "piano lesson",
    "at_time(AND(Tomorrow(), NumberPM(3)))": "Design review",
    "at_time(HourMinutePm(hours=3, minutes=30))": "retro",
    "starts_at(DateTime?(date=Tomorrow(), time=NumberPM(3)))": "",
    "at_time(Afternoon())": "retro, Design review",
    "at_time(TimeToTime(time1=NumberPM(8), time2=NumberAM(10)))": "piano lesson, piano recital",
    "starts_at(OnDateAfterTime(date=Tomorrow(), time=Lunch()))": "Design review",
    "starts_at(GT(ThisWeek()))": "piano recital",
    "starts_at(LT(Now()))": "retro",
    "ends_at(LE(Noon()))": "piano lesson",
    "starts_at(Date?(dayOfWeek=Weekend()))": "piano recital",
    "AND(avoid_start(Weekend()), avoid_start(Tomorrow()))": "retro, vet",
    "OR(starts_at(Yesterday()), starts_at(DayOfWeek(FRIDAY)))": "retro, vet",
    "OR(has_subject(vet), with_attendee(omar))": "Design review, vet",
    "AND(starts_at(GE(FindEvents(has_subject(lesson)))), ends_at(LE(FindEvents(has_subject(vet)))))": "Design review",
    "at_time(DateTimeAndConstraintBetweenEvents(FindEvents(has_subject(vet)), FindEvents(has_subject(lesson))))": (
        "Design review"
    ),
    "has_duration(GT(toHours(1)))": "Design review, piano recital",
    "has_duration(toMinutes(45))": "vet",
    "at_location(music)": "piano lesson",
    "with_attendee(kim)": "Design review",
    "with_attendee(Ki)": "",
    "with_attendee(Recipient?())": "Design review",
    "AND(starts_at(Tomorrow()), avoid_attendee(Omar))": "piano lesson",
    "with_organizer(Ines)": "Design review",
    "AND(has_subject(piano), avoid_id(FindEvents(has_subject(lesson))))": "piano recital",
    "Event?(subject=vet, start=Evening())": "vet",
}


@pytest.mark.parametrize("constraint", SEARCHES)
def test_a_search_finds_what_it_should(constraint):
    found = talk(f":subject(FindEvents({constraint}))", events=WEEK).graph[0]
    assert (found.value.replace(" | ", ", ") if found.state == "done" else "") == SEARCHES[constraint]


LESSON = "piano lesson starting tomorrow at 9:30 lasting 60 minutes"
REVIEW = "Design review starting tomorrow at 14:00 lasting 1 hour and 30 minutes"
THE_REVIEW = "FindEvents(has_subject(review))"
REPLIES = {
    "FindEvents(has_subject(lesson))": f"This is what I could find: {LESSON}",
    "size(FindEvents(starts_at(Tomorrow())))": f"This is what I could find: 2 Events: {LESSON}, {REVIEW}.",
    "GTf(size(FindEvents(has_subject(lesson))), 0)": f"Yes.  This is what I could find: {LESSON}",
    "GTf(size(FindEvents(has_subject(lesson))), 1)": f"No.  This is what I could find: {LESSON}",
    "GTf(size(FindEvents(has_subject(judo))), 0)": "No such event found on your calendar.",
    ":end(FindEvents(has_subject(lesson)))": f"Yes. This is what I could find:  {LESSON}.",
    "do(Let(x0, Tomorrow()), FindEvents(at_time(AND($x0, Morning()))))": f"Yes. This is what I could find:  {LESSON}.",
    ":location(FindEvents(has_subject(lesson)))": (
        f"Yes. This is what I could find:  {LESSON}. location is Music School"
    ),
    "FindNumNextEvent(constraint=Event?(), number=2)": REVIEW,
    ":start(FindNumNextEvent(constraint=has_subject(vet), number=1))": "The vet is on Aug 26, at 17:00",
    ":start(FindLastEvent(constraint=Event?()))": "The retro is on Aug 22, at 15:00",
    ":end(FindLastEvent(constraint=starts_at(Tomorrow())))": "The Design review ends tomorrow at 15:30",
    ":duration(refer(has_subject(vet)))": "duration is 45 minutes",
    f"AttendeesWithResponse(attendees=:attendees({THE_REVIEW}), response=ResponseStatusType(Accepted))": "Kim Lee",
    f"AttendeesWithNotResponse(attendees=:attendees({THE_REVIEW}), response=ResponseStatusType(Accepted))": "Omar",
    f"AttendeeResponseStatus(attendee=AttendeeFromEvent(event={THE_REVIEW}, recipient=Omar))": "not answered",
    f"allows(with_attendee(Omar), {THE_REVIEW})": "Yes.",
    f"EQf(:organizer({THE_REVIEW}), CurrentUser())": "No.",
    f"TimeSinceEvent({THE_REVIEW})": "1 day and 6 hours",
    "RecipientAvailability(starts_at(Tomorrow()))": (
        "There is time tomorrow at 9:00, tomorrow at 10:30, tomorrow at 11:00"
    ),
    "FenceRecurring()": "Sorry, I can't handle this type of request.",
}


@pytest.mark.parametrize("program", REPLIES)
def test_a_question_gets_its_reply_and_changes_nothing(program):
    execution = talk(program, events=WEEK)
    assert execution.reply == REPLIES[program]
    assert not execution.difference


def test_a_day_without_a_year_is_searched_this_year_but_booked_next_year():
    spring = [event("audit", "03-09", "10:00", "11:00")]
    assert "audit" in talk("FindNumNextEvent(starts_at(MD(month=MARCH, day=9)), 1)", events=spring).reply
    assert "audit" in talk("FindEvents(at_time(FullMonthofMonth(MARCH)))", events=spring).reply
    made = talk("CreateEvent(starts_at(MD(month=MARCH, day=9)))", events=spring).difference.added[0]
    assert made.start == datetime(2023, 3, 9, 9)


def test_a_day_without_a_year_is_found_just_across_the_new_year():
    party, search = [event("party", "12-30", "20:00", "23:00")], "FindEvents(starts_at(MD(month=DECEMBER, day=30)))"
    assert "party" in talk(search, events=party, now=datetime(2023, 1, 2, 9)).reply
    assert "party" not in talk(search, events=party, now=datetime(2023, 6, 2, 9)).reply


@pytest.mark.parametrize(
    ("day", "clock", "found"), [(26, "NumberPM(11)", True), (27, "NumberAM(1)", True), (27, "NumberPM(11)", False)]
)
def test_a_day_and_a_time_of_day_are_one_moment(day, clock, found):
    shift = [{"subject": "shift", "start": "2022-08-26 22:00:00", "end": "2022-08-27 06:00:00"}]
    reply = talk(f"FindEvents(AND(at_time(MD(AUGUST, {day})), at_time({clock})))", events=shift).reply
    assert ("shift" in reply) == found


def test_the_start_and_end_of_an_event_spoken_of_are_told_with_its_subject():
    told = [
        talk("FindEvents(has_subject(vet))", f":{field}(refer(Event?()))", events=WEEK) for field in ("start", "end")
    ]
    assert [each.reply for each in told] == ["The vet is on Aug 26, at 17:00", "The vet ends on Aug 26, at 17:45"]


@pytest.mark.parametrize(
    ("people", "named", "described"),
    [
        ("FindManager(CurrentUser())", ["Ines"], ["my manager"]),
        ("FindManager(FindManager(kim))", ["Vera"], ["kim's manager's manager"]),
        ("FindTeamOf(recipient=Kim)", ["Omar"], ["Kim's team"]),
        ("FindReports(recipient=Vera)", ["Ines"], ["Vera's reports"]),
    ],
)
def test_colleagues_come_from_the_calendars_managers_or_stay_descriptions(people, named, described):
    managers = {"me": "Ines", "Kim Lee": "Ines", "Omar": "Ines", "Ines": "Vera"}
    for calendar, names in (({"managers": managers}, named), ([], described)):
        made = talk(f"CreateEvent(with_attendee({people}))", events=calendar).difference.added[0]
        assert [each.name for each in made.attendees] == names
