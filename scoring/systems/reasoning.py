"""Drops what a reasoning model thinks aloud before its reply, since raters must judge only the reply."""

from scoring.systems.base import SystemFailure

OUT_OF_TOKENS = "The model used up its tokens before it finished its reply. Raise the option max_tokens."
_TAGS = ("think", "thinking", "thought", "reasoning", "seed:think")
# What opens a block of reasoning, and what closes it.
BLOCKS = {
    **{f"<{tag}>": f"</{tag}>" for tag in _TAGS},
    "[THINK]": "[/THINK]",
    "◁think▷": "◁/think▷",
    "<|begin_of_thought|>": "<|end_of_thought|>",
    "<|START_THINKING|>": "<|END_THINKING|>",
    "<|channel>thought": "<channel|>",
    "<|channel|>analysis": "<|channel|>final<|message|>",
}
# And what some models then put around the reply.
_AROUND_THE_REPLY = {
    "<answer>": "</answer>",
    "<|begin_of_solution|>": "<|end_of_solution|>",
    "<|START_RESPONSE|>": "<|END_RESPONSE|>",
}
MARKERS = [*BLOCKS, *BLOCKS.values(), *_AROUND_THE_REPLY, *_AROUND_THE_REPLY.values()]


def without_reasoning(text: str) -> str:
    """A reply that merely quotes a pair of such tags stays whole."""
    text = text.strip()
    for opening, closing in BLOCKS.items():
        thoughts, closed, reply = text.rpartition(closing)
        # Some templates open the block themselves, so that the reply has only its end.
        if closed and (text.startswith(opening) or opening not in thoughts):
            return _unwrapped(reply.strip())
        if text.startswith(opening):
            raise SystemFailure(OUT_OF_TOKENS)
    return text


def _unwrapped(reply: str) -> str:
    for opening, closing in _AROUND_THE_REPLY.items():
        if reply.startswith(opening):
            return reply.removeprefix(opening).removesuffix(closing).strip()
    return reply
