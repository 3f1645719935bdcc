"""A tab of headless Chromium or Firefox, with one interface: a real mouse and keyboard, and a script.

Playwright drives the system's Chromium. It cannot drive a stock Firefox, which speaks WebDriver BiDi itself.
"""

import asyncio
import base64
import json
import shutil
import subprocess
import time
from contextlib import contextmanager
from itertools import count

import aiohttp

HEIGHT = 800
PATIENCE = 60
CHROMIUM_OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
FIREFOX_OFFLINE = {
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
}
#: WebDriver's codes for the keys that are no character.
KEYS = {"Tab": "\ue004", "Enter": "\ue007", "ArrowDown": "\ue015"}


def program(*names):
    found = next(filter(None, map(shutil.which, names)), None)
    assert found, f"these tests need {names[0]} on PATH"
    return found


class Tab:
    """What the tests do with a page. `problems` has its errors, dialogs and requests for anything else."""

    def __init__(self):
        self.problems = []

    def all(self, selector, of="innerText"):
        return self.js(f"[...document.querySelectorAll({json.dumps(selector)})].map((each) => each.{of})")

    def one(self, selector, of="innerText"):
        (found,) = self.all(selector, of)
        return found

    def click(self, selector):
        """Click the first match with the mouse, once it is in sight."""
        x, y = self.js(f"""(() => {{
            const target = document.querySelector({json.dumps(selector)});
            target.scrollIntoView({{ block: "center" }});
            const box = target.getClientRects()[0];
            return [box.x + box.width / 2, box.y + box.height / 2];
        }})()""")
        self.click_at(round(x), round(y))

    def choose(self, id, value):
        self.js(f"""(() => {{
            const select = document.getElementById("{id}");
            select.focus();
            select.value = {json.dumps(value)};
            return select.dispatchEvent(new Event("input"));
        }})()""")

    def back(self):
        self.js("new Promise((done) => { addEventListener('popstate', () => done(true)); history.back(); })")

    def until(self, expression):
        """Wait for what the page does on an event of its own, such as a fold's opening."""
        deadline = time.monotonic() + PATIENCE
        while not self.js(f"Boolean({expression})"):
            assert time.monotonic() < deadline, expression


class ChromiumTab(Tab):
    def __init__(self, page):
        super().__init__()
        self.page = page
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda happened: self.problems.append(happened))
        page.on(
            "request", lambda request: request.is_navigation_request() or self.problems.append(request.url)
        )

    def open(self, url, width):
        self.page.goto("about:blank")
        self.page.set_viewport_size({"width": width, "height": HEIGHT})
        self.page.goto(url)

    def reload(self):
        self.page.reload()

    def js(self, expression):
        return self.page.evaluate(expression)

    def click_at(self, x, y):
        self.page.mouse.click(x, y)

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def screenshot(self):
        return self.page.screenshot()


class FirefoxTab(Tab):
    def __init__(self, run, socket):
        super().__init__()
        self._run, self._socket, self._ids = run, socket, count(1)
        self._send("session.new", capabilities={})
        self._send("session.subscribe", events=["log.entryAdded", "browsingContext.userPromptOpened"])
        self._context = self._send("browsingContext.create", type="tab")["context"]

    def _send(self, method, **params):
        id = next(self._ids)
        self._run(self._socket.send_json({"id": id, "method": method, "params": params}))
        while (message := self._run(self._socket.receive_json(timeout=PATIENCE))).get("id") != id:
            self.problems.append(message)
        assert message["type"] == "success", message
        return message["result"]

    def _on_tab(self, method, **params):
        return self._send(method, context=self._context, **params)

    def open(self, url, width):
        self._on_tab("browsingContext.navigate", url="about:blank", wait="complete")
        self._on_tab("browsingContext.setViewport", viewport={"width": width, "height": HEIGHT})
        self._on_tab("browsingContext.navigate", url=url, wait="complete")

    def reload(self):
        self._on_tab("browsingContext.reload", wait="complete")

    def js(self, expression):
        as_json = f"Promise.resolve({expression}).then((value) => JSON.stringify(value ?? null))"
        done = self._send(
            "script.evaluate", expression=as_json, target={"context": self._context}, awaitPromise=True
        )
        assert done["type"] == "success", done
        return json.loads(done["result"]["value"])

    def click_at(self, x, y):
        clicks = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        mouse = {
            "type": "pointer",
            "id": "mouse",
            "actions": [{"type": "pointerMove", "x": x, "y": y}, *clicks],
        }
        self._on_tab("input.performActions", actions=[mouse])

    def press(self, *keys):
        strokes = [
            {"type": kind, "value": KEYS.get(key, key)} for key in keys for kind in ("keyDown", "keyUp")
        ]
        self._on_tab("input.performActions", actions=[{"type": "key", "id": "keys", "actions": strokes}])

    def screenshot(self):
        return base64.b64decode(self._on_tab("browsingContext.captureScreenshot")["data"])


@contextmanager
def chromium(folder):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        path = program("chromium", "chromium-browser")
        yield ChromiumTab(
            playwright.chromium.launch(executable_path=path, args=CHROMIUM_OFFLINE).new_page(offline=True)
        )


@contextmanager
def firefox(folder):
    prefs = (
        f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in FIREFOX_OFFLINE.items()
    )
    (folder / "user.js").write_text("".join(prefs))
    command = [
        program("firefox-esr", "firefox"),
        "--headless",
        "--profile",
        folder,
        "--remote-debugging-port=0",
    ]
    log = folder / "log.txt"
    with (
        log.open("w") as out,
        subprocess.Popen(command, stdout=out, stderr=out) as process,
        asyncio.Runner() as loop,
    ):

        def run(awaitable):
            return loop.get_loop().run_until_complete(awaitable)

        async def connect(url):
            session = aiohttp.ClientSession()
            return session, await session.ws_connect(f"{url}/session", max_msg_size=0)

        try:
            session, socket = run(connect(_address(log, process)))
            yield FirefoxTab(run, socket)
            run(session.close())
        finally:
            process.terminate()


def _address(log, process):
    deadline, said = time.monotonic() + PATIENCE, "WebDriver BiDi listening on "
    while "\n" not in (rest := log.read_text().partition(said)[2]):
        assert process.poll() is None and time.monotonic() < deadline, log.read_text()
        time.sleep(0.05)
    return rest.split()[0]
