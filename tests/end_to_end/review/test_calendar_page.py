"""The calendar in Chromium, against a real server. What it has done is read back through the commands."""

import re

import pytest
from playwright.sync_api import expect

from support.calendars import RULES, calendar, meeting
from support.history import D, configure, rollout, turn, when
from support.presence import keyboard, saves, watched
from support.review import (
    SETTINGS,
    TUESDAY,
    answered,
    block,
    click,
    drag,
    manual_file,
    point,
    press,
    rows,
    small_week,
    spans,
)
from support.run import cli, cli_json, commit, repository

TUESDAYS_HEAD = f'.day-head[data-date="{D}"]'


@pytest.fixture
def page(visit):
    small_week()
    return visit()


def test_the_week_has_the_commands_figures(page):
    expect(page.get_by_role("heading", level=1)).to_have_text("28 Sep – 4 Oct 2026")
    # Acme's 80 minutes are billed as 90.
    expect(page.locator(TUESDAYS_HEAD)).to_have_accessible_name(
        "Tue 29 Sep 2026, 1h 50m, 180.00 EUR, 30.00 GBP"
    )
    expect(page.locator(".totals li")).to_have_text(
        ["Acme1h 35mapi210.00 EUR", "Shop30mshop30.00 GBP", "No client15mdiary"]
    )
    expect(page.locator(".week-total")).to_have_text("Week2h 20m210.00 EUR + 30.00 GBP")
    assert "2h 20m" in cli("report", "--period", "2026-W40").stdout
    assert [client["amount"] for client in cli_json("timesheet", "--period", "2026-W40")["clients"]][:2] == [
        "210.00",
        "30.00",
    ]
    expect(block(page, "09:00")).to_have_accessible_name(
        "Retry limit, Tue 29 Sep 2026, 09:00 to 10:00, 1h 00m, api"
    )
    box, (_, top), (_, bottom) = (
        block(page, "09:00").bounding_box(),
        point(page, "09:00"),
        point(page, "10:00"),
    )
    assert (box["y"], box["y"] + box["height"]) == pytest.approx((top, bottom), abs=2)

    def style(start, name):
        return block(page, start).evaluate("(face, name) => getComputedStyle(face)[name]", name)

    assert (
        style("09:00", "backgroundColor")
        == style("10:20", "backgroundColor")
        != style("11:30", "backgroundColor")
    )
    assert "repeating-linear-gradient" in style("10:00", "backgroundImage")
    page.locator(".scroller").evaluate("(scroller) => scroller.scrollTo(0, 10000)")
    for totals in (TUESDAYS_HEAD, ".totals"):
        expect(page.locator(totals)).to_be_in_viewport(ratio=1)
    expect(page.locator(".earlier span")).to_have_text(["↑ 3 earlier"])
    assert "token" not in page.url


def test_the_evidence_stands_beside_the_blocks_and_explains_them(visit, home):
    app = repository(home / "app")
    rollout(turn("09:00", "09:10"), cwd=app, title="Retry limit")
    commit(app, "09:05", "By the agent")
    commit(app, "09:20", "By hand")
    saves(app / "limits.py", ["09:25"])
    watched([keyboard("08:50", "09:40")])
    calendar(meeting("10:00", "10:30"), written="2 10:00")
    configure(RULES)
    page = visit()
    titles = page.locator(".signs .sign").evaluate_all("(signs) => signs.map((sign) => sign.title)")
    assert sorted(re.sub(r"[0-9a-f]{7} ", "", title) for title in titles) == [
        "08:50 · At the keyboard",
        "09:00 · Agent at work",
        "09:00 · Prompt · Retry limit",
        "09:05 · Commit · By the agent",
        "09:20 · Commit · By hand",
        "09:25 · Save · limits.py",
        "10:00 · Meeting · Acme sync",
    ]
    block(page, "09:00").click()
    why = page.get_by_role("region", name="Why it counts")
    expect(why.locator("p")).to_have_text(
        "09:00–09:30: 1 prompt, 1 commit and 1 save, with no pause of over 15m, and 5m added at the end."
    )
    expect(why.locator("li")).to_contain_text(
        ["Prompt Retry limit", "Agent's commit", "By hand", "Save limits.py"]
    )
    block(page, "09:30").click()
    expect(page.get_by_role("region", name="Why it does not count")).to_contain_text("keyboard for 10m of it")
    block(page, "10:00").click()
    expect(why).to_contain_text("a meeting counts for exactly its length")


