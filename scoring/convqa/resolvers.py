"""Chooses a resolver: `rules`, `chat` with a system that writes, or `python:NAME` for an installed class."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from scoring.access import EVERYTHING, Access
from scoring.convqa.chat import ChatResolver
from scoring.convqa.coreference import FUNCTION_WORDS, Discourse, Referent, Resolver, content_words
from scoring.convqa.rules import Rules
from scoring.errors import InputError
from scoring.systems import plugins
from scoring.systems.base import ChatModel, System, SystemFailure

GROUP = "juryroom.resolvers"
RULES, CHAT, PYTHON = "rules", "chat", "python:"


def installed(access: Access) -> list[str]:
    return [PYTHON + name for name in plugins.names(GROUP)] if access.python_code else []


def check_resolver(spec: str, access: Access = EVERYTHING) -> None:
    """Loads nothing, so a web process may call it."""
    if spec.startswith(PYTHON):
        plugins.find(GROUP, spec.removeprefix(PYTHON), access)
    elif spec != RULES:
        raise InputError(f"There is no resolver called {spec[:60]!r}. Choose rules, a chat model or python:NAME.")


def load_resolver(spec: str, access: Access = EVERYTHING) -> Resolver:
    check_resolver(spec, access)
    if spec == RULES:
        return Rules()
    name = spec.removeprefix(PYTHON)
    entry = plugins.find(GROUP, name, access)
    return ClusterResolver(spec, plugins.guarded(name, "", lambda: entry.load()().clusters))


def chat_resolver(system: System, spec: str) -> Resolver:
    if not isinstance(system, ChatModel):
        raise InputError(f"{spec} doesn't write text, so it can't resolve references. Choose a chat model.")
    return ChatResolver(system, f"{CHAT}:{spec}")


@dataclass(frozen=True)
class ClusterResolver:
    """Wraps what coreference models give: for a text, lists of the (start, end) of mentions of the same thing."""

    name: str
    clusters: Callable[[str], Any]

    def resolve(self, discourse: Discourse) -> Iterator[Referent]:
        before = discourse.before_question()
        text = before + discourse.question
        for cluster in self._clusters(text):
            inside = [(start, end) for start, end in cluster if start >= len(before)]
            earlier = [text[start:end] for start, end in cluster if end <= len(before)]
            antecedent = next((each for each in earlier if content_words(each) - FUNCTION_WORDS), None)
            if inside and antecedent:
                yield Referent(inside[0][0] - len(before), inside[0][1] - len(before), antecedent.removesuffix("'s"))

    def _clusters(self, text: str) -> Sequence[Sequence[tuple[int, int]]]:
        found = plugins.guarded(
            self.name,
            "",
            lambda: [sorted((int(start), int(end)) for start, end in cluster) for cluster in self.clusters(text)],
        )
        if not all(0 <= start < end <= len(text) for cluster in found for start, end in cluster):
            raise SystemFailure(f"The class {self.name} gave a mention outside the text. Count in characters.")
        return found
