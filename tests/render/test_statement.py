import html
import re
import subprocess

import pytest
from markdown_it import MarkdownIt

from support.history import D, day, manual, rollout, turn
from support.machines import rule
from support.run import ON_D, cli, program

SETTINGS = f"""
[timesheet]
first_name = "First"
last_name = "Last"
email = "dev@example.com"
[tickets]
prefixes = "ACME"
[clients.Beta]
[clients.Acme]
rate = 100
rates = [{{from = {day(1)}, rate = 105.5}}]
currency = "EUR"
round_to = "15m"
{rule("/r/app", "Acme")}
"""


def page(format, *flags):
    text = cli("timesheet", *(flags or ON_D), "--client", "acme", "--format", format).stdout
    return text if format == "html" else MarkdownIt().enable("table").render(text)


def table(markup):
    """Each row's filled cells, as text."""
    rows = (re.findall(r"(?s)<t[dh][ >].*?</t[dh]>", row) for row in re.findall(r"(?s)<tr.*?</tr>", markup))
    texts = ([" ".join(html.unescape(re.sub("<[^>]*>", "", cell)).split()) for cell in row] for row in rows)
    return [list(filter(None, row)) for row in texts]


def test_rows_and_totals_that_add_up():
    manual(
        f"{day(1)},09:00,10:20,Calls,Acme,Roadmap",
        f"{day(1)},12:00,13:00,Secret,Beta,Other",
        settings=SETTINGS,
    )
    rollout(turn("09:00"), title="ACME-7 Probe")
    days = "--since", D, "--until", day(1)
    assert table(page("markdown", *days))[1:] == [
        ["Tue 29 Sep", "app", "ACME-7 Probe", "ACME-7", "0.25", "100.00", "25.00"],
        ["Wed 30 Sep", "Calls", "Roadmap", "1.50", "105.50", "158.25"],
        ["Subtotal", "0.25", "100.00", "25.00"],
        ["Subtotal", "1.50", "105.50", "158.25"],
        ["Total", "1.75", "183.25 EUR"],
    ]
    assert [row[-2:] for row in table(page("html", *days))[1:]] == [
        row[-2:] for row in table(page("markdown", *days))[1:]
    ]


@pytest.mark.parametrize("format", ["html", "markdown"])
def test_it_says_who_and_when_and_nothing_of_how(format):
    manual(f"{D},12:00,13:00,X,Acmee,", settings=SETTINGS)
    rollout(turn("09:00"))
    done = cli("timesheet", "--period", "2026-09", "--client", "acme", "--format", format)
    wanted = (
        "First Last",
        "dev@example.com",
        "Acme-2026-09",
        "1 Sep 2026 to 30 Sep 2026",
        "not a tax invoice",
    )
    assert [text for text in wanted if text not in done.stdout] == []
    assert (
        re.findall(r"(?i)codex|/r/|idle_gap|warning|unclear|worklog|https?:|<script|url\(", done.stdout) == []
    )
    assert "settings_client_unclear" in done.stderr


@pytest.mark.parametrize("format", ["html", "markdown"])
def test_text_stays_text(format):
    note = "<img src=x> | *a* [b](c) `d` &amp; \\"
    manual(f"{D},09:00,10:00,<b>,Acme,{note}", settings=SETTINGS.replace("First", "<i>"))
    markup = page(format)
    assert note in " ".join(table(markup)[1])
    assert re.findall("<(?:img|b|i|em|a|code)[ >]", markup) == []


def test_it_is_for_one_client_and_says_if_it_has_no_sender():
    manual(settings="[clients.Acme]\n[clients.Beta]")
    for flags in ((), ("--client", "Acme", "--client", "Beta")):
        assert "for one client" in cli("timesheet", "-o", "a.html", *flags, code=2).stderr
    assert "first_name" in cli("timesheet", "-o", "a.html", "--client", "Acme").stderr


@pytest.mark.parametrize(("count", "pages"), [(1, range(1, 2)), (60, range(2, 5))])
def test_it_prints(home, count, pages):
    manual(*(f"{day(-n)},09:00,10:00,Calls,Acme,Call number {n}" for n in range(count)), settings=SETTINGS)
    cli("timesheet", "--period", "this-year", "--client", "Acme", "-o", "acme.html", now="09:00")
    flags = "--headless", "--no-sandbox", f"--user-data-dir={home}/browser", f"--print-to-pdf={home}/acme.pdf"
    subprocess.run([program("chromium"), *flags, "acme.html"], check=True, capture_output=True, timeout=120)
    assert len(re.findall(rb"/Type\s*/Page\b", (home / "acme.pdf").read_bytes())) in pages
