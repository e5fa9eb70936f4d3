import pytest

from tests.calendar_programs import SWIM, WEEK, ask, create, line, lines, talk

YES = "AcceptSuggestion()"
AT_TWO = "has_subject(call), starts_at(DateTime?(date=Tomorrow(), time=NumberPM(2)))"
TWO_TO_FOUR = f"{AT_TWO}, ends_at(AND(GE(DateTime?(date=Tomorrow(), time=NumberPM(2))), NumberPM(4)))"
START = "refer(role=roleConstraint(start), extensionConstraint(Time?()))"


def modify(changes):
    return f"ModifyEventRequest({changes})"


@pytest.mark.parametrize(
    ("request_", "changes", "expected"),
    [
        (AT_TWO, "starts_at(NumberPM(5))", "call 08-24 17:00-17:30"),
        (AT_TWO, "starts_at(NextDOW(FRIDAY))", "call 08-26 14:00-14:30"),
        (AT_TWO, "has_subject(chat)", "chat 08-24 14:00-14:30"),
        (AT_TWO, "starts_at(DayOfWeek(MONDAY))", "call 08-29 14:00-14:30"),
        (AT_TWO, "AND(starts_at(refer(Date?())), starts_at(DayOfWeek(MONDAY)))", "call 08-29 14:00-14:30"),
        (AT_TWO, "starts_at(adjustByPeriod(refer(Date?()), toWeeks(1)))", "call 08-31 14:00-14:30"),
        (AT_TWO, "has_duration(addDurations(refer(Duration?()), toHours(1)))", "call 08-24 14:00-15:30"),
        (AT_TWO, f"starts_at(ConvertTimeToAM(time={START}))", "call 08-24 02:00-02:30"),
        (AT_TWO, "is_allDay()", "call 08-24 00:00-08-25 00:00"),
        (f"{AT_TWO}, has_duration(toHours(1))", "ends_at(NumberPM(6))", "call 08-24 14:00-18:00"),
        (TWO_TO_FOUR, "has_duration(toMinutes(15))", "call 08-24 14:00-14:15"),
        (TWO_TO_FOUR, "ends_at(NumberPM(3))", "call 08-24 14:00-15:00"),
        (TWO_TO_FOUR, "ends_at(NumberPM(1))", "call 08-24 11:00-13:00"),
        (TWO_TO_FOUR, "starts_at(NumberPM(6))", "call 08-24 18:00-20:00"),
        (TWO_TO_FOUR, "starts_at(Today())", "call 08-23 14:00-16:00"),
        ("spans_time(Tomorrow())", "starts_at(NumberPM(3))", "meeting 08-24 15:00-15:30"),
        ("spans_time(Tomorrow())", "starts_at(NextDOW(FRIDAY))", "meeting 08-26 00:00-08-27 00:00"),
        (
            "spans_time(ThisWeekend())",
            "AND(starts_at(Noon()), ends_at(NumberPM(4)))",
            "meeting 08-27 12:00-08-28 16:00",
        ),
        ("starts_at(NextDOW(SATURDAY)), starts_at(Noon())", "avoid_start(Weekend())", "meeting 08-29 12:00-12:30"),
        ("starts_at(GE(NextWeekList()))", "starts_at(Noon())", "meeting 08-29 12:00-12:30"),
        ("starts_at(NextWeekList()), starts_at(Noon())", "starts_at(DayOfWeek(FRIDAY))", "meeting 09-02 12:00-12:30"),
    ],
)
def test_a_revision_leaves_one_event_whether_or_not_the_request_was_committed(request_, changes, expected):
    assert lines(ask(create(request_), modify(changes), YES)) == [expected]
    assert lines(talk(create(request_), modify(changes))) == [expected]


def test_a_proposals_end_stands_unless_the_new_start_contradicts_it():
    assert lines(ask(create(TWO_TO_FOUR), modify("starts_at(NumberPM(3))"), YES)) == ["call 08-24 15:00-16:00"]


