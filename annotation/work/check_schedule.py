"""Where a participant's practice and checks fall among their regular tasks."""

import random
from collections.abc import Mapping

from annotation.models import Task

WIDEST_GAP = 10  # regular tasks; any wider, and people who stop early would meet no check
OPENING_ROLES = (Task.Role.PRACTICE, Task.Role.ONBOARDING)


def check_schedule(roles: Mapping[int, str], regular_tasks: int, seed: int) -> list[tuple[int, int]]:
    """Each check's task id, in order, with the number of regular tasks that come before it.

    Practice and onboarding come first. The other checks are shuffled, and each falls somewhere in a stretch of
    its own, so that raters can't tell each other where they are.
    """
    chance = random.Random(seed)
    opening = [(task, 0) for role in OPENING_ROLES for task in sorted(roles) if roles[task] == role]
    hidden = [task for task in sorted(roles) if roles[task] not in OPENING_ROLES]
    chance.shuffle(hidden)
    stretch = min(WIDEST_GAP, regular_tasks / max(len(hidden), 1))
    return opening + [(task, int((index + chance.random()) * stretch)) for index, task in enumerate(hidden)]
