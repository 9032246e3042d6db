"""The set-up in Chromium, against a real server."""

import tomllib

from playwright.sync_api import expect

from support.calendars import calendar, meeting
from support.history import D, append, configure, rollout, turn
from support.presence import keyboard, watched
from support.review import SETTINGS, click, rows, settings_file, small_week, spans
from support.run import cli, cli_json, minutes


def test_with_no_client_it_opens_first_and_sets_all_that_a_bill_needs(visit):
    small_week(settings=None)
    calendar(meeting("15:00", "16:00", title="Roadmap with Acme"), written="2 10:00")
    page = visit()
    expect(page.locator(".projects tbody tr")).to_contain_text(
        ["api/r/api1h 35m", "shop/r/shop30m", "diary/r/diary15m"]
    )
    for label, text in {
        "Client of api": "Acme",
        "Rate of Acme": "99,50",
        "Currency of Acme": "eur",
        "Meetings with Acme": "acme.example, Acme",
        "First name": "First",
        "Last name": "Last",
        "Email": "dev@example.com",
        "Calendar": '"~/calendars/work.ics"',
    }.items():
        page.get_by_label(label, exact=True).fill(text)
    page.get_by_label("Rounding of Acme").select_option("15m")
    page.get_by_label("Where shop is shown").select_option("private")
    page.get_by_label("Where diary is shown").select_option("excluded")
    click(page, "Save and go on")
    expect(page.locator(".totals li").first).to_contain_text("Acme2h 35m")
    assert [(row["project"], row["client"], row["amount"]) for row in rows()] == [
        ("api", "Acme", "149.25"),
        ("shop", None, None),
        ("Meetings", "Acme", "99.50"),
    ]
    assert "diary" not in cli("report", "--period", "2026-09").stdout + page.content()
    assert "shop" not in cli("standup", "--period", D).stdout
    assert "First Last" in cli("timesheet", "--period", D, "--client", "Acme", "-f", "html").stdout
    assert settings_file().read_text().startswith("# worklog's settings.")

    click(page, "Set-up", "link")
    page.get_by_label("Exclude /r/diary").uncheck()
    click(page, "Calendar", "link")  # which saves too
    expect(page.locator(".totals")).to_contain_text("diary")


def test_comments_and_order_are_kept(visit):
    text = SETTINGS.replace("rate = 120", "rate = 120  # since May").replace(
        "[[projects]]", "# Mine\n[[projects]]"
    )
    small_week(text)
    before = settings_file().read_text()
    page = visit()
    click(page, "Set-up", "link")
    page.get_by_label("Rate of Acme").fill("130")
    page.get_by_label("Client of diary").fill("shop")
    click(page, "Save and go on")
    added = '[[projects]]\nmatch = ["/r/diary"]\nclient = "Shop"\n'
    assert settings_file().read_text() == before.replace("120", "130") + added


def test_a_client_is_renamed_with_its_terms(visit):
    small_week()
    page = visit()
    click(page, "Set-up", "link")
    page.get_by_label("Name of Acme").fill("Acme GmbH")
    page.get_by_label("Client of api").fill("Acme GmbH")
    assert page.locator(".clients tbody tr").count() == 2
    click(page, "Save and go on")
    # 80 minutes, rounded up to 90, at 120.
    assert [(row["client"], row["amount"]) for row in rows()] == [("Acme GmbH", "180.00"), ("Shop", "30.00")]


def test_the_time_settings_are_compared_on_last_week_and_chosen(visit):
    monday = "2026-09-21T"
    rollout(
        [*turn(f"{monday}09:00Z", f"{monday}09:20Z"), *turn(f"{monday}09:45Z", f"{monday}09:46Z")],
        cwd="/r/api",
    )
    watched([keyboard(f"{monday}09:00Z", f"{monday}09:50Z")])
    page = visit()
    # Strict: 5 + 2 and 1 + 2. Default: 15 + 5 and 1 + 5. Generous: one block of 46, + 10.
    expect(page.locator(".preset-total")).to_have_text(["10m", "26m", "56m"])
    expect(page.get_by_role("region", name="How time is counted")).to_contain_text("21–27 Sep 2026")
    expect(page.get_by_role("region", name="How time is counted")).to_contain_text("at the keyboard for 50m")
    for name, total in (("Generous", 56), ("Strict", 10), ("Default", 26)):
        page.get_by_role("radio", name=name).check()
        click(page, "Save and go on")
        assert minutes("2026-09-21") == {"api": total}
        click(page, "Set-up", "link")
        expect(page.get_by_role("radio", name=name)).to_be_checked()
    assert tomllib.loads(settings_file().read_text())["time"] == {}


def test_a_wrong_value_is_explained_and_nothing_is_saved(visit):
    small_week(settings=None)
    page = visit()
    page.get_by_label("Client of api").fill("Acme")
    page.get_by_label("Rate of Acme").fill("1,200")
    click(page, "Calendar", "link")
    expect(page.locator(".form-error")).to_have_text(
        "The rate 1,200 of Acme is ambiguous. Write 1200 or 1.2000."
    )
    assert not settings_file().exists() and "#setup" in page.url
    page.get_by_label("Rate of Acme").fill("1200")
    click(page, "Save and go on")
    assert rows()[0]["amount"] == "1600.00"


def test_settings_that_were_changed_meanwhile_are_not_overwritten(visit):
    small_week()
    page = visit()
    click(page, "Set-up", "link")
    append(settings_file(), ['[[projects]]\nmatch = ["/r/diary"]\nclient = "Globex"'])
    before = settings_file().read_bytes()
    page.get_by_label("Client of diary").fill("Acme")
    page.get_by_label("Client of shop").fill("Initec")
    page.get_by_label("Rate of Initec").fill("70")
    page.get_by_label("Client of shop").fill("Initech")
    click(page, "Save and go on")
    expect(page.get_by_label("Rate of Initech")).to_have_value("70")
    expect(page.get_by_label("Client of diary")).to_have_value("Globex")
    expect(page.locator("#alert")).to_contain_text("changed elsewhere")
    assert settings_file().read_bytes() == before


def test_config_names_the_file_that_is_edited(visit, home):
    small_week(settings=None)
    configure("# my own\n")
    (home / "other.toml").write_text("# another\n")
    page = visit(flags=("--config", home / "other.toml"))
    page.get_by_label("Client of api").fill("Acme")
    click(page, "Save and go on")
    assert cli_json("config", "show", "--config", home / "other.toml")["projects"][0]["client"] == "Acme"
    assert [row["client"] for row in rows()] == [None, None] and len(spans()) == 3