def test_the_day_and_time_of_a_search_that_found_nothing_can_be_referred_to():
    free = "FindEvents(AND(at_time(NextDOW(SUNDAY)), at_time(NumberPM(4))))"
    booked = talk(SWIM, free, "CreateEvent(starts_at(refer(DateTime?())))")
    assert line(booked.difference.added[0]) == "meeting 08-28 16:00-16:30"


def test_later_offers_later_times_on_the_same_day():
    reply = ask(create(AT_TWO), modify(f"starts_at(GT({START}))")).reply
    assert reply == "Does one of these work? Tomorrow 14:05, Tomorrow 14:35, Tomorrow 15:05"


def test_revisions_add_up_and_keep_the_option_picked():
    turns = create("starts_at(Tomorrow())"), "AcceptSuggestion(2)", modify("has_subject(a)"), modify("has_subject(b)")
    assert lines(ask(*turns, modify("has_duration(toHours(1))"), YES)) == ["b 08-24 09:30-10:30"]


def test_a_declined_or_impossible_request_can_be_revised():
    sooner = modify("starts_at(NumberPM(9))")
    assert lines(ask(SWIM, "DoNotConfirm()", sooner, YES)) == ["swim 08-24 21:00-21:30"]
    assert lines(talk(SWIM, "DoNotConfirm()", sooner)) == ["swim 08-24 21:00-21:30"]
    assert lines(talk(create(AT_TWO, "starts_at(Noon())"), sooner)) == ["call 08-24 21:00-21:30"]


@pytest.mark.parametrize("auto_confirm", [False, True])
@pytest.mark.parametrize(
    ("changes", "names"),
    [
        ("with_attendee(Cy)", ["Al Wu", "Bo", "Cy"]),
        ("clobber=True, with_attendee(Cy)", ["Cy"]),
        ("avoid_attendee(al)", ["Bo"]),
    ],
)
def test_people_join_unless_they_are_said_to_replace(changes, names, auto_confirm):
    request = create(AT_TWO, "with_attendee(Al Wu), with_attendee(Bo)")
    (made,) = talk(request, modify(changes), YES, auto_confirm=auto_confirm).calendar.events
    assert [each.name for each in made.attendees] == names


def test_a_search_inside_the_changes_is_not_what_gets_revised():
    after_vet = modify("starts_at(:end(FindEvents(has_subject(vet))))")
    after_nothing = modify("starts_at(:end(FindEvents(has_subject(judo))))")
    added = ask(SWIM, after_nothing, after_vet, YES, events=WEEK).difference.added
    assert list(map(line, added)) == ["swim 08-26 17:45-18:15"]


def test_a_proposed_update_is_revised_by_either_function():
    move = "UpdateEvent(has_subject(vet), starts_at(NextDOW(MONDAY)))"
    for again in (modify("starts_at(Noon())"), "UpdateEvent(refer(Event?()), starts_at(Noon()))"):
        assert lines(ask(move, again, YES, events=WEEK[3:4])) == ["vet 08-29 12:00-12:45"]


def test_an_unclear_target_is_narrowed():
    update = "UpdateEvent(has_subject(piano), has_duration(toMinutes(20)))"
    (change,) = talk(update, modify("starts_at(Tomorrow())"), events=WEEK).difference.changed
    assert line(change.after) == "piano lesson 08-24 09:30-09:50"
    (gone,) = talk("DeleteEvent(has_subject(dog))", modify("has_subject(vet)"), events=WEEK).difference.removed
    assert gone.subject == "vet"


