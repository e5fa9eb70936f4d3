import pytest

from tests.annotation.prolific.support import prolific  # noqa: F401


@pytest.fixture(autouse=True)
def no_refit(monkeypatch):
    """A returned submission asks for one, and it is slow."""
    monkeypatch.setattr("annotation.results.fitting.make_report", lambda running: None)
