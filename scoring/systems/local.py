"""What the adapters for Hugging Face models share. This module loads no torch."""

from collections.abc import Iterator
from contextlib import contextmanager

from scoring.errors import InputError
from scoring.hub import Loaded, ModelUnavailable
from scoring.systems import Setup
from scoring.systems.base import SystemFailure


def check_model(setup: Setup, example: str) -> None:
    if not setup.target.strip() or not setup.target.isprintable():
        raise InputError(f"Name the model after the colon, such as {example}")
    setup.access.check_model(setup.target)


def context_length(loaded: Loaded) -> int:
    """In tokens. A tokenizer that was saved without a limit claims an enormous one."""
    config = loaded.model.config.get_text_config()
    positions = getattr(config, "max_position_embeddings", None) or 0
    if positions in (514, 1026, 4098, 8194):  # RoBERTa's family keeps two for padding
        positions -= 2
    return min((limit for limit in (positions, loaded.tokenizer.model_max_length) if 0 < limit < 10**8), default=512)


@contextmanager
def failing_plainly(name: str) -> Iterator[None]:
    try:
        yield
    except SystemFailure:
        raise
    except ModelUnavailable as error:
        raise SystemFailure(str(error)) from error
    except Exception as error:  # torch and the tokenizers raise many kinds, and none is a wrong answer
        reason = (str(error).strip() or type(error).__name__).splitlines()[0][:300]
        raise SystemFailure(f"The model {name} failed: {reason}") from error
