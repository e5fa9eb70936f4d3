from datetime import datetime

import pytest

from tests.calendar_programs import SWIM, WEEK, ask, create, event, line, lines, talk

TOMORROW = "starts_at(Tomorrow())"
YES = "AcceptSuggestion()"


@pytest.mark.parametrize(
    ("constraints", "expected"),
    [
        ("Event?()", "08-23 09:00-09:30"),
        (f"{TOMORROW}, has_duration(toHours(1))", "08-24 10:30-11:30"),
        ("starts_at(NumberAM(7))", "08-24 07:00-07:30"),
        ("starts_at(Today()), starts_at(NumberAM(7))", "08-23 07:00-07:30"),
        (f"{TOMORROW}, starts_at(NumberPM(11)), ends_at(NumberAM(2))", "08-24 23:00-08-25 02:00"),
        (f"{TOMORROW}, ends_at(NumberPM(6)), has_duration(toHours(2))", "08-24 16:00-18:00"),
        ("ends_at(:start(FindEvents(has_subject(vet))))", "08-26 16:30-17:00"),
        ("ends_at(NextDOW(FRIDAY))", "08-26 09:00-09:30"),
        (f"{TOMORROW}, ends_at(Afternoon())", "08-24 11:30-12:00"),
        (f"{TOMORROW}, starts_at(GE(HourMinuteAm(9, 30))), ends_at(LE(HourMinuteAm(10, 30)))", "08-24 09:30-10:00"),
        ("starts_at(GE(FindEvents(has_subject(vet))))", "08-26 17:45-18:15"),
        ("starts_at(Today()), starts_at(Noon()), ends_at(NextDOW(FRIDAY)), ends_at(Noon())", "08-23 12:00-08-26 12:00"),
        ("starts_at(Weekend())", "08-27 09:00-09:30"),
        ("starts_at(GT(NextDOW(FRIDAY))), avoid_start(Weekend())", "08-29 09:00-09:30"),
        ("OR(starts_at(NextDOW(SUNDAY)), starts_at(NextDOW(THURSDAY)))", "08-25 09:00-09:30"),
        ("spans_time(Tomorrow())", "08-24 00:00-08-25 00:00"),
        ("spans_time(ThisWeekend())", "08-27 00:00-08-29 00:00"),
        ("spans_time(Afternoon()), starts_at(Today())", "08-23 12:00-17:00"),
        ("is_allDay(), starts_at(NextDOW(FRIDAY)), ends_at(NextDOW(SUNDAY))", "08-26 00:00-08-29 00:00"),
        ("starts_at(MDY(month=MAY, day=1, year=2031))", "05-01 09:00-09:30"),
        ("starts_at(MDY(month=MAY, day=1, year=2011))", "05-01 09:00-09:30"),
    ],
)
def test_a_new_event_gets_its_time(constraints, expected):
    assert line(talk(create(constraints), events=WEEK).difference.added[0]) == f"meeting {expected}"


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ("starts_at(NextDOW(MONDAY))", "08-29 19:00-21:00"),
        ("starts_at(NumberPM(8))", "09-03 20:00-22:00"),
        ("starts_at(DayOfWeek(THURSDAY))", "09-01 19:00-21:00"),
        ("AND(starts_at(MD(SEPTEMBER, 3)), starts_at(DayOfWeek(SUNDAY)))", "09-04 19:00-21:00"),
        ("avoid_start(Weekend())", "09-05 19:00-21:00"),
        ("ends_at(NumberPM(10))", "09-03 19:00-22:00"),
        ("ends_at(NumberAM(1))", "09-03 19:00-09-04 01:00"),
        ("ends_at(NumberPM(6))", "09-03 16:00-18:00"),
        ("ends_at(LT(NumberPM(6)))", "09-03 09:00-11:00"),
        ("ends_at(:start(FindEvents(has_subject(vet))))", "08-26 15:00-17:00"),
        ("ends_at(MD(month=SEPTEMBER, day=4))", "09-03 19:00-09-04 21:00"),
        ("AND(ends_at(NumberPM(10)), has_duration(toHours(1)))", "09-03 21:00-22:00"),
        ("has_duration(GT(toHours(2)))", "09-03 19:00-21:30"),
        ("is_allDay()", "09-03 00:00-09-04 00:00"),
        ("EventRescheduled(event=Event?())", "09-03 09:00-11:00"),
    ],
)
def test_an_update_keeps_what_it_does_not_speak_of(changes, expected):
    (change,) = talk(f"UpdateEvent(has_subject(recital), {changes})", events=WEEK).difference.changed
    assert line(change.after) == f"piano recital {expected}"


