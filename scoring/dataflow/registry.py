"""The functions that programs can call, by name. Their annotations say what each argument is converted to."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

from scoring.dataflow.arguments import CONVERTERS
from scoring.dataflow.errors import ProgramError
from scoring.dataflow.syntax import Call

Implementation = TypeVar("Implementation", bound=Callable[..., Any])


class Parameter(NamedTuple):
    name: str
    convert: Callable[[Any], Any]
    required: bool


@dataclass(frozen=True)
class Function:
    implementation: Callable[..., Any]
    parameters: tuple[Parameter, ...]
    variadic: bool  # its one parameter takes any number of arguments
    takes_run: bool

    def bind(self, call: Call) -> list[Parameter]:
        """The parameter that each argument fills. Unnamed ones take what the named ones leave, in order."""
        free = {_plain(parameter.name): parameter for parameter in self.parameters}
        named = {}
        for key, argument in call.arguments:
            if key and (self.variadic or _plain(key) not in free):
                problem = "twice" if _plain(key) in named else f"but takes {self._listing()}"
                raise ProgramError("argument", f"{call.name} was given {key[:40]}= {problem}.", argument.span)
            if key:
                named[_plain(key)] = free.pop(_plain(key))
        if self.variadic and call.arguments:
            return [self.parameters[0]] * len(call.arguments)
        unnamed, bound = iter(free.values()), []
        for key, argument in call.arguments:
            if (parameter := named[_plain(key)] if key else next(unnamed, None)) is None:
                problem = f"{call.name} has too many arguments. It takes {self._listing()}."
                raise ProgramError("argument", problem, argument.span)
            bound.append(parameter)
        if missing := [parameter.name for parameter in unnamed if parameter.required]:
            raise ProgramError("argument", f"{call.name} lacks its {missing[0].replace('_', ' ')}.", call.span)
        return bound

    def _listing(self) -> str:
        if self.variadic:
            return "no names"
        return ", ".join(parameter.name for parameter in self.parameters) or "nothing"


FUNCTIONS: dict[str, Function] = {}


def function(*names: str) -> Callable[[Implementation], Implementation]:
    """Register under each name. A first parameter called `run` gets the turn's clock, calendar and memory."""

    def register(implementation: Implementation) -> Implementation:
        declared = dict(inspect.signature(implementation).parameters)
        takes_run = declared.pop("run", None) is not None
        parameters = tuple(
            Parameter(name, CONVERTERS[each.annotation], each.default is each.empty) for name, each in declared.items()
        )
        variadic = any(each.kind is each.VAR_POSITIONAL for each in declared.values())
        for name in names:
            if name in FUNCTIONS:
                raise ValueError(f"{name} is registered twice.")
            FUNCTIONS[name] = Function(implementation, parameters, variadic, takes_run)
        return implementation

    return register


def constant(name: str, value: object) -> None:
    function(name)(lambda: value)


def _plain(name: str) -> str:
    """Programs write periodDuration where Python writes period_duration."""
    return name.replace("_", "").lower()
