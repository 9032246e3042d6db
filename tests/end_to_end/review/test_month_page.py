"""The month in Chromium, against a real server: from what needs attention to a closed bill and its files."""

import re
import shutil
import zipfile

import pytest
from playwright.sync_api import expect

from support.history import D, configure, rollout, turn
from support.review import SETTINGS, answered, block, click, press, rows, small_week
from support.run import ROOT, cli, cli_json, tree_hash
from worklog.render.timesheet.formats import FORMATS

ACME = ("--period", "2026-09", "--client", "Acme")


@pytest.fixture
def page(visit):
    small_week()
    page = visit()
    click(page, "Month", "link")
    return page


def card(page, client="Acme"):
    return page.get_by_role("region", name=client, exact=True)


def preview(page, client="Acme"):
    card(page, client).get_by_role("button", name="Preview and close").click()
    answered(page)
    return page.frame_locator("iframe").locator("body")


def downloaded(page, format):
    card(page).get_by_label("Format for").last.select_option(format)
    with page.expect_download() as download:
        card(page).get_by_role("button", name="Download").last.click()
    return download.value


def content(path):
    """Return a file's bytes, or a workbook's parts without the one that says when it was made."""
    if not zipfile.is_zipfile(path):
        return path.read_bytes()
    with zipfile.ZipFile(path) as parts:
        return {name: parts.read(name) for name in parts.namelist() if name != "docProps/core.xml"}


def bills():
    return [
        (bill["ref"], bill["state"], bill["totals"]["amounts"])
        for bill in cli_json("bills", "status")["bills"]
    ]


def test_each_client_has_the_commands_rows_and_totals(page):
    expect(card(page).locator("tbody tr")).to_have_text(
        [
            "Tue 29 SepapiRetry limit; Audit log 1:201.50180.00 EUR",
            "Wed 30 SepapiWork on api 0:150.2530.00 EUR",
        ]
    )
    assert [(row["description"], row["amount"]) for row in rows("--client", "Acme", period="2026-09")] == [
        ("Retry limit; Audit log", "180.00"),
        ("Work on api", "30.00"),
    ]
    expect(card(page).locator("header")).to_have_text("Acme1.75 h billed210.00 EUR")
    expect(page.locator(".month-total")).to_have_text("210.00 EUR + 30.00 GBP")


def test_what_needs_attention_leads_to_where_it_is_mended(page):
    expect(page.locator(".attention li > span")).to_have_text(
        ["15m in diary has no client.", "Wed 30 Sep 2026 in api says only “Work on api”."]
    )
    click(page, "Give a client", "link")
    expect(page.get_by_label("Client of diary")).to_be_focused()
    page.keyboard.type("Shop")
    click(page, "Save and go on")
    click(page, "Describe it", "link")
    expect(page.get_by_label("Words")).to_be_focused()
    page.keyboard.type("Order paging")
    press(page, "Enter")
    click(page, "Month", "link")
    expect(page.locator("main")).to_contain_text("Nothing needs attention.")
    assert rows(period="2026-09-30")[0]["description"] == "Order paging"


def test_the_statement_is_previewed_closed_downloaded_and_reopened(page):
    statement = preview(page)
    page.get_by_label("Reference").fill("2026-041")
    page.get_by_label("Reference").blur()
    expect(statement).to_contain_text("2026-041")
    previewed = statement.inner_text()
    click(page, "Close the bill")
    expect(card(page)).to_contain_text("Closed as 2026-041, 1–30 Sep 2026, 210.00 EUR")
    assert bills() == [("2026-041", "unchanged", {"EUR": "210.00"})]
    file = downloaded(page, "html")
    assert file.suggested_filename == "2026-041.html"
    assert file.path().read_text() == cli("timesheet", *ACME, "-f", "html").stdout
    with page.expect_popup() as opened:
        card(page).get_by_role("link", name="Open the statement").click()
    assert opened.value.locator("body").inner_text().split() == previewed.split()
    page.once("dialog", lambda dialog: dialog.accept())
    click(page, "Reopen 2026-041")
    expect(card(page).get_by_role("button", name="Preview and close")).to_be_visible()
    assert bills()[0][1] == "reopened"


def test_every_export_is_the_commands(page, home):
    card(page).get_by_label("Format for Acme").select_option("toggl")
    card(page).get_by_role("button", name="Download").click()
    expect(page.locator("#alert")).to_contain_text("needs your email")
    configure(SETTINGS.replace("[timesheet]", '[timesheet]\nemail = "dev@example.com"'))
    assert card(page).locator("option").count() == len(FORMATS) - 1
    for format in FORMATS.keys() - {"table"}:
        cli("timesheet", *ACME, "-f", format, "-o", home / "expected")
        assert content(downloaded(page, format).path()) == content(home / "expected"), format
    downloaded(page, "jira")
    expect(page.locator("#alert")).to_contain_text("Downloaded, with a warning")