def test_one_click_claims_a_proposal_and_another_undoes_that(page):
    click(page, "Claim 10:00 to 10:20")
    assert spans() == ["09:00-10:00 api", "10:00-10:20 api", *TUESDAY[1:]]
    expect(page.locator(TUESDAYS_HEAD)).to_contain_text("2h 10m210.00 EUR")
    expect(page.get_by_role("status")).to_contain_text("Claimed 20m.")
    click(page, "Undo")
    assert spans() == TUESDAY
    expect(page.locator(TUESDAYS_HEAD)).to_contain_text("1h 50m180.00 EUR")
    expect(page.locator("#undo")).to_be_disabled()


@pytest.mark.parametrize(
    ("under", "caption", "minutes"), [("30m", "Claim 1: 20m", 130), ("1h", "Claim 2: 1h 10m", 180)]
)
def test_all_proposals_under_a_length_are_claimed_at_once(page, under, caption, minutes):
    page.get_by_label("Proposals under").select_option(under)
    click(page, caption)
    assert sum(row["seconds"] for row in rows()) == minutes * 60
    press(page, "Control+z")
    assert spans() == TUESDAY


def test_a_double_click_claims_only_once(page):
    page.get_by_role("button", name="Claim 1: 20m").dblclick(delay=300)
    answered(page).get_by_role("button", name="Claim 10:40 to 11:30").dblclick()
    expect(answered(page).get_by_role("status")).to_contain_text("Claimed 50m.")
    assert len(spans()) == 5


def test_a_block_is_dragged_to_another_day_and_says_what_it_replaces(page):
    cli("add", "11:00-11:45", "Call", "--date", "2026-09-30")
    page.reload()
    drag(answered(page), point(page, "11:45"), point(page, "11:45", "2026-09-30"))
    assert spans() + spans("2026-09-30")[:2] == [*TUESDAY[:2], "11:00-11:30 Call", "11:30-12:00 shop"]
    expect(page.get_by_role("status")).to_contain_text("It replaces time that was entered in 1 other block.")


def test_what_was_typed_outlasts_a_refusal_of_a_stale_view(page):
    block(page, "11:30").click()
    page.get_by_label("Words").fill("Gift card limits")
    rollout(turn("12:00", "12:10"), cwd="/r/shop")
    cli("add", "16:00-17:00", "Call", "--date", D)
    click(page, "Save")
    expect(page.get_by_label("To", exact=True)).to_have_value("12:15")
    click(page, "Save")
    assert rows()[1]["description"] == "Gift card limits"


def test_quick_clicks_are_all_carried_out(page):
    page.locator(".claim").evaluate_all("(buttons) => buttons.forEach((button) => button.click())")
    expect(page.locator(TUESDAYS_HEAD)).to_contain_text("3h 00m")
    assert len(spans()) == 5


def test_dragging_adds_time(page):
    drag(page, point(page, "14:31"), point(page, "13:01"))
    page.keyboard.type("Roadmap call")
    page.get_by_label("Project").select_option("Another project…")
    page.get_by_label("Name").fill("Planning")
    page.get_by_role("combobox", name="Client").fill("acme")
    press(page, "Enter")
    assert spans() == [*TUESDAY, "13:00-14:30 Planning"]
    assert [(row["client"], row["description"], row["amount"]) for row in rows()][-1] == (
        "Acme",
        "Roadmap call",
        "180.00",
    )
    expect(block(page, "13:00")).to_be_focused()


def test_dragging_moves_edges_and_blocks(page):
    def edge(start, name):
        box = block(page, start, "movable").locator(f"~ .edge.{name}").bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    drag(page, edge("11:30", "end"), point(page, "11:45"))
    assert spans()[-1] == "11:30-11:45 shop"
    # Back over the time that this has just removed.
    drag(page, edge("11:30", "end"), point(page, "12:30"))
    drag(page, edge("09:00", "start"), point(page, "08:40"))
    assert spans() == ["08:40-10:00 api", TUESDAY[1], "11:30-12:30 shop"]
    drag(page, point(page, "12:00"), point(page, "14:00"))
    assert spans()[-1] == "13:30-14:30 shop"
    assert rows()[-1]["description"] == "Gift cards"
    press(page, *["Control+z"] * 4)
    assert spans() == TUESDAY