@pytest.mark.parametrize(
    ("first", "changes", "same_as"),
    [
        ("FindEvents(at_time(NextWeekList()))", "at_time(FullMonthofMonth(AUGUST))", None),
        ("GTf(size(FindEvents(starts_at(Today()))), 0)", "starts_at(Tomorrow())", "GTf(size(FindEvents({})), 0)"),
        (":start(FindNumNextEvent(has_subject(piano), 1))", "has_subject(vet)", ":start(FindNumNextEvent({}, 1))"),
        ("FindEvents(starts_at(Tomorrow()))", "at_time(Morning())", "FindEvents(AND(starts_at(Tomorrow()), {}))"),
        ("FindEvents(has_subject(piano))", "at_time(NextWeekList())", "FindEvents(AND(has_subject(piano), {}))"),
        ("FindEvents(with_attendee(Ada))", "clobber=True, with_attendee(Omar)", "FindEvents(with_attendee(Omar))"),
    ],
)
def test_a_revised_search_answers_the_same_question_about_other_events(first, changes, same_as):
    expected = talk((same_as or "FindEvents({})").format(changes), events=WEEK).reply
    assert talk(first, modify(changes), events=WEEK).reply == expected != talk(first, events=WEEK).reply


def test_a_revised_search_does_not_repeat_what_else_its_turn_did():
    first = f"do(Yield({SWIM}), FindEvents(starts_at(Today())))"
    assert lines(talk(first, modify("starts_at(Tomorrow())"))) == ["swim 08-24 22:00-22:30"]


def test_there_may_be_nothing_to_revise():
    assert talk(modify("starts_at(Today())")).reply.startswith("I'm not sure which request")


def test_generic_revise_replaces_a_part_by_its_type_or_its_role():
    invited = "allows(with_attendee(Ada), FindEvents(has_subject(review)))"
    assert talk(invited, events=WEEK).reply == "No."
    assert talk(invited, "revise(old=Recipient??(), new=RecipientWithNameLike(Omar))", events=WEEK).reply == "Yes."
    assert lines(talk(SWIM, "revise(old=Date??(), new=NextDOW(FRIDAY))")) == ["swim 08-26 22:00-22:30"]
    assert lines(ask(SWIM, "revise(role=subject, new=dive, newMode=overwrite)", YES)) == ["dive 08-24 22:00-22:30"]


LIST = "FindEvents(starts_at(GE(Today())))"
NEXT = "refer(cursorNext(extensionConstraint(Event?())))"


@pytest.mark.parametrize(
    ("before", "program", "value"),
    [
        ([LIST], ":subject(refer(Event?()))", "piano lesson"),
        ([LIST, NEXT], f":subject({NEXT})", "vet"),
        ([LIST, NEXT], ":subject(refer(cursorPrevious(extensionConstraint(Event?()))))", "piano lesson"),
        ([LIST], ":subject(refer(role=roleConstraint(numberToIndexPath(3)), extensionConstraint(Event?())))", "vet"),
        (["FindEvents(has_subject(recital))", SWIM], ":subject(refer(has_subject(piano)))", "piano recital"),
        ([], ":subject(refer(has_subject(vet)))", "vet"),
        (["FindEvents(has_subject(vet))"], "refer(Date?())", "Fri 2022-08-26"),
        (["FindEvents(starts_at(NextDOW(SUNDAY)))"], "refer(Date?())", "Sun 2022-08-28"),
        ([SWIM], "refer(role=roleConstraint(end), extensionConstraint(Time?()))", "22:30"),
        ([SWIM], "AND(Today(), refer(Date?()))", "Tue 2022-08-23; Wed 2022-08-24"),
        (["DeleteEvent(has_subject(vet))"], "refer(DateTime?())", "Fri 2022-08-26 17:00"),
        (["FindEvents(with_attendee(Ada))"], "refer(Recipient?())", "Ada"),
        ([], "refer(Date?())", "I'm not sure what you're referring to. Please be explicit"),
    ],
)
def test_refer_takes_the_most_recent_match(before, program, value):
    assert talk(*before, program, events=WEEK).graph[0].value == value


def test_refer_refuses_to_guess_between_events_on_the_calendar():
    assert talk("refer(has_subject(piano))", events=WEEK).reply.startswith("Please retry by giving more specific")
