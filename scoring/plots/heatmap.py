"""How often each system beat each other, a panel per criterion."""

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import QuadMesh
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from scoring.plots import layout
from scoring.plots.layout import INK, MUTED, Labels, Row
from scoring.ranking.results import Analysis, CriterionResult

MOST_NUMBERED = 24  # systems; with more, cells are too small for a number
LEVEL = 0.05


def draw_heatmap(figure: Figure, analysis: Analysis, labels: Labels) -> None:
    rows = [layout.ranked_rows(result, labels) for result in analysis.criteria]
    most = max(map(len, rows))
    numbered = most <= MOST_NUMBERED
    side = most * (min(0.5, max(0.3, 1.3 / most)) if numbered else 0.14)
    margin = layout.label_width(rows)
    down, across = layout.grid_shape(len(rows), 3 if most <= 10 else 2)
    size = (across * (side + margin + 0.1) + 0.8, down * (side + margin * (0.72 if numbered else 1) + 0.4))
    notes = [
        "How often the row beat the column; a tie is half a win.",
        f"{'*' if numbered else 'Dot:'} p < {LEVEL} after Holm's correction. Hatched: not compared.",
    ]
    panels = layout.lay_out(figure, analysis, labels, (down, across), size, notes)
    for axes, result, panel in zip(panels, analysis.criteria, rows, strict=True):
        cells = _draw_panel(axes, result, panel, numbered)
    scale = figure.colorbar(
        cells,
        ax=panels,
        format=PercentFormatter(1, decimals=0),
        ticks=[0, 0.25, 0.5, 0.75, 1],
        shrink=min(1, 2.5 / (side * down)),
        aspect=14,
        pad=0.02,
        label="Win rate",
    )
    scale.outline.set_linewidth(0)


def _draw_panel(axes: Axes, result: CriterionResult, rows: list[Row], numbered: bool) -> QuadMesh:
    place = {row.system: index for index, row in enumerate(rows)}
    rates = np.full((len(rows), len(rows)), np.nan)
    for cell in result.wins:
        rates[place[cell.system], place[cell.opponent]] = cell.rate
    edges = np.arange(len(rows) + 1) - 0.5
    axes.patch.set(hatch="//////", edgecolor="#d0d0d0", hatch_linewidth=0.5)
    cells = axes.pcolormesh(
        edges, edges, rates, cmap=colormaps["RdBu"], vmin=0, vmax=1, edgecolors="white", linewidth=0.3
    )

    def ink(rate: float) -> str:
        return "white" if abs(rate - 0.5) > 0.32 else INK

    if numbered:
        for cell in result.wins:
            text = f"{100 * cell.rate:.0f}{'*' if cell.p_holm < LEVEL else ''}"
            position = (place[cell.opponent], place[cell.system])
            axes.text(*position, text, ha="center", va="center", fontsize=7, color=ink(cell.rate), in_layout=False)
    elif clear := [cell for cell in result.wins if cell.p_holm < LEVEL]:
        across, down = [place[cell.opponent] for cell in clear], [place[cell.system] for cell in clear]
        axes.scatter(across, down, 4, [ink(cell.rate) for cell in clear], linewidths=0)

    layout.draw_rows(axes, rows)
    axes.set_xticks(
        range(len(rows)),
        [row.label if row.system else "" for row in rows],
        rotation=45 if numbered else 90,
        rotation_mode="anchor",
        ha="right",
        va="center",
    )
    for index, row in enumerate(rows):
        if row.system is None:
            axes.axvline(index, color=MUTED, linewidth=0.6)
    axes.set(xlim=(edges[0], edges[-1]), ylim=(edges[-1], edges[0]), aspect="equal")
    axes.tick_params(length=0, pad=4, labelsize=8 if numbered else 7)
    axes.spines["bottom"].set_visible(False)
    return cells