def test_an_update_changes_people_place_and_status():
    changes = "avoid_attendee(kim), with_attendee(Ada), at_location(Porto), at_location(roomRequest()), "
    changes += "has_status(ShowAsStatus(OutOfOffice)), AttendeeListHasRecipientWithType(Omar, AttendeeType(Optional))"
    ((before, after),) = talk(f"UpdateEvent(has_subject(review), AND({changes}))", events=WEEK).difference.changed
    assert [(each.name, each.optional) for each in after.attendees] == [("Omar", True), ("Ada", False)]
    assert (after.location, after.status, line(after)) == ("meeting room at Porto", "OutOfOffice", line(before))


@pytest.mark.parametrize(
    ("now", "constraints", "options"),
    [
        ("08:00", TOMORROW, "Tomorrow 9:00, Tomorrow 10:30, Tomorrow 11:00"),
        ("08:00", f"{TOMORROW}, has_subject(Team lunch)", "Tomorrow 12:00, Tomorrow 12:30, Tomorrow 13:00"),
        ("08:00", f"{TOMORROW}, starts_at(LT(NumberAM(9)))", "Tomorrow 7:30, Tomorrow 8:00, Tomorrow 8:30"),
        ("08:00", "starts_at(GT(NumberPM(8)))", "Today 20:05, Today 20:35, Today 21:05"),
        ("17:10", "Event?()", "Today 17:30, Tomorrow 9:00, Tomorrow 10:30"),
        ("20:10", "starts_at(Today())", "Today 20:30, Today 21:00, Today 21:30"),
    ],
)
def test_three_free_slots_are_offered(now, constraints, options):
    execution = ask(create(constraints), events=WEEK, now=datetime.fromisoformat(f"2022-08-23 {now}"))
    assert (execution.reply, execution.options) == (f"Does one of these work? {options}", 3)
    assert not execution.difference


@pytest.mark.parametrize(
    "choice",
    [
        "AcceptSuggestion(3)",
        "AcceptSuggestion(BottomResult())",
        "ChooseCreateEventFromConstraint(constraint=starts_at(NumberAM(10)))",
        "CreateCommitEventWrapper(refer(role=roleConstraint(numberToIndexPath(3)), CreateCommitEvent?()))",
    ],
)
def test_an_option_is_picked_and_then_confirmed(choice):
    proposal = "Does this look right? meeting starting tomorrow at 10:00 lasting 30 minutes"
    assert ask(create(TOMORROW), choice).reply == proposal
    assert lines(ask(create(TOMORROW), choice)) == []
    assert lines(ask(create(TOMORROW), choice, YES)) == ["meeting 08-24 10:00-10:30"]


def test_an_option_that_was_not_offered_leaves_the_offer_open():
    execution = ask(create(TOMORROW), "AcceptSuggestion(4)")
    assert (execution.reply[:29], execution.options) == ("I'm not sure which suggestion", 3)


@pytest.mark.parametrize("no", ["DoNotConfirm()", "RejectSuggestion()", "DeleteEvent(Event?())"])
def test_a_declined_proposal_cannot_be_accepted_later(no):
    assert ask(SWIM, no).reply == "OK. Request canceled."
    assert lines(ask(SWIM, no, YES)) == []


def test_a_proposal_outlives_a_question_but_not_a_new_request():
    assert len(lines(ask(SWIM, "FindEvents(starts_at(Tomorrow()))", YES))) == 1
    assert lines(ask(SWIM, "DeleteEvent(has_subject(judo))", YES)) == []


