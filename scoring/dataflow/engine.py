"""Executes one turn's program as a graph: each call is a node, and a variable is an edge to the node it names."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from difflib import get_close_matches
from typing import Any

from scoring.dataflow import replies
from scoring.dataflow.answers import answer
from scoring.dataflow.arguments import Several
from scoring.dataflow.calendars import Event
from scoring.dataflow.display import brief
from scoring.dataflow.errors import ProgramError, Stop
from scoring.dataflow.nodes import Node
from scoring.dataflow.registry import FUNCTIONS, Function, Parameter
from scoring.dataflow.state import REMEMBERED, Request, Search, State, Trace, Unasked
from scoring.dataflow.syntax import Call, Expression, Literal, Variable, calls
from scoring.dataflow.values import Outcome, Query, size

MAX_STEPS = 500_000  # a step is about one constraint tried on one event or one day
MAX_PARTS = 200  # in one constraint; variables could otherwise double it at every line
MAX_RERUNS = 3  # inside one another
SPECIAL_FORMS = ("do", "Let")  # they decide when their arguments run, so they are not functions


def unknown_calls(program: Call) -> list[Call]:
    return [call for call in calls(program) if call.name not in FUNCTIONS and call.name not in SPECIAL_FORMS]


@dataclass
class Run:
    """One turn. Functions reach the clock, the calendar and the memory through it."""

    state: State
    now: datetime
    auto_confirm: bool
    nodes: list[Node] = field(default_factory=list)
    asked: bool = False  # the turn has put a question to the user
    unasked: Unasked | None = None
    revisable: Request | Search | None = None  # the latest request before the running statement
    redoing: bool = False  # the running statement is an earlier one, revised

    def __post_init__(self) -> None:
        self.today = self.now.date()
        self._steps = 0
        self._variables: dict[str, Node] = {}
        self._said: list[Outcome] = []
        self._mentions: list[Any] = []
        self._trace: Trace
        self._known: Mapping[Expression, Any] = {}
        self._calling: list[Node] = []

    def execute(self, program: Call) -> str:
        """The reply. Raises ProgramError, after which the state must be thrown away."""
        _check(program)
        try:
            self._statement(program, last=True)
        except Stop as stop:
            return str(stop)
        # As in DFEE, a question or a failed search crowds out whatever else the turn had to say.
        said = [each for each in self._said if each.asks] or self._said
        if said[-1].reply == replies.NOT_FOUND:
            return replies.NOT_FOUND
        return replies.joined(dict.fromkeys(each.reply for each in said if each.reply))

    def spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps > MAX_STEPS:
            raise ProgramError("limit", f"The program takes more than {MAX_STEPS:,} steps, the limit.")

    def note_search(self, query: Query) -> None:
        """Make the search that is being called the request that a later turn can revise."""
        caller = self._calling[-1]
        if isinstance(caller.expression, Call) and caller.expression.arguments and not self._revises():
            arguments = caller.expression.arguments
            bound = FUNCTIONS[caller.label].bind(caller.expression)
            argument = next(each for (_, each), to in zip(arguments, bound, strict=True) if to.name == "constraint")
            self.state.latest = Search(self._trace, argument, query)

    def rerun(self, trace: Trace, part: Expression, value: object) -> Outcome:
        """Run an earlier statement again with one part replaced. Only what depends on that part is recomputed."""
        if len(self._calling) > MAX_RERUNS:
            raise ProgramError("limit", f"Revisions are nested more than {MAX_RERUNS} deep, the limit.")
        start, end = part.span
        known = {each: old for each, old in trace.values.items() if not each.span[0] <= start < end <= each.span[1]}
        outer = self._trace, self._known, self._variables
        self._trace = Trace(trace.statement, known | {part: value}, trace.variables)
        self._known = dict(self._trace.values)
        self._variables = {name: Node(part, f"${name}", old, earlier=True) for name, old in trace.variables.items()}
        caller, first = self._calling[-1], len(self.nodes)
        try:
            node = self._evaluate(trace.statement, caller, "again")
            return node.value if isinstance(node.value, Outcome) else Outcome(answer(node, self.today))
        except ProgramError as error:
            error.span = caller.span  # the earlier program is not the one on show
            raise
        finally:
            self._keep_trace()
            self._trace, self._known, self._variables = outer
            for node in self.nodes[first:]:
                node.span = caller.span

    def _statement(self, expression: Expression, last: bool, parent: Node | None = None) -> Node:
        if isinstance(expression, Call) and expression.name == "do":
            node = self._add(Node(expression, "do"), parent, "")
            for number, (_, step) in enumerate(expression.arguments, 1):
                value = self._statement(step, last and number == len(expression.arguments), node).value
            node.value = value
            return node
        values = {name: node.value for name, node in self._variables.items()}
        self._trace = Trace(expression, {}, values)
        self.revisable, self.redoing = self.state.latest, False
        try:
            node = self._evaluate(expression, parent, "")
            if isinstance(node.value, Outcome):
                self._said.append(node.value)
            elif last or node.label == "Yield":
                self._said.append(Outcome(answer(node, self.today, nested=parent is not None)))
                self.spend(len(self._said[-1].reply) // 2)  # so that the reply's size is limited too
            return node
        finally:
            # Only now, so that `refer` never finds a part of the request that it stands in.
            self.state.mentions = (*self.state.mentions, *self._mentions)[-REMEMBERED:]
            self._mentions = []
            self._keep_trace()

    def _keep_trace(self) -> None:
        if not self._revises():
            self.state.traces = (*self.state.traces[-9:], self._trace)

    def _revises(self) -> bool:
        """A revision is not itself revised: the request that it changes is."""
        return any(call.name in ("revise", "ModifyEventRequest") for call in calls(self._trace.statement))

    def _evaluate(self, expression: Expression, parent: Node | None, key: str) -> Node:
        self.spend(1)
        if expression in self._known:
            return self._add(Node(expression, "earlier", self._known[expression], earlier=True), parent, key)
        if isinstance(expression, Literal):
            node = self._add(Node(expression, expression.text, expression.text), parent, key)
        elif isinstance(expression, Variable):
            node = self._add(self._variables[expression.name], parent, key)
        else:
            node = self._add(Node(expression, expression.name), parent, key)
            node.value = (
                self._special(node, expression) if node.label in SPECIAL_FORMS else self._call(node, expression)
            )
            self._mentions.append(node.value)
        self._trace.values[expression] = node.value
        return node

    def _add(self, node: Node, parent: Node | None, key: str) -> Node:
        if node.number is None:
            node.number = len(self.nodes)
            self.nodes.append(node)
        if parent:
            parent.inputs.append((key, node))
        return node

    def _special(self, node: Node, call: Call) -> Any:
        if call.name == "do":
            return [self._evaluate(step, node, "") for _, step in call.arguments][-1].value
        name = _variable_name(call)
        self._variables[name] = self._evaluate(call.arguments[1][1], node, name)
        return self._variables[name].value

    def _call(self, node: Node, call: Call) -> Any:
        function = FUNCTIONS[call.name]
        parameters = function.bind(call)
        inputs = [self._evaluate(argument, node, key) for key, argument in call.arguments]
        self._calling.append(node)
        try:
            return self._apply(function, call, parameters, inputs)
        except Several as several:
            node.stopped = self._ambiguity(several.args[0], node)
            raise Stop(node.stopped) from None
        except Stop as stop:
            node.stopped = str(stop)
            raise
        except (ProgramError, ValueError, OverflowError) as cause:
            error = cause if isinstance(cause, ProgramError) else _impossible(call, cause)
            error.span, node.failed = error.span or call.span, error.message
            raise error from None
        finally:
            self._calling.pop()

    def _apply(self, function: Function, call: Call, parameters: list[Parameter], inputs: list[Node]) -> Any:
        values = []
        for parameter, given, (_, argument) in zip(parameters, inputs, call.arguments, strict=True):
            self.spend(len(given.value) if isinstance(given.value, tuple) else 0)
            try:
                values.append(parameter.convert(given.value))
            except ProgramError as error:
                raise ProgramError(error.kind, f"{call.name}: {error.message}", argument.span) from None
        context = [self] * function.takes_run
        if function.variadic:
            value = function.implementation(*context, *values)
        else:
            named = {parameter.name: each for parameter, each in zip(parameters, values, strict=True)}
            value = function.implementation(*context, **named)
        return within_limits(value)

    def _ambiguity(self, values: tuple[Any, ...], node: Node) -> str:
        """Name the events that several values came from."""
        found = values if isinstance(values[0], Event) else node.events_below()
        if not found:
            return f"More than one matches: {brief(values)}. Which one do you mean?"
        self.state.results = found
        return replies.ambiguous(found, self.today)


def within_limits(value: Any) -> Any:
    if size(value) > MAX_PARTS:
        raise ProgramError("limit", f"A constraint has more than {MAX_PARTS} parts, the limit.")
    return value


def _impossible(call: Call, cause: Exception) -> ProgramError:
    reason = "the result is out of range" if isinstance(cause, OverflowError) else str(cause)[:100]
    return ProgramError("argument", f"{call.name} has no value for these arguments: {reason}.")


def _check(program: Call) -> None:
    """Refuse what is wrong whatever the calendar holds, before a failed search can hide it."""
    for call in unknown_calls(program):
        close = get_close_matches(call.name[:60], [*FUNCTIONS, *SPECIAL_FORMS], 1, 0.75)
        hint = f" Did you mean {close[0]}?" if close else ""
        raise ProgramError("unknown", f"There is no function called {call.name[:60]}.{hint}", call.span)
    _check_arguments(program, set())


def _check_arguments(expression: Expression, defined: set[str]) -> None:
    if isinstance(expression, Variable) and expression.name not in defined:
        name = expression.name[:60]
        raise ProgramError("unknown", f"${name} has no value. Give it one first: Let({name}, …).", expression.span)
    if not isinstance(expression, Call):
        return
    if expression.name not in SPECIAL_FORMS:
        FUNCTIONS[expression.name].bind(expression)
    elif not expression.arguments:
        raise ProgramError("argument", f"{expression.name} lacks its arguments.", expression.span)
    for _, argument in expression.arguments:
        _check_arguments(argument, defined)
    if expression.name == "Let":
        defined.add(_variable_name(expression))


def _variable_name(call: Call) -> str:
    name = call.arguments[0][1]
    if len(call.arguments) != 2 or not isinstance(name, Literal) or not name.text.isidentifier():
        raise ProgramError("argument", "Let takes a name and a value, as in Let(x0, Tomorrow()).", call.span)
    return name.text
