"""The per-item ranks of each system, a panel per criterion."""

from collections import defaultdict
from statistics import fmean

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from scoring.errors import InputError
from scoring.plots import layout
from scoring.plots.layout import INK, Labels, Row
from scoring.ranking.results import Analysis

MOST_DOTS = 300  # for one system; more would hide the box

Ranks = dict[str, dict[str, list[float]]]  # by criterion, then system


def draw_boxplot(figure: Figure, analysis: Analysis, labels: Labels) -> None:
    if not analysis.items:
        raise InputError(
            "The boxplot shows per-item ranks, and this analysis has none. Ask for per-item fits, or for another plot "
            "if no item has enough votes."
        )
    ranks: Ranks = defaultdict(lambda: defaultdict(list))
    for item in analysis.items:
        ranks[item.criterion][item.system].append(item.rank)
    counts = [len(values) for systems in ranks.values() for values in systems.values()]
    sizes = [item.out_of for item in analysis.items]
    dots = max(counts) <= MOST_DOTS

    rows = _rows(analysis, labels, ranks)
    shared = all(panel == rows[0] for panel in rows)
    down, across = layout.grid_shape(len(rows), 3)
    tallest = max(map(len, rows))
    width = layout.label_width(rows) * (1 if shared else across) + (3.4, 2.4, 1.85)[across - 1] * across
    height = down * (0.7 + tallest * layout.row_height(tallest))
    notes = _notes(counts, sizes, dots)
    panels = layout.lay_out(figure, analysis, labels, (down, across), (width, height), notes)

    colours, worst = layout.colours(analysis), max(sizes)
    ticks = MaxNLocator(nbins=7, integer=True, steps=[1, 2, 5, 10]).tick_values(1, worst)
    for index, (axes, result, panel) in enumerate(zip(panels, analysis.criteria, rows, strict=True)):
        for place, row in enumerate(panel):
            if row.system in ranks[result.criterion]:
                _draw_box(axes, place, ranks[result.criterion][row.system], colours[row.system], dots)
        layout.draw_rows(axes, panel)
        axes.tick_params(labelleft=not shared or index % across == 0)
        axes.set_xticks([1, *(tick for tick in ticks if 1 + worst / 20 < tick <= worst)])
        axes.set_xlim(1 - 0.04 * (worst - 1), worst + 0.04 * (worst - 1))
        axes.set_xlabel("Rank on an item (1 is best)")
        axes.grid(axis="x")


def _rows(analysis: Analysis, labels: Labels, ranks: Ranks) -> list[list[Row]]:
    """One order for all panels, by mean rank, unless some systems must be kept in separate groups."""
    if any(result.groups > 1 for result in analysis.criteria):
        return [layout.ranked_rows(result, labels) for result in analysis.criteria]
    pooled: dict[str, list[float]] = defaultdict(list)
    for systems in ranks.values():
        for system, values in systems.items():
            pooled[system] += values
    thin = {system.system for result in analysis.criteria for system in result.systems if system.thin}
    order = sorted(pooled, key=lambda system: (fmean(pooled[system]), system))
    rows = [labels.row(name, name in thin) for name in order]
    return [rows] * len(analysis.criteria)


def _draw_box(axes: Axes, place: int, ranks: list[float], colour: str, dots: bool) -> None:
    line = {"color": INK, "linewidth": 0.6}
    axes.boxplot(
        ranks,
        positions=[place],
        widths=0.62,
        orientation="horizontal",
        manage_ticks=False,
        patch_artist=True,
        showfliers=not dots,
        boxprops={"facecolor": to_rgba(colour, 0.4 if dots else 0.7), "edgecolor": INK, "linewidth": 0.6},
        medianprops={"color": INK, "linewidth": 1.5, "solid_capstyle": "butt", "zorder": 4},
        whiskerprops=line,
        capprops=line,
        flierprops={"markersize": 2, "markerfacecolor": colour, "markeredgewidth": 0},
    )
    if dots:
        # Steps of the golden ratio scatter the dots evenly, and the same way every time.
        offsets = ((np.arange(len(ranks)) * 0.618034 + 0.5) % 1 - 0.5) * 0.48
        size = 14 if len(ranks) <= 3 else 6 if len(ranks) <= 80 else 3
        axes.scatter(ranks, place + offsets, s=size, color=colour, alpha=0.8, linewidths=0, zorder=3)


def _notes(counts: list[int], sizes: list[int], dots: bool) -> list[str]:
    items = f"{min(counts):,}" if min(counts) == max(counts) else f"{min(counts):,} to {max(counts):,}"
    notes = [
        f"Posterior mean ranks on {items} item{'s' if max(counts) > 1 else ''} per system.",
        "Boxes: median and quartiles. Whiskers: up to 1.5 box lengths.",
        "Dots: items." if dots else "Dots: items beyond the whiskers.",
    ]
    if min(sizes) < max(sizes):
        notes.append(f"Items rank {min(sizes)} to {max(sizes)} systems, so ranks are not on one scale.")
    else:
        notes.append(f"Each item ranks {sizes[0]} systems.")
    return notes