def test_new_time_is_billable_only_if_its_project_is(visit):
    small_week(SETTINGS + "billable = false")
    page = visit()
    drag(page, point(page, "13:00"), point(page, "14:00"))
    expect(page.get_by_label("Billable", exact=True)).not_to_be_checked()
    press(page, "Enter")
    drag(page, point(page, "15:00"), point(page, "16:00"))
    page.get_by_label("Project").select_option("api · Acme")
    press(page, "Enter")
    assert [(row["project"], row["billed_seconds"] / 60) for row in rows()] == [("api", 150), ("shop", 0)]


def test_what_is_being_typed_outlasts_an_earlier_changes_answer_and_a_drag(page):
    held = []
    page.route("**/api/correct", lambda route: held.append(route), times=1)
    page.get_by_role("button", name="Claim 10:00 to 10:20").click()
    block(page, "11:30").click()
    page.get_by_label("Words").fill("Half a")
    held[0].continue_()
    expect(page.locator(TUESDAYS_HEAD)).to_contain_text("2h 10m")
    page.keyboard.type(" thought")
    drag(page, point(page, "11:45"), point(page, "13:45"))
    assert (spans()[-1], rows()[-1]["description"]) == ("13:30-14:00 shop", "Half a thought")


def test_a_blocks_words_ticket_project_and_billing_are_changed(page):
    block(page, "09:00").click()
    page.get_by_label("Words").fill("Retry with backoff")
    click(page, "Save")
    assert rows()[0]["description"] == "Retry with backoff; Audit log"
    assert ",yes," in manual_file().read_text()  # only its words: the hours follow the evidence
    page.get_by_label("Ticket").fill("acme-7")
    # Choosing another block saves what was typed.
    block(page, "10:20").click()
    answered(page).get_by_label("Project").select_option("shop · Shop")
    click(page, "Save")
    block(page, "11:30").click()
    page.get_by_label("Billable", exact=True).uncheck()
    click(page, "Save")
    assert [
        (row["project"], row["ticket"], row["seconds"] / 60, row["billable"], row["description"])
        for row in rows("--by", "ticket")
    ] == [
        ("api", "ACME-7", 60, True, "Retry with backoff"),
        ("shop", None, 20, True, "Audit log"),
        ("shop", None, 30, False, "Gift cards"),
    ]
    expect(page.locator(TUESDAYS_HEAD)).to_contain_text("1h 50m120.00 EUR20.00 GBP")


def test_a_block_is_removed_and_restored_and_a_proposal_dismissed(page):
    block(page, "11:30").click()
    click(page, "Remove")
    assert spans() == TUESDAY[:2]
    click(page, "Restore")
    assert spans() == TUESDAY
    block(page, "10:40").click()
    click(page, "Not work")
    assert "10:40" not in cli("timesheet", "--period", D, "--gaps").stdout
    assert spans() == TUESDAY


def test_a_wrong_time_is_explained_and_what_was_typed_stays(page):
    block(page, "11:30").click()
    page.get_by_label("Words").fill("Gift card limits")
    page.get_by_label("To", exact=True).fill("noon")
    click(page, "Save")
    expect(page.locator(".form-error")).to_have_text(
        "'noon' is not a time of day. Write it as in 09:30 or 9:30 AM."
    )
    page.get_by_label("To", exact=True).fill("12:15 pm")
    click(page, "Save")
    assert (spans()[-1], rows()[-1]["description"]) == ("11:30-12:15 shop", "Gift card limits")