def test_a_warning_must_be_accepted(visit):
    small_week(SETTINGS.replace("rate = 120", 'rate = 120\nmonthly_cap = "1h"'))
    page = visit()
    click(page, "Month", "link")
    expect(page.locator(".attention")).to_contain_text("45m over the monthly cap")
    expect(preview(page)).to_contain_text("Draft")
    click(page, "Close the bill")
    assert bills() == []
    page.get_by_label("Close in spite of this").check()
    click(page, "Close the bill")
    assert bills() == [("Acme-2026-09", "unchanged", {"EUR": "210.00"})]


@pytest.mark.parametrize(("carries", "amount"), [(True, 150), (False, 30)])
def test_late_work_is_carried_or_let_go(visit, carries, amount):
    small_week()
    cli("bills", "close", *ACME)
    cli("add", "16:00-17:00", "/r/api", "Forgotten call", "--date", D)
    rollout(turn("3 09:00", "3 09:10"), cwd="/r/api", title="October's work")
    page = visit("2026-10")
    click(page, "Month", "link")
    expect(page.locator(".attention")).to_contain_text("2026-09-29 has gained 1h in api")
    click(page, "Bill it")
    page.get_by_label("Put this late work on this bill").set_checked(carries)
    expect(page.frame_locator("iframe").locator("body")).to_contain_text(f"Total {amount}.00 EUR")
    click(page, "Close the bill")
    assert bills()[1] == ("Acme-2026-10", "unchanged", {"EUR": f"{amount}.00"})
    expect(page.locator("main")).not_to_contain_text("Late work")


def test_late_work_is_billed_in_a_month_without_other_work(visit):
    small_week()
    cli("bills", "close", *ACME)
    cli("add", "16:00-17:00", "/r/api", "Forgotten call", "--date", D)
    page = visit()
    click(page, "Month", "link")
    expect(page.locator(".attention")).to_contain_text("Since closing2026-09-29 is on the bill Acme-2026-09")
    click(page, "Next month")
    click(page, "Bill it")
    click(page, "Close the bill")
    assert bills()[1] == ("Acme-2026-10", "unchanged", {"EUR": "120.00"})


def test_each_of_a_months_bills_has_its_own_total_and_download(visit):
    small_week()
    cli("bills", "close", "--since", "2026-09-01", "--until", D, "--client", "Acme", "--by", "span")
    page = visit()
    expect(page.locator(f'.day-head[data-date="{D}"]')).to_contain_text("160.00 EUR")
    click(page, "Month", "link")
    preview(page)
    page.get_by_label("A row for each").select_option("day")
    click(page, "Close the bill")
    expect(card(page).locator(".client-total")).to_have_text("190.00 EUR")
    last_day = cli("timesheet", "--period", "2026-09-30", "--client", "Acme", "-f", "csv").stdout
    assert downloaded(page, "csv").path().read_text() == last_day


def test_nothing_is_closed_by_a_second_enter_or_from_another_view(page):
    card(page).get_by_role("button", name="Preview and close").focus()
    press(page, "Enter", "Enter", "Tab", "Enter")
    expect(page.get_by_label("Reference")).to_be_focused()
    page.go_back()
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert bills() == []


def test_hours_that_changed_after_the_preview_are_not_closed_unseen(page):
    statement = preview(page)
    rollout(turn("16:00", "16:10"), cwd="/r/api", title="From the laptop")
    click(page, "Close the bill")
    expect(page.locator(".closing .form-error")).to_contain_text("changed since the preview")
    assert bills() == []
    expect(statement).to_contain_text("From the laptop")
    click(page, "Close the bill")
    assert bills() == [("Acme-2026-09", "unchanged", {"EUR": "240.00"})]


def test_other_days_than_a_month_are_closed_by_other_rows(page):
    page.locator("input[type=date]").last.fill(D)
    click(page, "Show")
    preview(page)
    page.get_by_label("A row for each").select_option("span")
    expect(page.locator(".closing-total")).to_contain_text("160.00 EUR")
    click(page, "Close the bill")
    expect(card(page).locator(".client-total")).to_have_text("160.00 EUR")
    assert bills() == [("Acme-20260901-20260929", "unchanged", {"EUR": "160.00"})]


def test_the_readmes_way_to_try_the_sample_leaves_the_clone_as_it_is(visit, home):
    readme = (ROOT / "README.md").read_text()
    period = re.search(r"cp -R testdata/sample .* review --config \S+/config.toml --period (\S+)", readme)[1]
    before = tree_hash(ROOT / "testdata/sample")
    shutil.copytree(ROOT / "testdata/sample", home / "sample")
    page = visit(period, flags=("--config", home / "sample/config.toml"))
    expect(block(page, "13:30")).to_contain_text("Checkout tax rules")
    page.locator(".claim").first.click()
    expect(page.get_by_role("status")).to_contain_text("Claimed")
    click(page, "Month", "link")
    preview(page)
    click(page, "Close the bill")
    expect(card(page)).to_contain_text("Closed as")
    page.server.stop()
    assert tree_hash(ROOT / "testdata/sample") == before
    assert bills() == []  # nor is the bill among the user's own
