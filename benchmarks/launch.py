"""A launch on Prolific: raters arrive, and each answers at a steady pace until the study is full.

python -m benchmarks.launch [--set-up sqlite|postgresql] [--study NAME] [--crowd [RATERS]] [--eager] [--fits]

500 arrive within a minute and answer every 10 seconds. With --crowd, 5,000 arrive within three minutes and get a
task, and then all answer every 30 seconds for two minutes. With --eager, they answer while others still arrive.
--arrival-minutes gives a crowd more or less time to arrive, and a low --work makes a study that they fill.
They come from one address, and an organizer watches the dashboard meanwhile. With --fits, the organizer also keeps
opening the results, so a fit is nearly always running. All traffic stays on loopback.
"""

import argparse
import asyncio
import gc
import math
import os
import random
import sys
import time
from itertools import product
from statistics import quantiles
from typing import NamedTuple

import aiohttp
from yarl import URL

from benchmarks.installation import SET_UPS, Server, scratch_installation
from benchmarks.processor import processor_milliseconds, shared_out
from benchmarks.quotas import wrong_quotas, wrong_slots
from juryroom.web_server import allow_open_files
from tests.rigs.crowd import HTMX, Browser, Tally, hidden_fields, new_session, take_step
from tests.rigs.studies import WRITERS


class Crowd(NamedTuple):
    raters: int
    arrival_seconds: int
    pace_seconds: int
    work: int  # how many times ITEMS
    steady_seconds: int = 0  # if set, they all work for just so long, from when the last has arrived
    eager: bool = False  # a steady crowd then starts work without waiting for the last to arrive
    with_fits: bool = False


def steady_crowd(raters: int, arrival_minutes: int, eager: bool) -> Crowd:
    """With work to spare: were the study to fill, the run would also time everyone's leaving at once."""
    tasks_each = 5 + arrival_minutes * eager  # on average, with the one that they hold at the end
    work = math.ceil(raters * tasks_each / 2000)
    return Crowd(raters, 60 * arrival_minutes, 30, work, steady_seconds=120, eager=eager)


LAUNCH = Crowd(500, 60, 10, 1)
# Enough to keep 500 people at work until after the last has come.
ITEMS = {
    "pairwise": 130,
    "adaptive": 190,
    "rating": 190,
    "arena": 900,
    "rated-chat": 800,
    "span": 760,
    "adversarial": 650,
    "qa-chat": 600,
    "calendar-chat": 240,
}
READING_SECONDS = 2  # on the consent page, and again on the instructions
COMMENTS_SECONDS = 30  # at most
DASHBOARD_SECONDS = 5
LONGEST_SECONDS = 900
TARGET = 0.2
OWN_DELAYS = "this script's own delays"
NOT_RATERS_REQUESTS = ("replies", "first words", "dashboard", "results", OWN_DELAYS)


async def participate(link: URL, number: int, crowd: Crowd, tally: Tally) -> None:
    chance, all_here = random.Random(number), time.monotonic() + crowd.arrival_seconds + 3 * READING_SECONDS
    await asyncio.sleep(chance.uniform(0, crowd.arrival_seconds))
    async with new_session() as session:
        browser = Browser(session, tally)
        identity = {"PROLIFIC_PID": f"{number:024x}", "STUDY_ID": "0" * 24, "SESSION_ID": f"{number:024x}"}
        page = await browser.send("pages", link.with_query(identity))
        for action in ("agree", "start"):
            if f'value="{action}"' in page:
                await asyncio.sleep(READING_SECONDS)
                page = await browser.send("pages", link, hidden_fields(page) | {"action": action})
        waits_for_all = crowd.steady_seconds and not crowd.eager
        due = all_here - chance.uniform(0, crowd.pace_seconds) if waits_for_all else time.monotonic()
        while 'name="task"' in page:
            due += crowd.pace_seconds  # by the clock, so that a slow server gets no less to do
            if crowd.steady_seconds and due > all_here + crowd.steady_seconds:
                return await asyncio.sleep(all_here + crowd.steady_seconds - time.monotonic())
            await asyncio.sleep(due - time.monotonic())
            page = await take_step(browser, link, page, chance)
        if 'name="comments"' in page:
            await asyncio.sleep(chance.uniform(READING_SECONDS, COMMENTS_SECONDS))
            page = await browser.send("pages", link, hidden_fields(page) | {"action": "finish"})
        tally.codes += "submissions/complete?cc=" in page


async def watch(server: Server, crowd: Crowd, tally: Tally) -> None:
    async with new_session() as session:
        browser, sign_in = Browser(session, Tally()), URL(server.url) / "account/sign-in/"
        account = {"username": "organizer", "password": server.password}
        await browser.send("pages", sign_in, hidden_fields(await browser.send("pages", sign_in)) | account)
        browser.tally = tally
        while True:
            await browser.send("dashboard", URL(server.url) / "studies/1/", headers=HTMX, allow_redirects=False)
            if crowd.with_fits:
                await browser.send("results", URL(server.url) / "studies/1/results/", allow_redirects=False)
            await asyncio.sleep(DASHBOARD_SECONDS)


