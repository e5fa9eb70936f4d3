"""The longest that raters wait while an organizer imports, changes, copies and deletes a large study.

The raters answer without a break but for a short pause, on `juryroom serve`. All traffic stays on loopback.
"""

import argparse
import asyncio
import json
import random
import re
import sys
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress
from functools import partial
from types import SimpleNamespace

import aiohttp

from benchmarks.installation import SET_UPS, Installation, Server, scratch_installation
from tests.forms import form_with
from tests.rigs.studies import USUAL_ITEMS, write_pairwise

RATERS = 60
PAUSE_SECONDS = 2
LONGEST_RUN_SECONDS = 1800
WORDS = "add the two numbers and then check your work against what the question asks of you".split()  # noqa: SIM905


def large_files(items: int, systems: int) -> dict[str, bytes]:
    chance = random.Random(0)

    def text(words: int) -> str:
        return " ".join(chance.choices(WORDS, k=words))

    turns = ([{"speaker": who, "text": text(50)} for who in ("teacher", "student") * 2] for _ in range(items))
    files = {"truth.jsonl": [{"id": f"item{n}", "utterances": each} for n, each in enumerate(turns)]}
    for system in range(systems):
        files[f"system{system}.jsonl"] = [{"id": f"item{n}", "text": text(40)} for n in range(items)]
    return {name: "".join(json.dumps(row) + "\n" for row in rows).encode() for name, rows in files.items()}


def _field(page: str, name: str) -> str:
    found = re.search(rf'name="{name}" value="([^"]+)"', page)
    return found[1] if found else ""


async def rate(link: str, waits: list[float]) -> None:
    """One rater after another, until cancelled."""

    async def timed(request: Awaitable[aiohttp.ClientResponse]) -> str:
        started = time.monotonic()
        page = await (await request).text()
        waits.append(time.monotonic() - started)
        await asyncio.sleep(random.uniform(0, 2 * PAUSE_SECONDS))
        return page

    await asyncio.sleep(random.uniform(0, 2 * PAUSE_SECONDS))
    while True:
        async with aiohttp.ClientSession(cookie_jar=aiohttp.CookieJar(unsafe=True), raise_for_status=True) as browser:
            form = {"csrfmiddlewaretoken": _field(await timed(browser.get(link)), "csrfmiddlewaretoken")}
            for action in ("agree", "start"):
                page = await timed(browser.post(link, data=form | {"action": action}))
            while task := _field(page, "task"):
                answer = {f"question-{number}": random.choice(["left", "right"]) for number in (1, 2, 3)}
                answer |= form | {"action": "answer", "task": task}
                page = await timed(browser.post(link, data=answer, headers={"HX-Request": "true"}))


class Organizer:
    """Works in the pages, or with a token, and waits until each action is over."""

    def __init__(self, browser: aiohttp.ClientSession) -> None:
        self.browser, self.study, self.csrf = browser, "", ""
        self.files: dict[str, bytes] = {}
        self.token: dict[str, str] = {}

    async def sign_in(self, password: str) -> None:
        self.csrf = _field(await (await self.browser.get("/account/sign-in/")).text(), "csrfmiddlewaretoken")
        home = await self.post("/account/sign-in/", {"username": "organizer", "password": password})
        self.csrf = _field(home, "csrfmiddlewaretoken")
        self.new_study = re.findall(r'href="([^"]+)">New study', home)[0]
        secret = re.findall(r"jury_\w{30,}", await self.post("/account/tokens/", {"days": "7"}))[0]
        self.token = {"Authorization": f"Bearer {secret}"}

    async def post(self, path: str, fields: dict[str, str], files: dict[str, list[str]] | None = None) -> str:
        form = aiohttp.FormData({"csrfmiddlewaretoken": self.csrf, **fields})
        for field, names in (files or {}).items():
            for name in names:
                form.add_field(field, self.files[name], filename=name)
        reply = await self.browser.post(path, data=form)
        while "Refresh" in reply.headers:
            reply.release()
            await asyncio.sleep(2)
            reply = await self.browser.get(reply.url.relative())
        self.study = "".join(re.findall(r"^/studies/\d+/", reply.url.path)) or self.study
        return await reply.text()

    async def upload(self) -> None:
        data, *systems = self.files
        await self.post(self.new_study, {"slug": "large"}, {"data_file": [data], "system_files": systems})

    async def save_settings(self, **settings: str) -> None:
        path = f"{self.study}settings/"
        form = form_with("title", SimpleNamespace(text=await (await self.browser.get(path)).text()))
        fields = [(name, value) for name, values in form.items() if name not in settings for value in values]
        reply = await self.browser.post(path, data=[*fields, *settings.items()])
        if "The settings are saved" not in await reply.text():
            raise RuntimeError("The settings were refused.")

    async def change(self, **settings: object) -> None:
        await (await self.browser.patch(f"/api/v1{self.study}", json=settings, headers=self.token)).read()


