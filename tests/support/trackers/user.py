"""A user who has a stand-in for a tracker, and enters the week's time in the manual file."""

from pathlib import Path

from support.history import configure, when, write
from support.run import cli
from support.trackers.clockify import Clockify
from support.trackers.harvest import Harvest
from support.trackers.jira import Jira
from support.trackers.server import ME, TOKEN, Booking
from support.trackers.toggl import Toggl

STAND_INS = {stand_in.kind: stand_in for stand_in in (Jira, Harvest, Toggl, Clockify)}
WEEK, NOW = "2026-W40", "2026-10-06T08:00Z"  # from Monday 28 September
RULES = """
[[projects]]
match = ["~/api", "~/web", "~/*/api"]
client = "Acme"
[clients.Globex]
"""
_TICKETS = {"api": "ACME-1", "web": "ACME-2", "Meetings": "ACME-3"}


def table(tracker, name="work", client="Acme", extra=""):
    """Return a stand-in's table. At Jira, each project has one ticket for the time that has none."""
    own = "" if "requests_per_hour" in extra else tracker.settings
    tickets = ", ".join(f'{project} = "{ticket}"' for project, ticket in _TICKETS.items())
    own += f"\nprojects = {{{tickets}}}" if tracker.kind == "jira" and "projects" not in extra else ""
    head = f'[trackers.{name}]\nkind = "{tracker.kind}"\nurl = "{tracker.url}"\nclient = "{client}"'
    return f'{head}\ntoken_command = "echo {TOKEN}"\n{own}\n{extra}\n'


def set_up(tracker, settings="", *, rules=RULES, **options):
    configure(f"{settings}\n{rules}\n{table(tracker, **options)}")


def enter(*rows):
    """Replace the manual file. A row is as in "09-29 09:00-10:00 api Login", and is Acme's unless a cell says otherwise."""
    lines = []
    for row in rows:
        day, times, project, rest = row.split(" ", 3)
        note, client, billable, ticket = [*rest.split("|"), "", "", ""][:4]
        client = "" if project == "-" else client or "Acme"
        lines.append(f"2026-{day},{times.replace('-', ',')},{project},{client},{note},{billable},{ticket}")
    header = "date,start,end,project,client,note,billable,ticket"
    return write(Path.home() / ".local/share/worklog/hours.csv", [header, *lines])


def push(*flags, name="work", period=WEEK, yes=True, now=NOW, **options):
    return cli("push", name, "--period", period, *(["--yes"] if yes else []), *flags, now=now, **options)


def held(tracker):
    """Return the user's entries, each as in "09-29 api 60 Login" with its minutes."""
    projects = {ticket: project for project, ticket in _TICKETS.items()}
    return sorted(
        f"{some.start:%m-%d} {projects.get(some.place, some.place)} {some.seconds / 60:g} {some.text}"
        for some in tracker.bookings
        if some.user == ME
    )


def book(tracker, start, project, minutes, text, **fields):
    """Make an entry at the tracker by hand."""
    place = _TICKETS[project] if tracker.kind == "jira" else project
    return tracker.book(Booking(place, when(f"2026-{start}Z"), minutes * 60, text, **fields))


def record_files():
    return sorted(Path.home().glob(".local/share/worklog/ledger/*/pushes/*"))


def said(done):
    """Return all that a command printed, as one line."""
    return " ".join((done.stdout + done.stderr).split())
