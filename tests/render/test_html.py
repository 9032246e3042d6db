"""The page is measured as Chromium lays it out, from a frame whose script reads it."""

import html
import json
import os
import re
import subprocess

import pytest

from support.history import configure, rollout, turn
from support.run import cli, cli_json, program

TITLE = "<script>document.title='owned'</script><img src=x onerror=alert(1)>"
WEEK = ("--since", "2026-09-28", "--until", "2026-10-04")
PROBE = """<iframe src="report.html" style="width: 360px; border: 0" onload="measure(this.contentDocument)"></iframe>
<pre></pre><script>
function measure(page) {
  const all = (selector, read) => [...page.querySelectorAll(selector)].map(read);
  const figure = element => [+element.dataset.seconds, element.querySelector('.sum').innerText];
  document.querySelector('pre').textContent = JSON.stringify({
    total: page.querySelector('#total').innerText, days: all('.day', figure), projects: all('.day h3', figure),
    clients: all('#clients .line', figure), bars: all('.column i', bar => bar.getBoundingClientRect().height),
    spans: all('.track i', span => span.title), titles: all('.title', title => title.textContent),
    active: all('script, img, iframe, a, [src]', element => element.tagName),
    loaded: page.defaultView.performance.getEntriesByType('resource').length,
    overflow: page.documentElement.scrollWidth > page.documentElement.clientWidth,
  });
}
</script>"""


def test_the_page_shows_the_reports_figures_and_keeps_text_as_text(home):
    configure('[[projects]]\nmatch = ["/r/app"]\nclient = "Acme"')
    rollout([*turn("09:00", "09:15"), *turn("09:25", "09:35"), *turn("1 09:00", "1 09:05")], title=TITLE)
    rollout(turn("14:00", "14:15"), cwd='/r/"><b>', title="x" * 200)
    cli("report", *WEEK, "-f", "html", "-o", "report.html")
    (home / "probe.html").write_text(PROBE)
    quiet = ("gpu", "quic", "background-networking", "component-update", "sync")
    flags = [
        "--headless",
        "--no-first-run",
        "--allow-file-access-from-files",
        *(f"--disable-{name}" for name in quiet),
    ]
    flags += [
        "--host-resolver-rules=MAP * ~NOTFOUND",
        f"--user-data-dir={home}/browser",
        *["--no-sandbox"] * (os.geteuid() == 0),
    ]
    dumped = subprocess.run(
        [program("chromium"), *flags, "--dump-dom", f"file://{home}/probe.html"],
        capture_output=True,
        text=True,
        timeout=120,
    )
    seen, report = (
        json.loads(html.unescape(re.search(r"<pre>(.*?)</pre>", dumped.stdout, re.DOTALL)[1])),
        cli_json("report", *WEEK),
    )
    seconds = [project["seconds"] for day in report["days"] for project in day["projects"]]
    assert seconds == [2400, 1200, 600]
    assert seen["projects"] == [[value, f"{value // 60}m"] for value in seconds]
    assert [value for value, _ in seen["days"]] == [day["seconds"] for day in report["days"]]
    assert (seen["total"], seen["clients"]) == ("1h 10m", [[3000, "50m"], [1200, "20m"]])
    assert [height / seen["bars"][0] for height in seen["bars"]] == pytest.approx([1, 0.5, 0.25], abs=0.01)
    assert seen["spans"] == ["09:00–09:40 app", '14:00–14:20 "><b>', "09:00–09:10 app"]
    assert (seen["titles"][0], seen["active"], seen["loaded"], seen["overflow"]) == (TITLE, [], 0, False)
