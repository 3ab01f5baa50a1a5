"""A real studio process, and a real browser to look at it."""

import copy
import http.client
import json
import os
import re
import subprocess
import time
from contextlib import closing, contextmanager
from urllib.parse import urlencode, urlsplit

from playwright.sync_api import expect, sync_playwright

from support import DEADLINE, PROMPTC, write
from support.outside import installed, program

QUIET = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
QUIET += ["--disable-component-update", "--disable-sync"]
IS_FIREFOX = os.environ.get("PROMPTC_BROWSER") == "firefox"
_PREFS = {"dom.events.testing.asyncClipboard": True}


class Studio:
    def __init__(self, folder, process):
        self.folder, self.process = folder, process
        self.url = process.stdout.readline().strip()
        assert self.url, process.stderr.read()
        self.address = urlsplit(self.url)
        self.headers = {}

    def in_browser(self, name):
        """The same studio, as another person uses it."""
        other = copy.copy(self)
        other.headers = {"X-Browser": name}
        return other

    def request(self, path, body=None, headers=None):
        """`path` is sent as it is. Gives the response, with its `content`."""
        with closing(http.client.HTTPConnection(self.address.netloc, timeout=DEADLINE)) as connection:
            connection.request("GET" if body is None else "POST", path, body, headers or self.headers)
            response = connection.getresponse()
            response.content = response.read()
        return response

    def api(self, address, body=None):
        return self.request(f"{self.address.path}api/{address}", body)

    def call(self, action, /, **body):
        return json.loads(self.api(action, json.dumps(body)).content)

    def edit(self, path, *changes, **trial):
        """Open a file as the page does, make the changes, and give what the page is then shown."""
        view = self.call("file", path=path, trial=trial)["view"]
        return self.change(view, *changes, **trial) if changes else view

    def change(self, view, *changes, **trial):
        seen = {key: view[key] for key in ("path", "text", "base")}
        answer = self.call("file", **seen, changes=changes, trial=trial)
        assert not answer["refusal"]
        return answer["view"]

    def type(self, path, text):
        return self.edit(path, {"op": "text", "value": text})

    def save(self, path, text):
        self.type(path, text)
        return self.call("save", path=path)

    def upload(self, path, name, content, **options):
        return json.loads(self.api(f"upload?{urlencode({'path': path, 'name': name, **options})}", content).content)

    def add(self, files):
        """Write files, and wait until the studio knows of them."""
        write(self.folder, files)
        self.call("file", path="absent.md")


@contextmanager
def running(folder, options=("--no-open", "--port", "0"), env=None):
    command = [*PROMPTC, "studio", str(folder), *options]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(
        command, cwd=folder.parent, encoding="utf-8", env=os.environ | (env or {}), **pipes
    ) as process:
        try:
            yield Studio(folder, process)
        finally:
            process.kill()


@contextmanager
def launched():
    """Chromium, or Firefox with `PROMPTC_BROWSER=firefox`."""
    path = program("firefox-esr", "firefox") if IS_FIREFOX else program("chromium")
    expect.set_options(timeout=DEADLINE * 1000)
    with sync_playwright() as playwright:
        if IS_FIREFOX:  # this channel drives a stock Firefox, by WebDriver BiDi
            yield playwright.firefox.launch(channel="moz-firefox", executable_path=path, firefox_user_prefs=_PREFS)
        else:
            yield playwright.chromium.launch(executable_path=path, args=QUIET)


@contextmanager
def tab(browser, studio, path=None, size=(1280, 720), refusals=()):
    """A page with a storage of its own, which must neither fail nor ask any other server for anything.

    `refusals` are those that the test brings about. Firefox reports them as errors although the page has handled them.
    """
    faults = []
    permissions = [] if IS_FIREFOX else ["clipboard-read", "clipboard-write"]
    with browser.new_context(viewport={"width": size[0], "height": size[1]}, permissions=permissions) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: (IS_FIREFOX and error.message in refusals) or faults.append(error))
        page.on("request", lambda request: request.url.startswith((studio.url, "data:")) or faults.append(request.url))
        page.goto(studio.url + (f"#file={path}" if path else ""))
        settled(page)
        yield page
    assert not faults, faults


def settled(page):
    """Wait until the studio has all that was typed."""
    expect(page.locator("#preview")).to_have_attribute("aria-busy", "false")


@contextmanager
def held_back(page):
    """The page gets no answer about the open file until the block ends."""
    page.evaluate("""() => {
        const [real, {promise, resolve}] = [fetch, Promise.withResolvers()];
        window.letThrough = resolve;
        window.fetch = (address, options) => (address === "api/file" ? promise : Promise.resolve())
            .then(() => real(address, options));
    }""")
    yield
    page.evaluate("letThrough()")


class Wording:
    """A wording's editor: the last on the page, or the one with this label. Its text has the tags behind the chips."""

    _EDITORS = '(await import(new URL("static/studio/wording/editors.js", location))).editors'
    _EDITOR = f"{_EDITORS}.get(box.getRootNode().host)"

    def __init__(self, page, label=None):
        self.page = page
        self.box = page.get_by_role("textbox", name=label, exact=True) if label else page.locator(".cm-content").last

    @property
    def text(self):
        """Empty while the page puts another editor in its place."""
        return self.box.evaluate(f"async (box) => {self._EDITOR}?.text ?? ''")

    @property
    def caret(self):
        return self.box.evaluate(f"async (box) => {self._EDITOR}.selection.from")

    def expect(self, wanted):
        """Wait for this text, or for a match of this pattern."""
        deadline = time.monotonic() + DEADLINE
        while not ((text := self.text) == wanted or (isinstance(wanted, re.Pattern) and wanted.search(text))):
            assert time.monotonic() < deadline, (text, wanted)

    def select(self, passage):
        start = self.text.index(passage)
        self.select_range(start, start + len(passage))

    def select_range(self, start, end):
        self.box.evaluate(f"async (box, span) => {self._EDITOR}.select(...span)", [start, end])

    def focus(self):
        self.box.focus()

    def type_at_end(self, text):
        self.focus()
        self.page.keyboard.press("ControlOrMeta+End")
        self.page.keyboard.type(text)

    def fill(self, text):
        self.focus()
        self.page.keyboard.press("ControlOrMeta+a")
        self.page.keyboard.insert_text(text)

    def chip(self, words):
        return self.box.get_by_role("button", name=words, exact=isinstance(words, str))


def serious_faults(page):
    """What axe finds. `AXE_CORE` is the path of its `axe.min.js`."""
    page.evaluate(installed("AXE_CORE").read_text(encoding="utf-8") + ";null")
    page.evaluate("document.getAnimations().forEach((animation) => animation.finish())")
    found = page.evaluate("axe.run({preload: false}).then((result) => result.violations)")
    serious = [fault for fault in found if fault["impact"] in ("serious", "critical")]
    return [(fault["id"], node["html"][:120], node["failureSummary"]) for fault in serious for node in fault["nodes"]]
