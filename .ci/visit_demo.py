"""Uses a running demo as a rater and as its organizer. Takes the file that the demo prints its welcome to."""

import re
import sys
import time
from collections.abc import Callable
from pathlib import Path

import httpx


def wait_for(pattern: str, read: Callable[[], str]) -> re.Match[str]:
    for _ in range(240):
        if found := re.search(pattern, read(), re.DOTALL):
            return found
        time.sleep(0.5)
    sys.exit(f"The demo never showed {pattern!r}.")


def main(welcome: Path) -> None:
    address, password, link = wait_for(r"pages: (\S+).*Password: (\S+).*?tutoring: (\S+)", welcome.read_text).groups()
    browser = httpx.Client(base_url=address, follow_redirects=True, timeout=60)

    def post(url: str, **form: str) -> str:
        browser.get(url).raise_for_status()
        form["csrfmiddlewaretoken"] = browser.cookies["csrftoken"]
        return browser.post(url, data=form).raise_for_status().text

    post(link, action="agree")
    task = post(link, action="start")
    wait_for("Task 1 of", lambda: task)
    for asset in re.findall(r'"(/static/[^"]+)"', task + browser.get("/api/docs/").text):
        browser.get(asset).raise_for_status()
    studies = post("/account/sign-in/", username="organizer", password=password)
    rehearsal = wait_for(r'"(/studies/\d+/)">example-tutoring-rehearsal', lambda: studies)[1]
    wait_for("<svg", lambda: browser.get(f"{rehearsal}results/boxplot.svg").text)
    print("The wheel's demo serves tasks and draws results.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
