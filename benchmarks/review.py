"""Time the review page in Chromium, on the store of someone who bills from worklog.

    python benchmarks/review.py HOME [--runs 15]

HOME is the folder `home` that in_use_store.py has written. run.py calls this too. It needs the extra `dev`, and
chromium. Each time runs from the user's act until the page has drawn the answer. All corrections are undone.
"""

import argparse
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from statistics import median

from playwright.sync_api import Page, sync_playwright

WORKLOG = str(Path(sys.executable).with_name("worklog"))
WEEK = "2026-W39"
# Resolves, with the page's time, after the frame that shows the next week which the server sends.
_NEXT_DRAWING = """
window.nextDrawing = () => new Promise((resolve) => {
  const earlier = document.querySelector(".day-head");
  const look = () => {
    const head = document.querySelector(".day-head");
    if (head && head !== earlier) requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
    else setTimeout(look, 2);
  };
  look();
});
window.firstDrawing = nextDrawing();
"""
_TIMED_CLICK = """async (control) => {
  const [start, drawing] = [performance.now(), nextDrawing()];
  control.click();
  return await drawing - start;
}"""


def timed_click(page: Page, selector: str, index: int = 0) -> float:
    return page.locator(selector).nth(index).evaluate(_TIMED_CLICK) / 1000


def one_round(page: Page, address: str, number: int) -> dict[str, float]:
    page.goto("about:blank")
    page.goto(address)
    seconds = {"A week opens": page.evaluate("firstDrawing") / 1000}
    seconds["A proposal is claimed"] = timed_click(page, ".claim", number % page.locator(".claim").count())
    seconds["That is undone"] = timed_click(page, "#undo")
    faces = page.locator(".inferred .face")
    faces.nth(7 * number % faces.count()).dispatch_event("click")
    page.get_by_label("Billable", exact=True).uncheck()
    seconds["A block is marked not billable"] = timed_click(page, ".block-form .primary")
    timed_click(page, "#undo")
    return seconds


def measure(home: Path, runs: int) -> None:
    environment = {"HOME": str(home), "PATH": os.environ["PATH"], "TZ": "UTC"}
    command = [WORKLOG, "review", "--period", WEEK, "--no-browser"]
    subprocess.run([WORKLOG, "ledger", "save"], env=environment, check=True, stdout=subprocess.DEVNULL)
    rounds = []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_viewport_size({"width": 1440, "height": 900})
        page.add_init_script(_NEXT_DRAWING)
        # A new server for each round, so that each week is its first. The first round fills the cache.
        for number in range(runs + 1):
            pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
            with subprocess.Popen(command, env=environment, text=True, **pipes) as server:
                try:
                    rounds.append(one_round(page, server.stdout.readline().strip(), number))
                finally:
                    server.send_signal(signal.SIGTERM)
    print("\n| The review page, in use | Median | Slowest |\n|---|---|---|")
    for name in rounds[0]:
        times = [seconds[name] for seconds in rounds[1:]]
        print(f"| {name} | {median(times):.2f} s | {max(times):.2f} s |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("home", type=Path)
    parser.add_argument("--runs", type=int, default=15)
    arguments = parser.parse_args()
    measure(arguments.home.resolve(), arguments.runs)
