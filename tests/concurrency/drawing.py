import sys


def skip_drawing():
    """In this process, plots come out empty. They are most of a small job's time, and have their own tests."""
    from scoring.plots import figures

    real = figures.render_figure
    for name, module in list(sys.modules.items()):
        if name.startswith("scoring.") and getattr(module, "render_figure", None) is real:
            module.render_figure = lambda *_, **__: b"<svg/>"
