"""How quickly the studio answers, in real Chromium. Each time ends when the frame that shows the result is drawn."""

import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from urllib.parse import urlencode

from playwright.sync_api import Page, sync_playwright

from .clients import Failure

_QUIET = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
_QUIET += ["--disable-component-update", "--disable-sync"]
_TYPED = "quick brown foxes jumping"
_LOADS = 5

# A timer that is set during a frame runs once that frame has been drawn.
_STOPWATCH = """
const drawn = () => new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now()))));
const until = (selector) => new Promise((done) => {
  const check = () => document.querySelector(selector) && (observer.disconnect(), done());
  const observer = new MutationObserver(check);
  observer.observe(document, { subtree: true, childList: true, attributes: true });
  check();
});
window.listShown = until("[role=treeitem]").then(drawn);
let pressed;
addEventListener("keydown", (event) => (pressed = event.timeStamp));
addEventListener("input", () => {
  window.answered = until("#page:not(:has([aria-busy=true]))").then(drawn).then((now) => now - pressed);
  window.echoed = drawn().then((now) => now - pressed);
});
"""


def measure(folder: Path) -> dict[str, float]:
    """Median milliseconds. The catalog needs variables, and a partial in use in a folder that starts with `_`."""
    with _opened(folder) as (page, url):
        return _measure(page, url, folder)


@contextmanager
def _opened(folder: Path) -> Iterator[tuple[Page, str]]:
    if not (chromium := shutil.which("chromium")):
        raise Failure("Chromium is not on PATH.")
    command = [sys.executable, "-m", "promptc", "studio", str(folder), "--no-open", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as studio:
        try:
            if not (url := studio.stdout.readline().strip()):
                raise Failure("The studio did not start.")
            with sync_playwright() as playwright:
                page = playwright.chromium.launch(executable_path=chromium, args=_QUIET).new_page()
                page.add_init_script(_STOPWATCH)
                yield page, url
        finally:
            studio.kill()


def _measure(page: Page, url: str, folder: Path) -> dict[str, float]:
    prompts = sorted(folder.glob("[!_.]*/*.yaml"))
    prompt, partial = prompts[len(prompts) // 2], min(folder.glob("_*/*.md"))

    def keystroke(file: Path, field: str = ".cm-content", *, is_shown: bool = True) -> float:
        page.goto("about:blank")
        page.goto(f"{url}#{urlencode({'file': file.relative_to(folder).as_posix()})}")
        page.locator("#messages > *").first.wait_for()
        page.focus(field)
        page.keyboard.press("ControlOrMeta+Home")
        result = _type(page, field, _TYPED)
        if page.locator(".problem.error").count() or (is_shown and _TYPED not in page.inner_text("#messages")):
            raise Failure(f"The preview does not show what was typed into {file}.")
        page.get_by_role("button", name="More", exact=True).click()
        page.get_by_role("button", name="Discard unsaved changes").click()
        page.locator("#state", has_text=re.compile("^Saved")).wait_for()
        return result

    return {
        "page load to the list shown": median(_load(page, url) for _ in range(_LOADS)),
        "keystroke in the search of all wording": _type(page, "#search", "the customer needs"),
        "keystroke to preview, in a prompt": keystroke(prompt),
        "keystroke to preview, in a partial": keystroke(partial),
        # The prompt that is previewed may use another variable than this one.
        "keystroke to preview, in the settings": keystroke(folder / "promptc.yaml", ".card textarea", is_shown=False),
    }


def measure_long_wording(folder: Path) -> dict[str, float]:
    """Median milliseconds for a keystroke in the middle of 100 KB of wording with 500 chips. It writes the catalog."""
    prose = "Answer in plain words, and say what the customer can do next. " * 3
    tags = ["{{ customer }}", "{% if urgent %}Now. {% endif %}", '{{ total | money("EUR") }}', "{{ today }}"]
    wording = "".join(f"  {prose}{prose[:45]}{tags[n % 4]}\n" for n in range(400))
    arguments = "{customer: Who., urgent: {type: boolean, default: no}, total: {type: number, default: 5}}"
    text = f"description: A long one.\narguments: {arguments}\ntemplate: |\n{wording}"
    (folder / "long.yaml").write_text(text, encoding="utf-8")
    with _opened(folder) as (page, url):
        page.goto(url)
        page.locator(".chip").first.wait_for()
        page.focus(".cm-content")
        for _ in range(40):
            page.keyboard.press("PageDown")
        return {
            "keystroke drawn, in 100 KB with 500 chips": _type(page, ".cm-content", _TYPED, "echoed"),
            "keystroke to preview, in the same": _type(page, ".cm-content", _TYPED),
        }


def _load(page: Page, url: str) -> float:
    page.goto(url)
    elapsed = page.evaluate("listShown")
    page.locator("#messages > *").first.wait_for()
    return elapsed


def _type(page: Page, field: str, text: str, until: str = "answered") -> float:
    page.focus(field)
    times = []
    for character in text:
        page.keyboard.press(character)
        times.append(page.evaluate(until))
        page.evaluate("answered")
    return median(times)
