"""A figure with its small print: the caption, the signature, and a mark if it is simulated."""

import textwrap
from collections.abc import Callable, Iterable

from matplotlib.figure import Figure

from scoring.plots.figures import render_figure
from scoring.plots.layout import MUTED

# Turns a name into text that the file can show.
Drawable = Callable[[str], str]


def render_captioned(
    draw: Callable[[Figure, Drawable], str], file_format: str, names: Iterable[str], signature: str, simulated: bool
) -> bytes:
    """As `render_figure`. `draw` sets the figure's size, fills it and gives its caption."""

    def draw_whole(figure: Figure, spell: Drawable) -> None:
        caption = draw(figure, lambda name: spell("".join(each if each.isprintable() else " " for each in name)))
        _add_small_print(figure, caption, signature, simulated)

    return render_figure(draw_whole, file_format, names, signature, simulated)


def _add_small_print(figure: Figure, caption: str, signature: str, simulated: bool) -> None:
    width, body = figure.get_size_inches()
    lines = textwrap.wrap(caption, int((width - 0.1) / 0.052))
    signed = textwrap.wrap(signature, int((width - 0.1) / 0.036))
    signed_height = 0.085 * len(signed) + 0.06
    foot = signed_height + 0.115 * len(lines) + 0.05
    height = body + foot + 0.25 * simulated
    figure.set_size_inches(width, height)
    figure.set_layout_engine("constrained", rect=(0, foot / height, 1, body / height))
    figure.text(0.06 / width, 0.04 / height, "\n".join(signed), va="bottom", fontsize=4.5, color=MUTED)
    figure.text(0.06 / width, signed_height / height, "\n".join(lines), va="bottom", fontsize=6.5, color=MUTED)
    if simulated:
        figure.text(0.06 / width, 1 - 0.18 / height, "SIMULATED", fontweight="bold", color="#B34700")