Action = Callable[[], Awaitable[object]]
Actions = Callable[[Organizer], Iterator[tuple[str, Action]]]


def on_a_draft(files: dict[str, bytes], organizer: Organizer) -> Iterator[tuple[str, Action]]:
    organizer.files = files
    check = {"role": "gold", "dialogue": [{"text": "Is 9 prime?"}], "better": "No.", "worse": "Yes."}
    yield "Nothing", lambda: asyncio.sleep(15)
    yield "Import, in the browser", organizer.upload
    yield "Change the title", lambda: organizer.change(title="Another")
    yield "Add a check", lambda: organizer.change(checks=[check])
    yield "Change the raters for each task, by the API", lambda: organizer.change(ratings_per_task=2)
    yield "Launch", lambda: organizer.post(f"{organizer.study}state/launch/", {})
    yield "Price an addition", lambda: organizer.post(f"{organizer.study}grow/", {"ratings_per_task": "3"})
    yield "Clone, in the browser", lambda: organizer.post(f"{organizer.study}clone/", {"slug": "copy"})
    yield "Delete", lambda: organizer.post(f"{organizer.study}delete/", {})
    yield "Wait while it is deleted", lambda: asyncio.sleep(60)


async def measure(server: Server, actions: Actions) -> float:
    waits: list[float] = []
    options = {"cookie_jar": aiohttp.CookieJar(unsafe=True), "timeout": aiohttp.ClientTimeout(LONGEST_RUN_SECONDS)}
    async with aiohttp.ClientSession(server.url, raise_for_status=True, **options) as browser:  # type: ignore[arg-type]
        organizer = Organizer(browser)
        await organizer.sign_in(server.password)
        crowd = asyncio.gather(*(rate(server.links["live"], waits) for _ in range(RATERS)))
        longest = 0.0
        for name, action in actions(organizer):
            started = time.monotonic()
            await action()
            seconds = time.monotonic() - started
            await asyncio.sleep(PAUSE_SECONDS)  # for answers that were held up
            print(
                f"{name}: {seconds:.1f} s; the longest of {len(waits):,} raters' waits {max(waits):.2f} s", flush=True
            )
            longest = max(longest, *waits)
            waits.clear()
        crowd.cancel()
        with suppress(asyncio.CancelledError):
            await crowd  # which raises any error that a rater met
    return longest


def beside_raters(site: Installation, actions: Actions) -> float:
    """Gives the longest wait of those who work on the study called `live`."""
    with site.serving() as server:
        time.sleep(5)  # the workers are still starting
        return asyncio.run(asyncio.wait_for(measure(server, actions), LONGEST_RUN_SECONDS))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--set-up", choices=SET_UPS, default="sqlite")
    parser.add_argument("--items", type=int, default=20_000)
    parser.add_argument("--systems", type=int, default=5)
    options = parser.parse_args()
    files = large_files(options.items, options.systems)
    with scratch_installation(options.set_up) as site:
        site.create("live", **write_pairwise(site.folder, 10 * USUAL_ITEMS) | {"checks": []})
        longest = beside_raters(site, partial(on_a_draft, files))
    if longest > 1:
        sys.exit("A rater waited for over a second.")


if __name__ == "__main__":
    main()