def test_without_confirmation_a_yes_adds_nothing_and_a_no_takes_the_change_back():
    assert lines(talk(SWIM, YES)) == ["swim 08-24 22:00-22:30"]
    assert talk(SWIM, YES).reply == talk(SWIM).reply
    assert lines(talk(SWIM, "DoNotConfirm()")) == []
    assert lines(talk(SWIM, "FindEvents(Event?())", "DoNotConfirm()")) == ["swim 08-24 22:00-22:30"]


def test_a_clash_warns_and_never_blocks():
    clash = create("starts_at(NextDOW(FRIDAY))", "starts_at(NumberPM(5))")
    vet = "vet starting on Aug 26, at 17:00 lasting 45 minutes"
    made = "I've put that on your calendar. meeting starting on Aug 26, at 17:00 lasting 30 minutes"
    assert ask(clash, events=WEEK).reply == (
        f"This suggestion conflicts with other events: {vet},  Would you like to continue with, "
        "meeting starting on Friday Aug 26, at 17:00 lasting 30 minutes"
    )
    assert ask(clash, YES, events=WEEK).reply == made
    assert talk(clash, events=WEEK).reply == f"{made} It conflicts with 1 other event: 1. {vet}"
    assert talk(clash, events=[event("vet", "08-26", "17:00", "17:45", status="Free")]).reply == made


def test_any_change_to_an_event_that_clashes_is_warned_of():
    events = [event("vet", "08-26", "17:00", "17:45"), event("judo", "08-26", "17:30", "18:30")]
    reply = ask("UpdateEvent(has_subject(judo), at_location(Porto))", events=events).reply
    assert reply.startswith("This suggestion conflicts with other events: vet starting")


def test_impossible_times_are_a_reply_and_not_an_error():
    execution = talk(create("starts_at(NumberPM(1))", "starts_at(NumberPM(2))"))
    assert (execution.reply[:33], execution.error) == ("I could not find a matching time.", None)


def test_a_delete_needs_a_single_match():
    several = talk("DeleteEvent(has_subject(piano))", events=WEEK)
    assert several.reply.startswith("Please retry by giving more specific constrains as I found 2 Events: piano lesson")
    assert not several.difference
    assert not talk("DeleteEvent(Event?())", events=WEEK).difference
    that = talk("FindEvents(has_subject(vet))", "DeleteEvent(Event?())", events=WEEK)
    assert that.reply == 'The event "vet" which was supposed to take place on Aug 26, at 17:00 has been deleted'


def test_two_requests_in_a_turn_are_confirmed_one_after_the_other():
    both = f"do(Yield(DeleteEvent(has_subject(vet))), {SWIM})"
    assert ask(both, events=WEEK[3:4]).reply.startswith("Really delete this event? vet")
    assert "has been deleted, Does this look right? swim" in ask(both, YES, events=WEEK[3:4]).reply
    assert lines(ask(both, YES, YES, events=WEEK[3:4])) == ["swim 08-24 22:00-22:30"]
    assert len(lines(ask(both, "DoNotConfirm()", YES, events=WEEK[3:4]))) == 2


def test_a_waiting_request_cannot_bring_back_a_deleted_event():
    both = "do(DeleteEvent(has_subject(vet)), UpdateEvent(has_subject(vet), has_duration(toHours(1))))"
    assert lines(ask(both, YES, YES, events=WEEK[3:4])) == []


def test_an_invitation_is_answered_and_forwarded():
    decline = "EventAttendance(event=FindEvents(has_subject(review)), response=ResponseStatusType(Declined), "
    decline += "comment=RespondComment(I am away), sendResponse=RespondShouldSend(false))"
    answered = talk(decline, events=WEEK).difference.changed[0].after
    assert (answered.response, answered.comment, answered.notify) == ("Declined", "I am away", False)
    forwarded = talk(decline, "ForwardEvent(event=refer(Event?()), constraint=Ada)", events=WEEK)
    assert forwarded.difference.changed[0].after.attendees[-1].name == "Ada"