def test_all_of_it_works_by_keyboard(page):
    while not page.evaluate("document.activeElement.matches('.face')"):
        page.keyboard.press("Tab")
    expect(block(page, "09:00")).to_be_focused()
    press(page, "ArrowDown", "c")
    assert spans()[1] == "10:00-10:20 api"
    press(page, "ArrowDown", "Delete", "ArrowDown")
    assert spans() == ["09:00-10:00 api", "10:00-10:20 api", "11:30-12:00 shop"]
    while not block(page, "11:30").evaluate("(face) => face === document.activeElement"):
        press(page, "ArrowDown")
    for key in ("Shift+ArrowDown", "Shift+ArrowDown", "Alt+ArrowUp"):
        page.keyboard.press(key)
    expect(block(page, "11:25")).to_be_focused()
    assert spans()[-1] == "11:25-12:10 shop"
    press(page, "n")
    page.keyboard.type("Notes")
    press(page, "Enter", "ArrowRight", "Enter")
    page.keyboard.type("Paging")
    press(page, "Enter")
    assert spans()[-1] == "12:10-12:40 shop"
    assert rows(period="2026-09-30")[0]["description"] == "Paging"
    press(page, "Escape", "]")
    expect(page.get_by_role("heading", level=1)).to_have_text("5–11 Oct 2026")
    press(page, "Control+z")
    expect(page.get_by_role("heading", level=1)).to_have_text("28 Sep – 4 Oct 2026")
    assert rows(period="2026-09-30")[0]["weak"]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_every_control_has_a_name_and_all_text_can_be_read(visit, scheme):
    small_week()
    page = visit(color_scheme=scheme)
    least_contrast = """() => {
      const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
      const luminance = (colours) => {
        for (const colour of colours) { canvas.fillStyle = colour; canvas.fillRect(0, 0, 1, 1); }
        const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map((part) => (part / 255) ** 2.2);
        return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
      };
      const texts = [...document.querySelectorAll("body *")].filter((one) => one.checkVisibility())
        .filter((one) => [...one.childNodes].some((node) => node.nodeType === 3 && node.data.trim()));
      return Math.min(...texts.map((one) => {
        const behind = [];
        for (let above = one; above; above = above.parentElement) behind.unshift(getComputedStyle(above).backgroundColor);
        const [ink, paper] = [luminance([getComputedStyle(one).color]), luminance(behind)];
        return Math.max(ink / paper, paper / ink);
      }));
    }"""
    block(page, "09:00").click()
    for view in ("Calendar", "Month", "Set-up"):
        click(page, view, "link")
        controls = re.findall(
            r"(?m)^ *- '?(?:button|textbox|combobox|checkbox|radio|link)\b(.?.?)",
            page.locator("body").aria_snapshot(),
        )
        assert len(controls) > 10 and set(controls) == {' "'}
        assert page.evaluate(least_contrast) >= 4.5
    paper = page.locator(".card").first.evaluate("(card) => getComputedStyle(card).backgroundColor")
    assert (paper == "rgb(255, 255, 255)") == (scheme == "light")


def test_a_phone_shows_one_day(visit):
    small_week()
    page = visit(width=390, height=844, has_touch=True, is_mobile=True)
    expect(page.locator(".day:visible")).to_have_attribute("data-date", D)
    expect(page.locator(".totals")).to_be_in_viewport()
    page.get_by_role("button", name="Claim 10:40 to 11:30").tap()
    expect(page.locator(TUESDAYS_HEAD)).to_contain_text("2h 40m")
    page.get_by_role("button", name="Wed 30 Sep 2026, 15m").tap()
    expect(block(page, "14:00")).to_be_in_viewport()
    page.touchscreen.tap(*point(page, "15:05", "2026-09-30"))
    page.get_by_label("Words").fill("On the train")
    page.locator(".block-form").get_by_role("button", name="Add").tap()
    expect(block(page, "15:00")).to_be_in_viewport()
    assert spans("2026-09-30") == ["14:00-14:15 api", "15:00-15:30 api"]
    handle, touch = (
        answered(page).locator(".chosen .edge.end").bounding_box(),
        page.context.new_cdp_session(page),
    )
    x, y = handle["x"] + handle["width"] / 2, handle["y"] + handle["height"] / 2
    for kind, at in (
        ("touchStart", y),
        ("touchMove", y - 10),
        ("touchMove", point(page, "15:15", "2026-09-30")[1]),
        ("touchEnd", None),
    ):
        touch.send(
            "Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": at}] if at else []}
        )
    expect(block(page, "15:00")).to_have_accessible_name(re.compile("15:00 to 15:15"))
    for view in ("Calendar", "Month", "Set-up"):
        click(page, view, "link")
        assert page.evaluate("[innerWidth, document.querySelector('main').scrollWidth]") == [390, 390]


