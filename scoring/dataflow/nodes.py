"""A node of the graph that a turn executes."""

from dataclasses import dataclass, field
from typing import Any

from scoring.dataflow.calendars import Event
from scoring.dataflow.syntax import Expression


@dataclass(eq=False)
class Node:
    expression: Expression
    label: str
    value: Any = None  # None until it has been computed
    inputs: list[tuple[str, "Node"]] = field(default_factory=list)
    number: int | None = None
    earlier: bool = False  # its value was kept from the request that is being revised
    stopped: str = ""  # the reply, if the request ended here
    failed: str = ""  # the error, if the program failed here

    def __post_init__(self) -> None:
        self.span = self.expression.span

    @property
    def first_input(self) -> "Node":
        return self.inputs[0][1]

    def events_below(self) -> tuple[Event, ...]:
        """The nearest list of several events that this node was computed from."""
        queue, seen = [self], {self}
        for node in queue:
            if isinstance(node.value, tuple) and len(node.value) > 1 and isinstance(node.value[0], Event):
                return node.value
            fresh = [each for _, each in node.inputs if each not in seen]
            seen.update(fresh)
            queue += fresh
        return ()
