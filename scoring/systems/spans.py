"""Picks an extractive model's best span over overlapping windows, as transformers has no pipeline for it."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import torch

from scoring import hub
from scoring.qa import CANNOT_ANSWER
from scoring.systems.base import Query, Reply, SystemFailure
from scoring.systems.extractive import Options
from scoring.systems.local import context_length, failing_plainly
from scoring.systems.replies import inside_word, span_reply, storable

LONGEST_WORD = 30


class Window(NamedTuple):
    starts: torch.Tensor  # the logit of each of the passage's tokens as the answer's first
    ends: torch.Tensor
    offsets: torch.Tensor  # where each token starts and ends in the passage
    no_answer: float


class Span(NamedTuple):
    score: float
    start: int
    end: int


class SpanReader:
    def __init__(self, name: str, options: Options) -> None:
        self.name = name
        self.options = options
        if not self._loaded().tokenizer.is_fast:
            raise SystemFailure(f"The model {name} needs a fast tokenizer (tokenizer.json) to locate its answers.")

    def answer(self, query: Query) -> Reply:
        with failing_plainly(self.name), torch.inference_mode():
            return self._choose(list(self._windows(query)), query) if query.passage.strip() else Reply(CANNOT_ANSWER)

    def _loaded(self) -> hub.Loaded:
        return hub.load(self.name, "AutoModelForQuestionAnswering")

    def _choose(self, windows: list[Window], query: Query) -> Reply:
        given = _earlier_answers(query) if self.options.avoid_repeats else []
        longest = self.options.max_answer_tokens
        spans = [_best_span(window, longest, given) for window in windows]
        if query.must_answer and all(span.score == -math.inf for span in spans):
            spans = [_best_span(window, longest, []) for window in windows]
        best = max(spans, default=Span(-math.inf, 0, 0))
        if best.score == -math.inf:
            return Reply(CANNOT_ANSWER)
        if self.options.append_cannotanswer:
            declines = best.start >= len(query.passage)
        else:
            # Windows without the answer are right to say so, so only the least sure one counts.
            declines = min(window.no_answer for window in windows) > best.score + self.options.decline_margin
        if declines and not query.must_answer:
            return Reply(CANNOT_ANSWER)
        return span_reply(query.passage, *_whole_words(query.passage, best.start, best.end))

    def _windows(self, query: Query) -> Iterator[Window]:
        loaded = self._loaded()
        length = min(self.options.window_tokens, context_length(loaded))
        passage = storable(query.passage)
        if self.options.append_cannotanswer and not query.must_answer:
            passage += f" {CANNOT_ANSWER}"
        with loaded.lock:
            encoded = loaded.tokenizer(
                self._question(query, loaded.tokenizer, length // 4),
                passage,
                truncation="only_second",
                max_length=length,
                stride=length // 4,
                return_overflowing_tokens=True,
                return_offsets_mapping=True,
                split_special_tokens=True,  # "[SEP]" in a passage is only text
            )
        names = [name for name in loaded.tokenizer.model_input_names if name in encoded]
        for index, tokens in enumerate(encoded["input_ids"]):
            inside = [place for place, part in enumerate(encoded.sequence_ids(index)) if part == 1]
            if not inside:
                continue
            output = loaded.model(
                **{name: torch.tensor([encoded[name][index]], device=loaded.device) for name in names}
            )
            starts, ends = output.start_logits[0].cpu(), output.end_logits[0].cpu()
            if starts.isnan().any() or ends.isnan().any():
                raise SystemFailure(f"The model {self.name} gave scores that are not numbers.")
            null = tokens.index(loaded.tokenizer.cls_token_id) if loaded.tokenizer.cls_token_id in tokens else 0
            offsets = torch.tensor(encoded["offset_mapping"][index])
            yield Window(starts[inside], ends[inside], offsets[inside], float(starts[null] + ends[null]))

    def _question(self, query: Query, tokenizer: Any, room: int) -> str:
        """The question after its history. What doesn't fit is cut from the oldest end."""
        turns = [
            turn.question if turn.answer == CANNOT_ANSWER else f"{turn.question} {turn.answer.rstrip('.')}."
            for turn in query.latest(self.options.history)
        ]
        text = storable(" ".join([*turns, query.question.strip()]))
        offsets = tokenizer(text, add_special_tokens=False, return_offsets_mapping=True, split_special_tokens=True)[
            "offset_mapping"
        ]
        return text[offsets[-room][0] :] if len(offsets) > room else text


def _earlier_answers(query: Query) -> list[tuple[int, int]]:
    """Where the answers to other questions stand, when they stand in just one place."""
    answers = {turn.answer for turn in query.history if turn.answer and turn.question != query.question}
    starts = {answer: query.passage.find(answer) for answer in answers if query.passage.count(answer) == 1}
    return [(start, start + len(answer)) for answer, start in starts.items()]


def _best_span(window: Window, longest: int, avoided: list[tuple[int, int]]) -> Span:
    first, last = window.offsets[:, 0, None], window.offsets[None, :, 1]
    allowed = torch.ones(len(first), len(first), dtype=torch.bool).triu().tril(longest - 1) & (last > first)
    for start, end in avoided:
        shared = last.clamp(max=end) - first.clamp(min=start)
        allowed &= 2 * shared <= last - first
    scores = (window.starts[:, None] + window.ends[None, :]).masked_fill(~allowed, -math.inf)
    row, column = divmod(int(scores.argmax()), len(first))
    return Span(float(scores[row, column]), int(first[row, 0]), int(last[0, column]))


def _whole_words(passage: str, start: int, end: int) -> tuple[int, int]:
    """A token can be a piece of a word."""
    back = next((step for step in range(LONGEST_WORD) if not inside_word(passage, start - step)), 0)
    on = next((step for step in range(LONGEST_WORD) if not inside_word(passage, end + step)), 0)
    return start - back, end + on
