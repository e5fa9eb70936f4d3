"""An adaptive study under many raters at once, with real refits, on both databases."""

import time
from concurrent.futures import ThreadPoolExecutor

import httpx

from tests.concurrency.test_many_raters import create_study, rate, stored

BUDGET, AT_ONCE = 40, 8


def test_the_budget_is_spent_exactly_and_the_worker_stops_the_study(installation):
    create_study(installation, f"goal: order\nbudget: {BUDGET}\n")
    with installation.serving("serve", 0, "--processes", 2) as server, ThreadPoolExecutor(AT_ONCE) as pool:
        link = server.link("rush")
        acknowledged = [task for tasks in pool.map(rate, [link] * AT_ONCE) for task in tasks or ()]
        for _ in range(240):
            if "has closed" in (door := httpx.get(link, timeout=60).text):
                break
            time.sleep(0.5)

    assert "has closed" in door
    assert sorted(row["reason"] for row in stored(installation)) == sorted(acknowledged)
    assert len(acknowledged) == BUDGET