async def note_own_delays(tally: Tally) -> None:
    """Every wait that is measured includes the time that this script took to get round to the reply."""
    while True:
        due = time.monotonic() + 0.1
        await asyncio.sleep(0.1)
        tally.waits[OWN_DELAYS].append(time.monotonic() - due)


async def launch(server: Server, crowd: Crowd) -> Tally:
    tally, link = Tally(), URL(server.links["launch"]).with_query(None)
    organizer = asyncio.gather(watch(server, crowd, tally), note_own_delays(tally))
    raters = (participate(link, number, crowd, tally) for number in range(crowd.raters))
    outcomes = await asyncio.gather(
        *(asyncio.wait_for(each, LONGEST_SECONDS) for each in raters), return_exceptions=True
    )
    organizer.cancel()
    for outcome in outcomes + list(await asyncio.gather(organizer, return_exceptions=True)):
        if isinstance(outcome, Exception):
            status = f" {outcome.status}" if isinstance(outcome, aiohttp.ClientResponseError) else ""
            tally.errors[type(outcome).__name__ + status] += 1
    return tally


def percentiles(waits: list[float]) -> list[float]:
    return quantiles(waits, n=100, method="inclusive")


def measure(set_up: str, study: str, crowd: Crowd) -> dict[str, bool]:
    raters = crowd.raters
    print(f"{study} on {set_up}, {raters} raters, {os.cpu_count()} cores")
    with scratch_installation(set_up) as site:
        settings = WRITERS[study](site.folder, ITEMS[study] * crowd.work)
        site.create("launch", **settings | {"entry": "prolific", "tasks_per_rater": 30})
        with site.serving() as server:
            time.sleep(5)  # the workers are still importing
            before = processor_milliseconds()
            tally = asyncio.run(launch(server, crowd))
            spent = processor_milliseconds() - before
        stored = {token for (token,) in site.rows("SELECT token FROM annotation_assignment WHERE state = 'done'")}
        # A steady crowd is stopped after a few steps, which may be in the middle of the first chat.
        chatting = " OR id IN (SELECT assignment_id FROM annotation_conversation)" if crowd.steady_seconds else ""
        worked = f"state = 'done'{chatting}"
        ((judges,),) = site.rows(f"SELECT COUNT(DISTINCT enrolment_id) FROM annotation_assignment WHERE {worked}")
        wrong = (wrong_slots if crowd.steady_seconds else wrong_quotas)(site, settings)
    requests = [wait for sort, waits in tally.waits.items() if sort not in NOT_RATERS_REQUESTS for wait in waits]
    for sort, waits in {**tally.waits, "all raters' requests": requests}.items():
        median, high, highest = (1000 * percentiles(waits)[index] for index in (49, 94, 98))
        print(
            f"  {sort}: {len(waits):,}; median {median:.0f} ms, 95th percentile {high:.0f} ms, "
            f"99th {highest:.0f} ms, longest {1000 * max(waits):.0f} ms"
        )
    print(f"  Processor time an answer, with all else that happens: {shared_out(spent, len(tally.waits['answers']))}")
    if crowd.steady_seconds:
        print(f"  {tally.codes} ran out of work and left")
    return {
        f"no errors {dict(tally.errors) or ''}": not tally.errors,
        "every acknowledged answer is stored, and no other": stored == tally.finished_tasks,
        f"exact quotas ({wrong} are not)": not wrong,
        f"everyone gets work ({judges} do)": judges == raters,
        **({} if crowd.steady_seconds else {f"everyone leaves with a code ({tally.codes} do)": tally.codes == raters}),
        "answers and pages at a 95th percentile under 200 ms": all(
            percentiles(tally.waits[sort])[94] < TARGET for sort in ("answers", "pages")
        ),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--set-up", choices=SET_UPS, help="Both, by default.")
    parser.add_argument("--study", choices=WRITERS, action="append", help="pairwise, by default.")
    parser.add_argument("--crowd", nargs="?", type=int, const=5000, metavar="RATERS")
    parser.add_argument("--arrival-minutes", type=int, default=3, choices=range(1, 11), metavar="1..10")
    parser.add_argument("--work", type=int, help="The study's size, as a multiple of that for 500 raters.")
    parser.add_argument("--eager", action="store_true")
    parser.add_argument("--fits", action="store_true")
    options = parser.parse_args()
    crowd = steady_crowd(options.crowd, options.arrival_minutes, options.eager) if options.crowd else LAUNCH
    crowd = crowd._replace(work=options.work or crowd.work, with_fits=options.fits)
    allow_open_files(4 * crowd.raters)
    gc.set_threshold(100_000)  # collecting among thousands of sessions would stall this script for up to a second
    missed = False
    for study, set_up in product(options.study or ["pairwise"], [options.set_up] if options.set_up else SET_UPS):
        for target, met in measure(set_up, study, crowd).items():
            print(f"  {'Met' if met else 'MISSED'}: {target}", flush=True)
            missed |= not met
    sys.exit(missed)


if __name__ == "__main__":
    main()
