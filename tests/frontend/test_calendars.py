from datetime import date
from itertools import combinations

from frontend.calendars.graph import draw
from frontend.calendars.weeks import changed_weeks, week_of
from scoring.dataflow.calendars import Calendar
from scoring.dataflow.conversation import Conversation
from scoring.dataflow.parsers.examples import EXAMPLES

EVENTS = [
    {"subject": "eye test", "start": "2022-08-26 10:00", "end": "2022-08-26 11:00"},
    {"subject": "fair", "start": "2022-08-21 00:00", "end": "2022-08-24 00:00"},
]


def test_no_box_covers_another_and_inputs_stand_to_the_right():
    for example in EXAMPLES:
        drawing = draw(Conversation(Calendar.from_json(EVENTS)).run(example.program).graph)
        for a, b in combinations(drawing.boxes, 2):
            assert a.x + a.width < b.x or b.x + b.width < a.x or a.y + a.height < b.y or b.y + b.height < a.y
        for box in drawing.boxes:
            assert box.x + box.width <= drawing.width and 0 <= box.y <= drawing.height - box.height
            assert all(drawing.boxes[edge.node].x > box.x + box.width for edge in box.node.inputs)


def test_a_move_shows_in_both_weeks_and_a_long_event_on_each_of_its_days():
    agent = Conversation(Calendar.from_json(EVENTS), auto_confirm=True)
    run = agent.run("UpdateEvent(has_subject(eye test), starts_at(NextDOW(MONDAY)))")
    assert changed_weeks(run.difference) == [date(2022, 8, 22), date(2022, 8, 29)]
    days = [day for monday in changed_weeks(run.difference) for day in week_of(monday, run.calendar, run.difference)]
    shown = [(day.date.day, event.subject, mark) for day in days for event, mark in day.entries]
    assert shown == [(22, "fair", ""), (23, "fair", ""), (26, "eye test", "moved"), (29, "eye test", "changed")]
