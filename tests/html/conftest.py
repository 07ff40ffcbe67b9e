"""One small driver for Chromium and Firefox. Playwright drives only its own build of Firefox, so that one gets BiDi."""

import json
import re
import shutil
import subprocess
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

PROBES = Path(__file__).with_name("probes.js").read_text()
HEIGHTS = {390: 844, 800: 720, 1280: 800}


class Page:
    """Clicks and keys are real ones. Each action waits until the page has shown its result."""

    def open(self, url, width=1280):
        self._navigate("about:blank")
        self._resize(width, HEIGHTS[width])
        self._navigate(url)
        self.run(PROBES)

    def reload(self):
        self._reload()
        self.run(PROBES)

    def run(self, statements):
        self.value(f"(async () => {{ {statements}\nawait settled(); }})()")

    def value(self, expression):
        return json.loads(self._evaluate(f"(async () => JSON.stringify((await ({expression})) ?? null))()"))

    def texts(self, selector):
        return self.value(f"all({json.dumps(selector)}).map((each) => each.textContent)")

    def text(self, selector):
        return self.texts(selector)[0]

    def click(self, selector, text=""):
        box = self.value(f"boxInView(one({json.dumps(selector)}, {json.dumps(text)}))")
        self._click(int(box["x"] + box["width"] / 2), int(box["y"] + box["height"] / 2))
        self.run("")

    def press(self, *chords):
        for chord in chords:
            self._press(chord)
        self.run("")

    def filter(self, words):
        self.run(f"one('#filter').value = {json.dumps(words)}; one('#filter').dispatchEvent(new Event('input'))")

    def travel(self, statement):
        self.run(f"await new Promise((done) => {{ addEventListener('popstate', done); {statement} }})")

    def clipboard(self):
        self.run("document.body.appendChild(document.createElement('textarea')).focus()")
        self.press("Control+v")
        return self.value("document.body.removeChild(one('textarea')).value")


class Chromium(Page):
    def __init__(self, page):
        self.troubles = []
        page.on("pageerror", lambda error: self.troubles.append(error))
        page.on("console", lambda message: self.troubles.append(message.text))
        page.on("request", lambda request: "report.html" in request.url or self.troubles.append(request.url))
        self._navigate, self._reload, self._evaluate = page.goto, page.reload, page.evaluate
        self._click, self._press = page.mouse.click, page.keyboard.press
        self._resize = lambda width, height: page.set_viewport_size({"width": width, "height": height})


class Firefox(Page):
    KEYS = (("Tab", "\ue004"), ("Enter", "\ue006"), ("Control", "\ue009"), ("Escape", "\ue00c"), ("End", "\ue010"),
            ("ArrowUp", "\ue013"), ("ArrowDown", "\ue015"))  # fmt: skip

    def __init__(self, socket):
        self.troubles, self._socket, self._ids = [], socket, count()
        self._call("session.new", capabilities={})
        self._call("session.subscribe", events=["log.entryAdded"])
        self._context = self._call("browsingContext.create", type="tab")["context"]

    def _call(self, method, **params):
        self._socket.send(json.dumps({"id": next(self._ids), "method": method, "params": params}))
        while (message := json.loads(self._socket.recv(timeout=120)))["type"] == "event":
            self.troubles.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]

    def _navigate(self, url):
        self._call("browsingContext.navigate", context=self._context, url=url, wait="complete")

    def _reload(self):
        self._call("browsingContext.reload", context=self._context, wait="complete")

    def _resize(self, width, height):
        self._call("browsingContext.setViewport", context=self._context, viewport={"width": width, "height": height})

    def _evaluate(self, expression):
        answer = self._call(
            "script.evaluate", expression=expression, target={"context": self._context}, awaitPromise=True
        )
        assert answer["type"] == "success", answer["exceptionDetails"]["text"]
        return answer["result"]["value"]

    def _act(self, kind, *actions):
        source = {"type": kind, "id": kind, "actions": actions}
        self._call("input.performActions", context=self._context, actions=[source])

    def _click(self, x, y):
        press = ({"type": each, "button": 0} for each in ("pointerDown", "pointerUp"))
        self._act("pointer", {"type": "pointerMove", "x": x, "y": y}, *press)

    def _press(self, chord):
        keys = [dict(self.KEYS).get(key, key) for key in chord.split("+")]
        self._act("key", *({"type": kind, "value": key} for kind in ("keyDown", "keyUp") for key in keys))


def installed(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"{names[0]} is not installed")


@contextmanager
def chromium(_):
    program = installed("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])
        yield Chromium(browser.new_page())
        browser.close()


@contextmanager
def firefox(profile):
    program, client = installed("firefox-esr", "firefox"), pytest.importorskip("websockets.sync.client")
    # One process for all pages, and no names looked up.
    settings = {"fission.autostart": False, "dom.ipc.processPrelaunch.enabled": False, "network.dns.disabled": True}
    (profile / "user.js").write_text("".join(f'user_pref("{k}", {json.dumps(v)});\n' for k, v in settings.items()))
    command = [program, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port=0", "about:blank"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = next(found[0] for line in process.stderr if (found := re.search(r"ws://\S+", line)))
            process.stderr.close()  # or else it could fill
            with client.connect(f"{address}/session", proxy=None, max_size=None, open_timeout=120) as socket:
                yield Firefox(socket)
        finally:
            process.terminate()


@pytest.fixture(scope="module", params=[chromium, firefox])
def browser(request, tmp_path_factory):
    with request.param(tmp_path_factory.mktemp("profile")) as page:
        yield page


@pytest.fixture
def page(browser):
    """It must log no error, and ask for nothing but itself."""
    browser.troubles.clear()
    yield browser
    assert browser.troubles == []
