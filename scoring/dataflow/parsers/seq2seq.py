"""A Hugging Face sequence-to-sequence model that was trained to write programs."""

import re
from dataclasses import dataclass

from pydantic import Field, field_validator

from scoring import hub
from scoring.dataflow.parsers.dfee import context_of
from scoring.systems import Setup, generative
from scoring.systems.base import ChatModel, EmptyReply, Message, Query, Reply, SystemFailure
from scoring.systems.local import check_model, failing_plainly
from scoring.systems.options import AdapterOptions

PLACEHOLDER = re.compile(r"\{(utterance|last_user_utterance|last_agent_utterance)\}")


class Options(AdapterOptions):
    first_turn: str = Field(
        "{utterance}", max_length=2000, description="The model's input at the start of a dialogue, as it was trained."
    )
    later_turns: str = Field(
        "{utterance}",
        max_length=2000,
        description="Its input after that. It may also hold {last_user_utterance} and {last_agent_utterance}.",
    )
    max_tokens: int = Field(256, ge=1, le=4096, description="The longest program, in tokens.")
    timeout: float = Field(300, gt=0, le=3600, description="The most seconds that writing a program may take.")

    @field_validator("first_turn", "later_turns")
    @classmethod
    def _holds_the_utterance(cls, template: str) -> str:
        if "{utterance}" not in template:
            raise ValueError("write {utterance} where the user's words go")
        return template


@dataclass(frozen=True)
class Seq2SeqParser:
    model: ChatModel
    options: Options

    def answer(self, query: Query) -> Reply:
        context = context_of(query)
        template = self.options.later_turns if query.history else self.options.first_turn
        prompt = PLACEHOLDER.sub(lambda found: context.get(found[1], ""), template)
        try:
            return Reply(self.model.complete([Message("user", prompt)]))
        except EmptyReply:  # it would write nothing on every retry, so that is its program
            return Reply("")


def check(setup: Setup) -> None:
    check_model(setup, "seq2seq:owner/model")
    Options.read(setup.options)


def load(setup: Setup) -> Seq2SeqParser:
    options = Options.read(setup.options)
    limits = generative.Options(max_tokens=options.max_tokens, timeout=options.timeout)
    with failing_plainly(setup.target):
        writer = hub.resolve("scoring.systems.writing:Writer")(setup.target, limits)
    if not writer.seq2seq:
        raise SystemFailure(f"{setup.target} is not a sequence-to-sequence model. Use few-shot:generative: with it.")
    return Seq2SeqParser(writer, options)
