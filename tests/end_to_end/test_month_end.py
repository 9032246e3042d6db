"""The whole way on a messy month: review, correct, close, send, and what happens afterwards."""

import signal
import subprocess
import sys
from decimal import Decimal

from support.calendars import RULES, calendar, vevent
from support.machines import Fleet, forget, save, work
from support.month import SETTINGS, messy
from support.run import cli, cli_json

MONTH = "--period", "2026-09", "--client", "Acme"
MORE = f"""rates = [{{from = 2026-09-23, rate = 140}}]
[timesheet]
first_name = "First"
[sources.manual]
path = "~/hours.csv"
{RULES}"""
# Dies at the last moment before the bill would be in its place.
KILLED = """
import os, signal, sys
from worklog_cli.main import execute
def die(event, names):
    if event == "os.rename" and "bills" in str(names[1]):
        os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(die)
execute(sys.argv[1:])
"""


def sheet(*flags):
    return cli_json("timesheet", *MONTH, *flags)


def amount(*flags):
    return Decimal(sheet(*flags)["totals"]["amounts"]["EUR"])


def documents():
    return [
        cli("timesheet", *MONTH, "-f", format).stdout
        for format in ("html", "markdown", "csv", "jira", "ical")
    ]


def test_the_whole_way(tmp_path, monkeypatch):
    fleet = Fleet(tmp_path, SETTINGS + MORE)
    fleet.laptop.use()
    messy("2026-09-21", 5)
    calendar(vevent("DTSTART:20260922T070000Z", "DTEND:20260922T073000Z", "RRULE:FREQ=DAILY;COUNT=2"))
    fleet.laptop.use()
    save()

    # Review: each row has its day's rate, and both meetings count.
    rows = sheet("--strict")["rows"]
    for row in rows:
        assert Decimal(row["amount"]) == Decimal(row["billed_hours"]) * (
            140 if row["date"] >= "2026-09-23" else 120
        )
    assert [row["date"] for row in rows if "Acme sync" in row["items"]] == ["2026-09-22", "2026-09-23"]

    # Correct: an hour at 140 is added, an unpaid one too, and the half hour at 120 goes.
    reviewed = amount()
    cli("add", "1h", "Workshop", "Trainnig", "--client", "Acme", "--date", "2026-09-24")
    cli("add", "1h", "Workshop", "Setting up", "--client", "Acme", "--date", "2026-09-24", "--not-billable")
    monkeypatch.setenv("EDITOR", "sed -i -e s/Trainnig/Training/ -e /^2026-09-22,07:00/d")
    cli("edit", *MONTH)
    assert amount() == reviewed + 140 - 60
    save()

    # Close: a kill leaves the month open, and the next try leaves only the bill.
    closing = ["bills", "close", *MONTH, "--ref", "2026-041"]
    assert subprocess.run([sys.executable, "-c", KILLED, *closing]).returncode == -signal.SIGKILL
    assert cli_json("bills", "status")["bills"] == [] and sheet("--strict")["bills"] == []
    cli(*closing)
    assert len(list((fleet.ledger / "laptop/bills").iterdir())) == 1

    # Send.
    sent, total = documents(), reviewed + 80
    assert all(text in sent[0] for text in ("2026-041", "Training", f"{total:,} EUR"))

    # A second machine's work arrives: 6 minutes on a Saturday, billed as 15 at 140. Then the rate changes again.
    fleet.desk.use()
    work("acme-api", "2026-09-26T09:00Z")
    save()
    assert documents() == sent
    fleet.laptop.use()
    forget()
    assert [warning["message"] for warning in sheet()["warnings"] if warning["level"] == "warning"] == [
        "2026-09-26 is on the bill 2026-041 with 0.00 h, and would now have 0.25 h and 35.00 EUR "
        "(+0.25 h, +35.00 EUR): work from desk has arrived."
    ]
    assert (amount(), amount("--live"), sheet("--unbilled")["rows"]) == (total, total + 35, [])
    assert "Now +0.25 h, +35.00 EUR, on 1 day" in cli("bills", "status").stdout
    fleet.settings = fleet.settings.replace("140", "150")
    fleet.laptop.use()
    assert documents() == sent

    fleet.settings = SETTINGS + MORE
    fleet.desk.use()
    cli("bills", "reopen", "2026-041")
    fleet.laptop.use()
    assert amount("--strict") == total + 35