@pytest.mark.parametrize(
    ("day", "hours", "entered"),
    [
        ("2026-03-29", ["01:00", "02:00", "03:00"], (when("2026-03-29T00:00Z"), 2)),
        ("2025-10-26", ["01:00", "02:00", "02:00again", "03:00"], (when("2025-10-25T23:00Z"), 4)),
    ],
    ids=["23 hours", "25 hours"],
)
def test_a_drag_over_a_change_of_the_clocks_gives_the_time_that_passed(visit, day, hours, entered):
    rollout(turn(f"{day}T10:00Z", f"{day}T10:10Z"), cwd="/r/api")
    configure('timezone = "Europe/Berlin"' + SETTINGS)
    page = visit(day)
    page.locator(".scroller").evaluate("(scroller) => scroller.scrollTo(0, 0)")
    lines = page.locator(".hour")
    assert lines.all_text_contents()[1 : 1 + len(hours)] == hours
    x = page.locator(f'.day[data-date="{day}"]').bounding_box()["x"] + 20
    one, four = (lines.filter(has_text=time).bounding_box()["y"] + 1 for time in ("01:00", "04:00"))
    drag(page, (x, one), (x, four))
    press(page, "Enter")
    row = rows("--by", "span", period=day[:7])[0]
    assert (when(row["start"]), row["seconds"] / 3600) == entered
    expect(block(page, "01:00")).to_have_accessible_name(re.compile(f"01:00 to 04:00, {entered[1]}h 00m"))


def test_a_closed_clients_days_are_locked_and_anothers_are_not(visit):
    small_week()
    cli("bills", "close", "--period", "2026-09", "--client", "Acme")
    page = visit()
    expect(page.locator(TUESDAYS_HEAD)).to_contain_text("Closed for Acme")
    expect(page.locator(".claim")).to_have_count(0)
    block(page, "09:00").click()
    expect(page.locator(".details")).to_contain_text("closed with the bill Acme-2026-09.")
    expect(page.get_by_label("Words")).to_have_count(0)
    press(page, "Delete")
    expect(page.get_by_role("alert")).to_contain_text("closed with the bill Acme-2026-09")
    drag(page, point(page, "13:00"), point(page, "14:00"))
    page.get_by_label("Project").select_option("api · Acme")
    press(page, "Enter")
    expect(page.locator(".form-error")).to_contain_text("closed with the bill Acme-2026-09")
    assert not manual_file().exists()
    page.get_by_label("Project").select_option("shop · Shop")
    press(page, "Enter")
    assert spans() == [*TUESDAY, "13:00-14:00 shop"]


def test_a_change_based_on_a_stale_view_is_refused_and_the_view_reloaded(page):
    click(page, "Claim 10:00 to 10:20")
    cli("add", "13:00-14:00", "/r/api", "From the terminal", "--date", D)
    written = manual_file().read_bytes()
    click(page, "Claim 10:40 to 11:30")
    expect(page.get_by_role("alert")).to_contain_text("changed elsewhere")
    expect(block(page, "13:00")).to_contain_text("From the terminal")
    # To undo the first claim would put back a file without the terminal's row.
    expect(page.locator("#undo")).to_be_disabled()
    assert manual_file().read_bytes() == written
    click(page, "Claim 10:40 to 11:30")
    assert len(spans()) == 6


def test_the_users_text_stays_text_and_secrets_are_masked(visit):
    markup = "<img src=x onerror=alert(1)>"
    secret = "ghp_" + "a1B2" * 9
    rollout(turn("09:00", "09:10"), cwd=f"/r/{markup}", title=f"{markup} with {secret}")
    configure(f'[[projects]]\nmatch = ["/r/*"]\nclient = "<b>{markup}"')
    page = visit()
    block(page, "09:00").click()
    expect(page.get_by_label("Words")).to_have_value(f"{markup} with [masked]")
    for view in ("Calendar", "Month", "Set-up"):
        click(page, view, "link")
        if view == "Set-up":
            expect(page.get_by_label(f"Client of {markup}")).to_have_value(f"<b>{markup}")
        else:
            expect(page.locator("main")).to_contain_text(f"<b>{markup}")
        assert page.locator("main img").count() == 0 and secret not in page.content()


def test_a_fault_in_the_manual_file_and_a_server_that_has_ended_are_told(page):
    manual_file().parent.mkdir(parents=True, exist_ok=True)
    manual_file().write_text("date,start,end,project\nsoon,09:00,10:00,api\n")
    page.reload()
    expect(page.locator("main")).to_contain_text("'soon' is not a date")
    manual_file().unlink()
    click(page, "Try again")
    expect(block(page, "09:00")).to_be_visible()
    page.server.stop()
    click(page, "Claim 10:00 to 10:20")
    expect(page.get_by_role("alert")).to_contain_text("The server has ended")
