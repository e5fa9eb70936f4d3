import os
from pathlib import Path

import pytest
from hypothesis import settings

ROOT = Path(__file__).resolve().parent.parent

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


def unavailable(reason):
    """Skip on a contributor's machine; in CI, a missing requirement is a failure."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


@pytest.fixture(scope="session")
def real_data():
    folder = Path(os.environ.get("JURYROOM_REAL_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        unavailable("The public data sets are absent: set JURYROOM_REAL_DATA to their folder.")
    return folder
