"""Figures of an analysis, fit for a paper."""

import io
import threading

import matplotlib.style
from matplotlib.figure import Figure

from scoring.errors import InputError
from scoring.plots import fonts
from scoring.plots.boxplot import draw_boxplot
from scoring.plots.heatmap import draw_heatmap
from scoring.plots.intervals import draw_intervals
from scoring.plots.layout import STYLE, Labels, colours
from scoring.ranking.results import Analysis

PLOTS = {"boxplot": draw_boxplot, "intervals": draw_intervals, "heatmap": draw_heatmap}
PLOT_FORMATS = ("svg", "pdf", "png")
DOTS_PER_INCH = 300
MOST_PIXELS = 25e6

# Matplotlib reads its settings from one table per process, and isn't safe in threads.
_drawing = threading.Lock()


def render_plot(analysis: Analysis, name: str, file_format: str) -> bytes:
    """The same analysis gives the same bytes, given the same Matplotlib and fonts."""
    if name not in PLOTS:
        raise InputError(f"There is no plot called {name!r}. Choose from {', '.join(PLOTS)}.")
    if file_format not in PLOT_FORMATS:
        raise InputError(f"Plots can't be saved as {file_format!r}. Choose from {', '.join(PLOT_FORMATS)}.")
    names = [*colours(analysis), *(result.criterion for result in analysis.criteria)]
    output = io.BytesIO()
    with _drawing, matplotlib.style.context(["default", STYLE]), fonts.covering(names):
        figure = Figure(layout="constrained")
        # The viewer of an SVG supplies its own fonts.
        labels = Labels.of(analysis, str if file_format == "svg" else fonts.spell_out_missing)
        PLOTS[name](figure, analysis, labels)
        width, height = figure.get_size_inches()
        figure.savefig(
            output,
            format=file_format,
            dpi=min(DOTS_PER_INCH, (MOST_PIXELS / (width * height)) ** 0.5),
            metadata=_metadata(analysis, file_format),
        )
    return output.getvalue()


def _metadata(analysis: Analysis, file_format: str) -> dict[str, str | None]:
    """The signature goes in; the date stays out."""
    description = f"{'SIMULATED ' if analysis.simulated else ''}{analysis.signature}"
    if file_format == "pdf":
        return {"Subject": description, "CreationDate": None}
    return {"Description": description, "Date": None}
