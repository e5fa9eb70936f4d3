"""Firefox and WebKit as Debian packages them. Playwright drives only its own builds, so these go by WebDriver."""

import json
import os
import shutil
import signal
import socket
import subprocess
from contextlib import contextmanager, suppress

import httpx

from tests.browsers import LAPTOP
from tests.conftest import unavailable
from tests.rigs.services import free_port
from tests.servers import eventually

KEYS = {
    "Backspace": "\ue003",
    "Tab": "\ue004",
    "Enter": "\ue006",
    "Shift": "\ue008",
    "Home": "\ue011",
    "Right": "\ue014",
}
# Each command's name in Firefox's own protocol, and its path in the standard one.
PATHS = {
    "Navigate": "url",
    "Refresh": "refresh",
    "ExecuteScript": "execute/sync",
    "PerformActions": "actions",
    "SetWindowRect": "window/rect",
}
# The middle of an element, once the page is whole and a pointer there would reach it.
REACHABLE = """
const found = [...document.querySelectorAll(arguments[0])].filter((each) => each.innerText.includes(arguments[1]));
const element = found.at(arguments[2]);
if (!element || document.readyState !== "complete") return null;
element.scrollIntoView({ block: "nearest" });
const box = element.getBoundingClientRect();
const middle = [box.left + box.width / 2, box.top + box.height / 2];
return element.contains(document.elementFromPoint(...middle)) ? middle : null;
"""


class BrowserError(Exception):
    pass


class Browser:
    def __init__(self, send):
        self.send = send
        send("SetWindowRect", **LAPTOP)

    def evaluate(self, script, *arguments):
        return self.send("ExecuteScript", script=script, args=arguments)

    def wait_for(self, selector, text="", index=0):
        def look():
            with suppress(BrowserError):  # the page may be replaced under the script
                return self.evaluate(REACHABLE, selector, text, index)

        return eventually(look)

    def click(self, selector, text="", index=0):
        self.drag(self.wait_for(selector, text, index))

    def drag(self, *points):
        first, *rest = [{"type": "pointerMove", "x": round(x), "y": round(y)} for x, y in points]
        actions = [first, {"type": "pointerDown", "button": 0}, *rest, {"type": "pointerUp", "button": 0}]
        self.send("PerformActions", actions=[{"type": "pointer", "id": "mouse", "actions": actions}])

    def press(self, *chords):
        actions = []
        for chord in chords:
            keys = [KEYS.get(key, key) for key in chord.split("+")]
            actions += [{"type": "keyDown", "value": key} for key in keys]
            actions += [{"type": "keyUp", "value": key} for key in reversed(keys)]
        self.send("PerformActions", actions=[{"type": "key", "id": "keyboard", "actions": actions}])


@contextmanager
def firefox(folder):
    program = os.environ.get("JURYROOM_FIREFOX") or shutil.which("firefox-esr") or shutil.which("firefox")
    if not program:
        unavailable("Firefox is absent: install it, or set JURYROOM_FIREFOX to its path.")
    port = free_port()
    # Without DNS it calls none of its maker's services.
    (folder / "user.js").write_text(f'user_pref("marionette.port", {port}); user_pref("network.dns.disabled", true);')
    command = [program, "--headless", "--marionette", "--no-remote", "--profile", folder]
    with _running(command, folder), eventually(lambda: _connected(port)) as line, line.makefile("rb") as replies:

        def receive():
            length = int(b"".join(iter(lambda: replies.read(1) or b":", b":")))
            return json.loads(replies.read(length))

        def send(name, **parameters):
            message = json.dumps([0, 1, f"WebDriver:{name}", parameters])
            line.sendall(f"{len(message)}:{message}".encode())
            _, _, error, result = receive()
            if error:
                raise BrowserError(error)
            return result.get("value")

        receive()  # its greeting
        send("NewSession")
        yield Browser(send)


@contextmanager
def webkit(folder):
    if not (shutil.which("WebKitWebDriver") and shutil.which("xvfb-run")):
        unavailable("WebKit is absent: install webkit2gtk-driver, xvfb and xauth.")
    port = free_port()
    command = [
        "xvfb-run",
        "--auto-servernum",
        "--server-args=-screen 0 1400x900x24",
        "WebKitWebDriver",
        f"--port={port}",
    ]
    with _running(command, folder), httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=120) as driver:
        eventually(lambda: _connected(port)).close()

        def post(path, body):
            reply = driver.post(path, json=body)
            if reply.is_error:
                raise BrowserError(reply.text)
            return reply.json()["value"]

        session = post("/session", {"capabilities": {}})["sessionId"]
        yield Browser(lambda name, **parameters: post(f"/session/{session}/{PATHS[name]}", parameters))


@contextmanager
def _running(command, folder):
    """In a process group of its own, so that all that it starts ends with it."""
    environment = {**os.environ, "HOME": str(folder), "TMPDIR": str(folder)}
    with subprocess.Popen(command, env=environment, start_new_session=True) as process:
        try:
            yield
        finally:
            os.killpg(process.pid, signal.SIGTERM)


def _connected(port):
    with suppress(ConnectionRefusedError):
        return socket.create_connection(("127.0.0.1", port), timeout=120)
