import pytest

from tests.rigs.best_of_several import false_wins


@pytest.mark.slow
def test_the_best_of_three_equal_submissions_seldom_wins():
    shares = false_wins(tries=3, seeds=1000)
    assert shares["allowed for"] <= 0.03 < 0.05 < shares["ignored"]
