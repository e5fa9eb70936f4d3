"""An organizer's pages and actions on a study with a million judgments, while raters work on another study.

python -m benchmarks.large_study [--set-up sqlite|postgresql] [--study pairwise|rating]

The judgments are simulated. It fails if a page takes over a second, or a rater waits that long.
"""

import argparse
import asyncio
import re
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

from benchmarks.busy_organizer import Action, Organizer, beside_raters
from benchmarks.growth import enter
from benchmarks.installation import SET_UPS, scratch_installation
from tests.rigs.studies import USUAL_ITEMS, write_pairwise

STUDY = "/studies/1/"
PAGES = (
    *("", "raters/", "raters/?search=0007", "items/", "items/1/", "results/", "results/slices/", "report/"),
    *("preview/", "data/", "settings/", "checks/", "checks/drafts/", "recruit/", "grow/", "judges/", "log/"),
)
OWN_PAGES = {"pairwise": ("metrics/", "plan/"), "rating": ("labels/", "power/")}


def build(name: str, judgments: int) -> str:
    from benchmarks import growth_steps  # its models need Django set up

    return growth_steps.build_large(name, judgments)


class Visitor:
    def __init__(self, kind: str, cell: str) -> None:
        self.kind, self.cell = kind, cell
        self.slowest: dict[str, float] = {}

    async def visit(self, organizer: Organizer, path: str) -> str:
        """Again and again, while it says that a job is at work for it."""
        while True:
            began = time.monotonic()
            reply = await organizer.browser.get(path)
            page = await reply.text()
            self.slowest[path] = max(time.monotonic() - began, self.slowest.get(path, 0))
            if "Refresh" not in reply.headers:
                return page
            await asyncio.sleep(2)

    async def visit_all(self, organizer: Organizer) -> None:
        for path in ("/", *(STUDY + page for page in (*PAGES, *OWN_PAGES[self.kind]))):
            await self.visit(organizer, path)

    async def fit(self, organizer: Organizer) -> None:
        while 'id="job"' in await self.visit(organizer, f"{STUDY}results/"):
            await asyncio.sleep(5)

    async def on_a_rater(self, organizer: Organizer, ending: str, **fields: str) -> None:
        path, name = re.findall(r'href="(\S+/raters/([\w-]+)/)"', await self.visit(organizer, f"{STUDY}raters/"))[0]
        await organizer.post(path + ending, fields | {"confirmation": name})

    def actions(self, organizer: Organizer) -> Iterator[tuple[str, Action]]:
        async def export() -> None:
            async for _ in (await organizer.browser.get(f"{STUDY}votes.csv")).content.iter_any():
                pass

        organizer.study = STUDY
        yield "Fit", partial(self.fit, organizer)
        yield "Every page", partial(self.visit_all, organizer)
        yield "The items behind a cell", partial(self.visit, organizer, f"{STUDY}items/?{self.cell}")
        yield "The datasheet", partial(self.visit, organizer, f"{STUDY}report/datasheet/")
        yield "Export CSV", export
        yield "Exclude a rater", partial(self.on_a_rater, organizer, "", action="exclude")
        yield "Reinstate them", partial(self.on_a_rater, organizer, "", action="reinstate")
        yield "Erase them", partial(self.on_a_rater, organizer, "erase/")
        yield "Change the title", partial(organizer.change, title="Another")
        yield "Change the tasks for each rater", partial(organizer.save_settings, tasks_per_rater="20")
        yield "Every page, during the refit", partial(self.visit_all, organizer)
        yield "Delete", partial(organizer.post, f"{STUDY}delete/", {})
        yield "Wait while it is deleted", partial(asyncio.sleep, 15)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--set-up", choices=SET_UPS, default="sqlite")
    parser.add_argument("--study", choices=OWN_PAGES, default="pairwise")
    parser.add_argument("--judgments", type=int, default=1_000_000)
    options = parser.parse_args()
    with scratch_installation(options.set_up) as site:
        with ProcessPoolExecutor(1, get_context("spawn"), enter, (site.environment,)) as inside:
            visitor = Visitor(options.study, inside.submit(build, options.study, options.judgments).result())
        site.create("live", **write_pairwise(site.folder, 10 * USUAL_ITEMS) | {"checks": []})
        longest = beside_raters(site, visitor.actions)
    for path, seconds in sorted(visitor.slowest.items(), key=lambda each: -each[1]):
        print(f"{path}: at most {seconds:.2f} s")
    sys.exit("A page or a rater took over a second." if max(longest, *visitor.slowest.values()) > 1 else 0)


if __name__ == "__main__":
    main()
