"""Drops what a reasoning model thinks aloud before its reply, since raters must judge only the reply."""

import re

from scoring.systems.base import SystemFailure

OUT_OF_TOKENS = "The model used up its tokens before it finished its reply. Raise the option max_tokens."
_TAGS = ("think", "thinking", "thought", "reasoning", "seed:think", "analysis", "reflection", "scratchpad")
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
    "<output>": "</output>",
    "<|begin_of_solution|>": "<|end_of_solution|>",
    "<|START_RESPONSE|>": "<|END_RESPONSE|>",
}
MARKERS = [*BLOCKS, *BLOCKS.values(), *_AROUND_THE_REPLY, *_AROUND_THE_REPLY.values()]
_CLOSINGS = {opening.lower(): closing.lower() for opening, closing in BLOCKS.items()}
# Code comes first, so that a tag which is quoted in it is passed over.
_CODE_OR_MARKER = re.compile(
    "|".join([r"```.*?```|`[^`\n]*`", *map(re.escape, [*BLOCKS, *BLOCKS.values()])]), re.IGNORECASE | re.DOTALL
)
_WITHOUT_MARKERS = re.compile(r"\Aanalysis.*assistantfinal", re.DOTALL)  # gpt-oss, as some servers pass it on
_OPENING = re.compile("|".join(map(re.escape, BLOCKS)), re.IGNORECASE)
_CLOSING_LINE = re.compile(f"^(?:{'|'.join(map(re.escape, BLOCKS.values()))})$", re.IGNORECASE | re.MULTILINE)


def opens_with_reasoning(text: str) -> bool:
    return bool(_OPENING.match(text.lstrip()) or _end_of_unopened(text))


def _end_of_unopened(text: str) -> int:
    """A model's template may have opened the block. A stray backtick in it must not pass its end off as code."""
    end = _CLOSING_LINE.search(text)
    return end.end() if end and not _OPENING.search(text, 0, end.start()) else 0


def without_reasoning(text: str) -> str:
    reply, start = "", _end_of_unopened(text)
    while found := _CODE_OR_MARKER.search(text, start):
        marker, before, start = found[0].lower(), text[start : found.start()], found.end()
        if marker.startswith("`"):
            reply += before + found[0]
        elif marker not in _CLOSINGS:  # the model's template had opened the block
            reply = ""
        elif end := re.compile(re.escape(_CLOSINGS[marker]), re.IGNORECASE).search(text, start):
            reply, start = reply + before, end.end()
        else:
            raise SystemFailure(OUT_OF_TOKENS)
    whole = _WITHOUT_MARKERS.sub("", (reply + text[start:]).strip())
    return whole if whole == text.strip() else _unwrapped(whole.removesuffix("<|return|>").strip())


def _unwrapped(reply: str) -> str:
    for opening, closing in _AROUND_THE_REPLY.items():
        if reply.startswith(opening):
            return reply.removeprefix(opening).removesuffix(closing).strip()
    return reply
