"""Sends `juryroom serve` requests just within and past each limit, under a cap on memory. Needs Linux.

python -m benchmarks.request_limits

It fails if a request within the limits is refused, or one past them is taken. All traffic stays on loopback.
"""

import json
import random
import re
import resource
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import repeat
from pathlib import Path

import httpx
import psutil

from benchmarks.file_limits import CAP
from benchmarks.installation import Server, scratch_installation
from tests.rigs.crowd import HTMX, filled_in, hidden_fields
from tests.rigs.studies import write_pairwise, write_qa_chat

MEGABYTE = 1_000_000
SECONDS = 60
STUDY = "/api/v1/studies/1/"
TEXT = "é<" * 100_000  # an answer must be a small part of its passage
Case = tuple[str, int, Callable[[int], httpx.Response]]  # what is counted, the most there may be, and how to send it


def new_browser(server: Server) -> httpx.Client:
    once = {"Connection": "close"}  # as the server does when it leaves a body unread
    return httpx.Client(base_url=server.url, headers=once, follow_redirects=True, timeout=SECONDS, trust_env=False)


def send_form(browser: httpx.Client, address: str, **fields: str) -> httpx.Response:
    return browser.post(address, data=hidden_fields(browser.get(address).text) | fields)


def upload(
    browser: httpx.Client, path: str, files: int = 1, megabytes: int = 0, chunked: bool = False
) -> httpx.Response:
    """Of files that no field takes, so that only their arrival counts."""
    head, end = b'--part\r\nContent-Disposition: form-data; name="unused"; filename="a"\r\n\r\n', b"--part--\r\n"
    parts = [*repeat(head + b"\r\n", files - 1), head, *repeat(b"a" * MEGABYTE, megabytes), b"\r\n", end]
    headers = {"Content-Type": "multipart/form-data; boundary=part", "X-CSRFToken": browser.cookies["csrftoken"]}
    length = {} if chunked else {"Content-Length": str(sum(map(len, parts)))}
    return browser.post(path, content=iter(parts), headers=headers | length)


def organizers_cases(server: Server) -> Iterator[Case]:
    browser, stranger, sign_in = new_browser(server), new_browser(server), "/account/sign-in/"
    home = send_form(browser, sign_in, username="organizer", password=server.password).text
    new_study = re.findall(r'href="([^"]+)">New study', home)[0]
    token = re.findall(r"jury_\w{30,}", send_form(browser, "/account/tokens/", days="7").text)[0]
    api = partial(
        browser.patch, STUDY, headers={"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
    )
    csrf = {"csrfmiddlewaretoken": hidden_fields(home)["csrfmiddlewaretoken"]}
    stranger.get(sign_in)

    def instruct(characters: int) -> httpx.Response:
        changed = api(json={"instructions": ("*a **[b](`c$ " * characters)[:characters]})
        return changed if changed.is_error else send_form(stranger, server.links["pairs"], action="agree")

    yield "MB of files", 200, lambda n: upload(browser, new_study, megabytes=n)
    yield "MB of files, of no stated length", 200, lambda n: upload(browser, new_study, megabytes=n, chunked=True)
    yield "MB of a data set", 1000, lambda n: upload(browser, "/projects/1/datasets/", megabytes=n)
    yield "MB from a stranger", 1, lambda n: upload(stranger, sign_in, megabytes=n)
    yield "files", 100, lambda n: upload(browser, new_study, files=n)
    yield "fields", 10_000, lambda n: browser.post(new_study, data=csrf | dict.fromkeys(map(str, range(n - 1)), "a"))
    yield "bytes of JSON", 2_500_000, lambda n: api(content=json.dumps({"title": "a"}).ljust(n))
    yield "characters of an address", 4000, lambda n: browser.get("/?".ljust(n + 1, "a"))
    yield "characters of a title", 200, lambda n: api(json={"title": "a" * n})
    yield "characters of instructions", 100_000, instruct


def raters_cases(server: Server) -> Iterator[Case]:
    def type_in(slug: str, field: str, characters: int) -> httpx.Response:
        browser, link = new_browser(server), server.links[slug]
        for action in ("agree", "start"):
            page = send_form(browser, link, action=action).text
        form, typed = filled_in(page, random.Random(0)), {field: TEXT[:characters]}
        if field == "comments":
            browser.post(link, data=form)
            return send_form(browser, link, action="finish", **typed)
        return browser.post(link, data=form | typed, headers=HTMX)

    yield "characters of a question", 500, partial(type_in, "chat", "question")
    yield "characters of a reason", 5000, partial(type_in, "pairs", "reason")
    yield "characters of comments", 10_000, partial(type_in, "pairs", "comments")
    yield "characters of an answer", 20_000, partial(type_in, "spans", "answer")


def peak_megabytes(server: Server) -> float:
    statuses = (Path(f"/proc/{each.pid}/status").read_text() for each in psutil.Process(server.pid).children(True))
    return max(int(status.partition("VmHWM:")[2].split()[0]) for status in statuses) / 1000


def is_taken(name: str, count: int, send: Callable[[int], httpx.Response]) -> bool:
    began, status = time.monotonic(), 0
    with suppress(httpx.WriteError, httpx.ReadError):  # the server refuses a large body without waiting for its end
        status = send(count).status_code
    print(f"{f'{count:,} {name}':44} {status or 'cut off'}, {time.monotonic() - began:.2f} s", flush=True)
    if status >= 500:
        sys.exit("The server failed.")
    return 0 < status < 400


def main() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (CAP, CAP))  # which the server inherits
    with scratch_installation() as site:
        one_task = {"tasks_per_rater": 1, "checks": [], "reason": "optional"}
        site.create("pairs", **write_pairwise(site.folder, 20) | one_task)
        (site.folder / "long.jsonl").write_text(json.dumps({"id": 1, "context": TEXT, "question": "What is it?"}))
        site.create("spans", kind="span", data="long.jsonl")
        site.create("chat", **write_qa_chat(site.folder, 20))
        with site.serving("--no-workers") as server:
            wrong = [
                name
                for name, most, send in (*raters_cases(server), *organizers_cases(server))
                if [is_taken(name, count, send) for count in (most, most + 1)] != [True, False]
            ]
            print(f"The largest web process took {peak_megabytes(server):.0f} MB at its peak.")
    sys.exit(f"These limits are not as stated: {', '.join(wrong)}." if wrong else 0)


if __name__ == "__main__":
    main()
