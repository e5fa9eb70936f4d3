"""The baseline, judged by what its programs do. The clock stands at Tuesday 23 August 2022, 8:00."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoring.dataflow import engine, syntax
from scoring.dataflow.calendars import Calendar
from scoring.dataflow.conversation import Conversation
from scoring.dataflow.evaluation import evaluate
from scoring.dataflow.files import read_benchmark
from scoring.dataflow.parsers.rules import parse
from scoring.dataflow.replies import OUT_OF_SCOPE
from scoring.dataflow.report import summarise
from scoring.systems import load_system
from scoring.systems.base import Query

EVENTS = [
    {"subject": "Lunch with Sam", "start": "2022-08-24 12:00", "end": "2022-08-24 13:00"},
    {"subject": "Yoga", "start": "2022-08-24 18:00", "end": "2022-08-24 19:00"},
    {"subject": "Dentist", "start": "2022-08-25 14:00", "end": "2022-08-25 14:45"},
    {"subject": "Review", "start": "2022-08-26 10:00", "end": "2022-08-26 11:00", "attendees": ["Ana"]},
    {"subject": "Yoga", "start": "2022-08-26 18:00", "end": "2022-08-26 19:00"},
]


def chat(*utterances):
    agent, reply = Conversation(Calendar.from_json(EVENTS)), ""
    for utterance in utterances:
        run = agent.run(parse(utterance, reply))
        assert run.error is None, run.program
        reply = run.reply
    return run


def brief(event):
    people = [each.name for each in event.attendees]
    status = [event.status] * (event.status != "Busy")
    parts = [event.subject, f"{event.start:%m-%d %H:%M}-{event.end:%H:%M}", event.location, *people, *status]
    return "; ".join(filter(None, parts))


@pytest.mark.parametrize(
    "said, made",
    [
        ("Book brunch with Ana and Bo tomorrow at 11 at Cafe Rio", "brunch; 08-24 11:00-11:30; Cafe Rio; Ana; Bo"),
        ("movie night on Saturday 7-9pm", "movie night; 08-27 19:00-21:00"),
        ("Could you add dinner with mom tomorrow night at 8, please?", "dinner with mom; 08-24 20:00-20:30"),
        ('put "Q3 at risk (draft)" on Sep 5 from 11 to 1', "Q3 at risk (draft); 09-05 11:00-13:00"),
        ("remind me to buy milk in 2 hours", "buy milk; 08-23 10:00-10:30"),
        ("schedule a 45-minute run at quarter to eight tomorrow morning", "run; 08-24 07:45-08:30"),
        ("Create an event called swim on 3 October at 15:30 for an hour and a half", "swim; 10-03 15:30-17:00"),
        ("add a call on 9/2 at noon for 1 hour and 15 minutes", "call; 09-02 12:00-13:15"),
        ("I have a viva on Wednesday next week between 9 and 12", "viva; 08-31 09:00-12:00"),
        ("add gym right after the dentist for an hour", "gym; 08-25 14:45-15:45"),
        ("add prep 30 minutes before the review", "prep; 08-26 09:30-10:00"),
        ("add 45 minutes to check slides before the review", "check slides; 08-26 09:15-10:00"),
        ("Mark me out of office from 2-4 on Monday", "meeting; 08-29 14:00-16:00; OutOfOffice"),
        ("set up a meeting with Jo Park the day after tomorrow at 9am", "meeting; 08-25 09:00-09:30; Jo Park"),
    ],
)
def test_it_creates(said, made):
    assert list(map(brief, chat(said, "yes").difference.added)) == [made]


@pytest.mark.parametrize(
    "said, changed",
    [
        ("move my dentist appointment from Thursday to Monday", "Dentist; 08-29 14:00-14:45"),
        ("Reschedule the dentist for Friday at 3:15pm", "Dentist; 08-26 15:15-16:00"),
        ("push the dentist back an hour", "Dentist; 08-25 15:00-15:45"),
        ("move the dentist 30 minutes earlier", "Dentist; 08-25 13:30-14:15"),
        ("make the dentist 15 minutes longer", "Dentist; 08-25 14:00-15:00"),
        ("extend the dentist until 4", "Dentist; 08-25 14:00-16:00"),
        ("rename the dentist to Check-up, part 2", "Check-up, part 2; 08-25 14:00-14:45"),
        ("move lunch with Sam to Room 4", "Lunch with Sam; 08-24 12:00-13:00; Room 4"),
        ("the dentist got pushed back to Friday", "Dentist; 08-26 14:00-14:45"),
        ("invite Meg and me to the review", "Review; 08-26 10:00-11:00; Ana; Meg"),
        ("remove Ana from the review", "Review; 08-26 10:00-11:00"),
        ("move the review from 10 to 11", "Review; 08-26 11:00-12:00; Ana"),
    ],
)
def test_it_changes(said, changed):
    assert [brief(after) for _, after in chat(said, "sounds good, thanks").difference.changed] == [changed]


@pytest.mark.parametrize(
    "said",
    [
        ["cancel Friday's yoga", "yes, delete it"],
        ["remove yoga from Friday", "ok"],
        ["cancel yoga", "the second one", "yes"],
        ["cancel yoga", "the one on Friday", "yes"],
        ["what do I have on Friday evening?", "take it off my calendar", "sure"],
    ],
)
def test_it_deletes(said):
    assert list(map(brief, chat(*said).difference.removed)) == ["Yoga; 08-26 18:00-19:00"]


@pytest.mark.parametrize(
    "said, found",
    [
        (["What's on tomorrow?"], {"Lunch", "Yoga"}),
        (["What's on tomorrow?", "what about Friday?"], {"Review", "Yoga"}),
        (["do I have anything on Thursday afternoon?"], {"Dentist"}),
        (["When is my meeting with Ana?"], {"Review"}),
        (["what's next"], {"Lunch"}),
    ],
)
def test_it_finds(said, found):
    reply = chat(*said).reply
    assert {name for name in ("Lunch", "Yoga", "Dentist", "Review") if name in reply} == found


def test_it_picks_revises_and_declines():
    offer = "add a call next week"
    assert brief(chat(offer, "the last one", "yes").difference.added[0]) == "call; 08-29 10:00-10:30"
    revised = chat(offer, "9:30 works", "no, make it an hour", "how about Tuesday", "yes")
    assert brief(revised.difference.added[0]) == "call; 08-30 09:30-10:30"
    assert len(chat("cancel the dentist", "no, keep it", "yes").calendar.events) == len(EVENTS)


@pytest.mark.parametrize(
    "said", ["That looks good to me!", "Okay then, add that appointment.", "yes please add", "Book it", "That works"]
)
def test_a_yes_commits(said):
    assert len(chat("add a swim on Monday at 3", said).difference.added) == 1


@pytest.mark.parametrize(
    "said",
    ["Yes, but make it an hour", "that's not right", "ok, cancel it", "Sure, Ana should come too", "That doesn't work"],
)
def test_half_a_yes_does_not(said):
    assert not chat("add a swim on Monday at 3", said).difference


def test_no_spelling_stops_a_benchmark():
    assert load_system("rules").answer(Query("add gym on Monday th\u0131s week")).text == "FenceScope()"


def test_a_chain_of_relative_times_gives_a_short_program():
    assert len(parse("add x " + "after the y " * 12)) < 300


@pytest.mark.parametrize("said", ["I need a meeting on Monday at 3", "meeting with Jo on Monday at 3"])
def test_a_new_event_is_not_taken_for_a_revision_of_the_last(said):
    assert chat("add a swim tomorrow at 9", "yes", said, "yes").difference.added[0].subject == "meeting"


def test_being_free_is_not_answered_with_a_misleading_yes():
    assert chat("Am I free Friday at 10?").reply.startswith("This is what I could find: Review")


@pytest.mark.parametrize(
    "said", ["", "What's the weather tomorrow?", "what is the capital of France", "make it purple", "add " * 200]
)
def test_it_says_when_it_does_not_understand(said):
    assert chat(said).reply == OUT_OF_SCOPE


PIECES = (
    "add move cancel rename invite what when make it to at from with for on the my next last 3 12:30 pm 31st "
    "Friday May an hour half days after before that and Ana ( ) , \" ' = $x0 | \\ ٣ İ ſ \0"
)


@given(st.lists(st.lists(st.sampled_from(PIECES.split(" ")), max_size=10).map(" ".join) | st.text(), max_size=20))
def test_whatever_is_said_the_program_is_well_formed(utterances):
    for utterance in utterances:
        for last_reply in ("", "Does one of these work?", "Which one do you mean?"):
            assert engine.unknown_calls(syntax.parse(parse(utterance, last_reply))) == []


def test_it_gets_most_real_turns_right(real_data):
    parser = load_system("rules")
    report = summarise([evaluate(each, parser) for each in read_benchmark(real_data / "dataflow" / "oracle.jsonl")])
    assert report.scores["execution_accuracy"] > 60


@pytest.mark.parametrize(
    "said, proposed",
    [
        ("Add Bo to the review and move it to the library", "Review; 08-26 10:00-11:00; library; Ana; Bo"),
        ("Invite Bo to the review and change the location to Room 4", "Review; 08-26 10:00-11:00; Room 4; Ana; Bo"),
        ("Bo should be at the review too, and it will now be in Room 4", "Review; 08-26 10:00-11:00; Room 4; Ana; Bo"),
        ("Push the review back an hour and invite Bo and Cy", "Review; 08-26 11:00-12:00; Ana; Bo; Cy"),
        ("Move my appointment with the dentist to Friday at 3", "Dentist; 08-26 15:00-15:45"),
        ("Add notes for 20 minutes just before the review begins", "notes; 08-26 09:40-10:00"),
        ("Book an hour to read, ending just as the review starts", "read; 08-26 09:00-10:00"),
        ("Add a walk starting when the review ends", "walk; 08-26 11:00-11:30"),
    ],
)
def test_an_event_is_found_whatever_else_the_message_says_and_the_proposal_is_what_a_yes_does(said, proposed):
    proposal, done = chat(said).proposal, chat(said, "yes")
    (event,) = [*proposal.added, *(change.after for change in proposal.changed)]
    assert brief(event) == proposed
    assert proposed in map(brief, done.calendar.events) and not done.proposal
