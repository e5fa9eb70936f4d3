"""Prompts a chat model with examples: `few-shot:generative:owner/model` or `few-shot:openai:MODEL@ADDRESS`."""

import re
from dataclasses import dataclass
from typing import Any, cast

from pydantic import Field

from scoring.dataflow.parsers.examples import EXAMPLES, INSTRUCTIONS, Example
from scoring.errors import InputError
from scoring.systems import ADAPTERS, Setup, check_system, load_system, openai
from scoring.systems.base import ChatModel, EmptyReply, Exchange, Message, Query, Reply

OWN_OPTIONS = ("examples", "history", "instructions")
LONGEST_CONTEXT = 300  # characters of each earlier reply, as a search can list a whole calendar


class Options(openai.Options):
    """Those that aren't its own go to the chat model's adapter, and only if they are given."""

    examples: int = Field(
        len(EXAMPLES), ge=0, le=len(EXAMPLES), description="How many examples to show. The most similar are chosen."
    )
    history: int = Field(1, ge=0, le=100, description="How many of the latest turns the model sees.")
    instructions: str = Field("", max_length=5000, description="Replaces the standard description of the language.")
    max_input_tokens: int = Field(2048, ge=64, le=131_072, description="The longest prompt for a generative model.")


@dataclass(frozen=True)
class FewShotParser:
    model: ChatModel
    options: Options

    def answer(self, query: Query) -> Reply:
        try:
            return Reply(program_in(self.model.complete(self.prompt(query))))
        except EmptyReply:  # the model was reached, so this is a wrong program and no failure
            return Reply("")

    def prompt(self, query: Query) -> list[Message]:
        """The most similar examples come last, since a prompt that is too long loses its first ones."""
        nearest = sorted(EXAMPLES, key=lambda example: -_likeness(example, query.question))[: self.options.examples]
        messages = [Message("system", self.options.instructions or INSTRUCTIONS)]
        for example in reversed(nearest):
            context = (Exchange("", example.last_reply),) if example.last_reply else ()
            messages += [Message("user", _asked(example.utterance, context)), Message("assistant", example.program)]
        return [*messages, Message("user", _asked(query.question, query.latest(self.options.history)))]


def program_in(text: str) -> str:
    """The program without the fence or the remarks around it. A faulty one is never mended."""
    if fenced := re.search(r"```(?:[\w-]*\n)?(.+?)```", text, re.DOTALL):
        text = fenced[1]
    if not (opening := re.search(r"(?<![\w:]):?\w+\?{0,2}\(", text)):
        return text.strip()
    depth = 0
    for token in re.finditer(r'"(?:\\.|[^"\\])*"|[()]', text[opening.start() :]):
        depth += {"(": 1, ")": -1}.get(token[0], 0)
        if depth == 0:
            rest = text[opening.start() + token.end() :]
            if not rest.lstrip().startswith((")", ",")):
                return text[opening.start() : opening.start() + token.end()]
            break
    return text[opening.start() :].strip()


def _asked(utterance: str, history: tuple[Exchange, ...]) -> str:
    earlier = [
        f"({speaker} said: {words[:LONGEST_CONTEXT]})"
        for turn in history
        for speaker, words in (("The user", turn.question), ("The agent", turn.answer))
        if words
    ]
    return "\n".join([*earlier, utterance])


def _likeness(example: Example, utterance: str) -> float:
    ours, theirs = (set(re.findall(r"\w+", text.lower())) for text in (example.utterance, utterance))
    return len(ours & theirs) / len(ours | theirs)


def _model_options(setup: Setup) -> dict[str, Any]:
    return {name: value for name, value in setup.options.items() if name not in OWN_OPTIONS}


def check(setup: Setup) -> None:
    adapter = ADAPTERS.get(setup.target.partition(":")[0])
    if adapter is None or "chats" not in adapter.skills:
        raise InputError(
            "Name a chat model after the colon: few-shot:generative:owner/model or "
            "few-shot:openai:MODEL@https://example.org/v1"
        )
    Options.read(setup.options)
    check_system(setup.target, _model_options(setup), setup.access)


def load(setup: Setup) -> FewShotParser:
    model = load_system(setup.target, _model_options(setup), setup.key, setup.access)
    return FewShotParser(cast(ChatModel, model), Options.read(setup.options))
