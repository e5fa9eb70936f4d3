"""A conversation with the calendar agent. The same programs at the same times always give the same results."""

from dataclasses import replace
from datetime import datetime
from typing import Literal

import scoring.dataflow.functions  # noqa: F401  (registers them)
from scoring.dataflow import syntax
from scoring.dataflow.calendars import DEFAULT_NOW, Calendar, Change, Difference, Frozen, difference
from scoring.dataflow.display import brief
from scoring.dataflow.engine import Run
from scoring.dataflow.errors import ErrorKind, ProgramError
from scoring.dataflow.nodes import Node
from scoring.dataflow.state import Request, State


class Problem(Frozen):
    """What is wrong with a program, and where. Offsets are code points; lines and columns count from 1."""

    kind: ErrorKind
    message: str
    start: int
    end: int
    line: int
    column: int

    def __str__(self) -> str:
        return f"line {self.line}, column {self.column}: {self.message}"


class Edge(Frozen):
    node: int
    name: str = ""  # of the argument or the variable, if the program gives one


class GraphNode(Frozen):
    id: int  # its place in the graph; the root is 0
    label: str  # the function's name, or the literal's text
    kind: Literal["call", "literal", "earlier"]  # the last is a value kept from the request that is being revised
    # "stopped" and "failed" mark where the turn ended, and "unfinished" the calls that waited for that node.
    state: Literal["done", "stopped", "failed", "unfinished"]
    value: str  # in short; where the turn ended, the reply or the error
    inputs: tuple[Edge, ...]
    start: int  # in the program
    end: int


class Execution(Frozen):
    program: str
    reply: str
    calendar: Calendar
    difference: Difference
    error: Problem | None = None
    graph: tuple[GraphNode, ...] = ()  # empty if the program was refused before it ran
    options: int = 0  # how many proposals now wait for the user's answer
    proposal: Difference = Difference()  # what a yes to this turn would do; the reply names no place and no attendee


class Conversation:
    """With `auto_confirm`, as in benchmarks, the first proposal is committed without asking."""

    def __init__(
        self, calendar: Calendar | None = None, now: datetime = DEFAULT_NOW, auto_confirm: bool = False
    ) -> None:
        calendar = calendar or Calendar()
        numbered = calendar.holding(event.but(id=number) for number, event in enumerate(calendar.events, 1))
        self._state = State(numbered, next_id=len(numbered.events) + 1)
        self.now, self.auto_confirm = now, auto_confirm

    @property
    def calendar(self) -> Calendar:
        return self._state.calendar

    def run(self, program: str, now: datetime | None = None) -> Execution:
        """Execute one turn, after setting the clock to `now` if it is given. A faulty program changes nothing."""
        self.now = now or self.now
        before = self.calendar
        run = Run(replace(self._state), self.now.replace(second=0, microsecond=0, tzinfo=None), self.auto_confirm)
        problem = None
        try:
            reply = run.execute(syntax.parse(program))
            self._state = replace(run.state, unasked=run.unasked)
        except ProgramError as error:
            problem = _located(error, program)
            reply = f"Error at {problem}"
        pending = self._state.pending
        return Execution(
            program=program.encode(errors="replace").decode().replace("\0", "?"),
            reply=reply,
            calendar=self.calendar,
            difference=difference(before, self.calendar),
            error=problem,
            graph=tuple(map(_plain, run.nodes)),
            options=len(pending[0].options) if pending else 0,
            proposal=_proposed(pending[0], self.calendar) if pending and run.asked and not problem else Difference(),
        )


def _proposed(request: Request, calendar: Calendar) -> Difference:
    """Nothing while there are several times to pick from, as the pick is then proposed in its turn."""
    event, *others = request.options
    if others:
        return Difference()
    if request.action == "delete":
        return Difference(removed=(event,))
    before = calendar.get(event.id)
    return Difference(changed=(Change(before, event),)) if before else Difference(added=(event,))


def _located(error: ProgramError, program: str) -> Problem:
    start, end = error.span or (0, len(program))
    line, column = program.count("\n", 0, start) + 1, start - program.rfind("\n", 0, start)
    return Problem(kind=error.kind, message=error.message, start=start, end=end, line=line, column=column)


def _plain(node: Node) -> GraphNode:
    ended = node.failed or node.stopped
    finished = node.value is not None
    return GraphNode(
        id=node.number or 0,
        label=brief(node.label),
        kind="earlier" if node.earlier else "call" if isinstance(node.expression, syntax.Call) else "literal",
        state="failed" if node.failed else "stopped" if ended else "done" if finished else "unfinished",
        value=brief(node.value if finished else ended),
        inputs=tuple(Edge(node=each.number or 0, name=name) for name, each in node.inputs),
        start=node.span[0],
        end=node.span[1],
    )
