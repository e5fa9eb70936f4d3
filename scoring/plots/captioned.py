"""Being removed: import render_figure instead."""

from scoring.plots.figures import render_figure as render_captioned  # noqa: F401
