"""Fonts for names in any script."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache

import matplotlib
from matplotlib import font_manager

BUNDLED = "DejaVu Sans"


@contextmanager
def covering(texts: Iterable[str]) -> Iterator[None]:
    """Draw in Matplotlib's own font, then in installed ones for the characters that it lacks."""
    families = [BUNDLED]
    missing = {ord(character) for text in texts for character in text if character.isprintable()}
    missing -= _characters(BUNDLED)
    for family in _installed() if missing else ():
        if missing & _characters(family):
            families.append(family)
            missing -= _characters(family)
        if not missing:
            break
    with matplotlib.rc_context({"font.family": [*families, "sans-serif"]}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield


def spell_out_missing(text: str) -> str:
    """Give the code of a character that no font has: as empty boxes, two names would look the same."""
    fonts = [_characters(family) for family in matplotlib.rcParams["font.family"][:-1]]
    return "".join(c if any(ord(c) in font for font in fonts) else f"[{ord(c):X}]" for c in text)


def _installed() -> list[str]:
    regular = {
        font.name
        for font in font_manager.fontManager.ttflist
        if font.style == "normal" and font.weight == 400
        # The first draws placeholders for everything; the second holds bitmaps.
        if not any(word in font.name for word in ("Last Resort", "Color Emoji"))
    }
    return sorted(regular, key=lambda name: ("Sans" not in name, name))


@cache
def _characters(family: str) -> frozenset[int]:
    try:
        path = font_manager.findfont(font_manager.FontProperties(family=[family]))
        return frozenset(font_manager.get_font(path).get_charmap())
    except (OSError, RuntimeError):  # a broken font is no reason to go without a plot
        return frozenset()
