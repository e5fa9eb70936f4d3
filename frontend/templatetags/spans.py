"""Shows a passage with spans marked in it. The styles are in span.css."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any

from django import template
from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe

register = template.Library()


@register.simple_tag
def highlighted(passage: str, **roles: Any) -> SafeString:
    """`answer=` and `model=` each take a span or a list of them: anything with a `text` and a `start`.

    One without an offset marks nothing. The element's text is exactly the passage, so offsets in it hold.
    """
    marks = [(role, *place) for role, spans in roles.items() for place in _places(spans)]
    edges = sorted({0, len(passage), *(min(edge, len(passage)) for _, *place in marks for edge in place)})
    pieces = []
    for start, end in pairwise(edges):
        # An HTML parser would turn a literal carriage return into a line feed, or drop it.
        text = escape(passage[start:end]).replace("\r", "&#13;")
        names = dict.fromkeys(f"by-{role}" for role, first, last in marks if first <= start < last)
        pieces.append(f'<mark class="{" ".join(names)}">{text}</mark>' if names else text)
    return mark_safe(f'<p class="passage" dir="auto" translate="no">{"".join(pieces)}</p>')


def _places(spans: Any) -> list[tuple[int, int]]:
    several = isinstance(spans, list)
    given = [each for each in (spans if several else [spans]) if each]
    pairs = [(each["start"], each["text"]) if isinstance(each, Mapping) else (each.start, each.text) for each in given]
    return [(start, start + len(text)) for start, text in pairs if start is not None]
