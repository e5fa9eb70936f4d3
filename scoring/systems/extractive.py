"""A Hugging Face model that points at a span of the passage. It runs in `spans`, which needs torch."""

from pydantic import Field

from scoring import hub
from scoring.systems import Setup
from scoring.systems.base import System
from scoring.systems.local import check_model, failing_plainly
from scoring.systems.options import AdapterOptions


class Options(AdapterOptions):
    resolve_references: bool = Field(
        True, description="In a follow-up in English, put in what words such as “it” or “the album” refer to."
    )
    history: int = Field(
        0, ge=0, le=20, description="How many of the latest turns go before the question, for a model trained that way."
    )
    avoid_repeats: bool = Field(True, description="Pass over spans that earlier questions got as their answers.")
    decline_margin: float | None = Field(
        None,
        description="It declines when no answer outscores the best span by this much. Higher declines less. "
        "Left out, it is 0 for a single question and 4 in a dialogue.",
    )
    append_cannotanswer: bool = Field(
        False, description="End the passage with CANNOTANSWER, as models that were trained on QuAC expect."
    )
    max_answer_tokens: int = Field(50, ge=1, le=512, description="The longest answer.")
    window_tokens: int = Field(
        512, ge=64, le=16384, description="A long passage is read in overlapping windows of at most this length."
    )
    timeout: float = Field(300, gt=0, le=3600, description="The most seconds that reading a passage may take.")


def check(setup: Setup) -> None:
    check_model(setup, "extractive:deepset/roberta-base-squad2")
    Options.read(setup.options)


def load(setup: Setup) -> System:
    with failing_plainly(setup.target):
        return hub.resolve("scoring.systems.spans:SpanReader")(setup.target, Options.read(setup.options))
