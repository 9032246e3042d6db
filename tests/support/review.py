"""A small week to review, and the ways to get at it: the desk in this process, or a real server and its page.

Mon 28 Sep  20:00-20:15  diary, no client
Tue 29 Sep  09:00-10:00  api, Acme    Retry limit         (a pause of 20m follows)
            10:20-10:40  api, Acme    Audit log           (a pause of 50m follows)
            11:30-12:00  shop, Shop   Gift cards
Wed 30 Sep  14:00-14:15  api, Acme    no words
"""

import signal
import subprocess
from datetime import date
from pathlib import Path

from support.history import D, configure, ms, rollout, turn, when
from support.run import COMMAND, cli_json
from worklog import Range, Settings
from worklog.operations.review.desk import Desk
from worklog.settings.job import Job

DAY = date.fromisoformat(D)
SEPTEMBER = date(2026, 9, 1), date(2026, 9, 30)
SETTINGS = """
[timesheet]
first_name = "First"
last_name = "Last"

[clients.Acme]
rate = 120
currency = "EUR"
round_to = "15m"

[clients.Shop]
rate = 60
currency = "GBP"

[[projects]]
match = ["/r/api"]
client = "Acme"

[[projects]]
match = ["/r/shop"]
client = "Shop"
"""
TUESDAY = ["09:00-10:00 api", "10:20-10:40 api", "11:30-12:00 shop"]


def small_week(settings=SETTINGS):
    def session(project, title, *turns):
        rollout([line for times in turns for line in turn(*times)], cwd=f"/r/{project}", title=title)

    session("diary", "Holiday plans", ("-1 20:00", "-1 20:10"))
    session("api", "Retry limit", ("09:00", "09:10"), ("09:20", "09:30"), ("09:40", "09:55"))
    session("api", "Audit log", ("10:20", "10:35"))
    session("shop", "Gift cards", ("11:30", "11:45"), ("11:50", "11:55"))
    session("api", None, ("1 14:00", "1 14:10"))
    if settings is not None:
        configure(settings)


def manual_file():
    return Path.home() / ".local/share/worklog/hours.csv"


def settings_file():
    return Path.home() / ".config/worklog/config.toml"


def at(time):
    return ms(time) // 1000


def rows(*flags, period=D):
    return cli_json("timesheet", "--period", period, *flags)["rows"]


def spans(period=D):
    """Return what the command counts, as in "09:00-10:00 api"."""
    return [
        f"{when(row['start']):%H:%M}-{when(row['end']):%H:%M} {row['project']}"
        for row in rows("--by", "span", period=period)
    ]


def desk(now="2026-10-05T12:00Z", tz=None):
    return Desk(Range.parse(D, D, "UTC"), Job(Settings.load(), clock=lambda: ms(now)), config=None, tz=tz)


class Server:
    """`worklog review` in a process of its own."""

    def __init__(self, *arguments, **options):
        command = [*COMMAND, "review", *map(str, arguments)]
        self.process = subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options
        )
        self.address = self.process.stdout.readline().strip()
        assert self.address, self.process.communicate()[1]
        self.origin, _, self.token = self.address.partition("/?token=")
        self.port = int(self.origin.rpartition(":")[2])

    def stop(self, sent=signal.SIGINT):
        """End it as Ctrl-C does, and return what else it has printed."""
        if self.process.returncode is not None:
            return "", ""
        self.process.send_signal(sent)
        out, err = self.process.communicate(timeout=60)
        assert (self.process.returncode, "Traceback" in err) == (0, False), err
        return out, err


def answered(page):
    """Wait until the page has drawn the answers to all that it has asked."""
    page.evaluate(
        """async () => {
          const end = Date.now() + 60_000;
          for (let quiet = 0; quiet < 4; quiet = document.body.ariaBusy === "false" ? quiet + 1 : 0) {
            if (Date.now() > end) throw new Error("the page is still busy");
            await new Promise((done) => setTimeout(done, 10));
          }
        }"""
    )
    return page


def block(page, start, kind=""):
    """Return the face of the block that starts at a time on the clock."""
    return page.locator(f'.block{kind and "." + kind} .face[aria-label*=", {start} to "]')


def point(page, time, day=D):
    """Return where the grid has a time of day, on a week of ordinary days."""
    box = page.locator(f'.day[data-date="{day}"]').bounding_box()
    hours, minutes = map(int, time.split(":"))
    return box["x"] + box["width"] / 3, box["y"] + box["height"] * (hours * 60 + minutes) / 1440


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=3)
    page.mouse.up()
    answered(page)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
        answered(page)


def click(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).first.click()
    answered(page)
