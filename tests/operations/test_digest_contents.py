"""What a digest says: its layout, its periods, and the changes to days that were sent."""

import shutil

import pytest

from support import month
from support.history import D, configure, day, manual, rollout, turn, write
from support.machines import Fleet, work
from support.run import ON_D, cli, cli_json, commit, git, repository

ACME = '[[projects]]\nmatch = ["/r/app"]\nclient = "Acme"\n'
NO_LEDGER = "[ledger]\nenabled = false\n"


def digest(*flags, now=None):
    return cli("digest", "--format", "text", *flags, now=now).stdout


def test_totals_come_first_and_then_each_days_bullets():
    manual(
        f"{day(-1)},09:00,10:00,app,,Login form",
        f"{day(-1)},10:00,10:30,app,,Password reset",
        f"{D},09:00,09:45,Workshop,Beta,Roadmap",
        f"{D},09:45,10:00,dotfiles,,Faster start",
        settings=ACME + '[clients.Acme]\nmonthly_cap = "1h"\n[clients.Beta]',
    )
    rollout(turn("-1 09:10"), title="Replaced by the entry")
    lines = digest("--since", day(-1), "--until", D).splitlines()
    assert lines.pop(7).startswith("  timesheet_cap_exceeded: Acme has 1h30m billed")
    assert lines == [
        "Mon 28 Sep 2026 to Tue 29 Sep 2026 · 2h 30m",
        "  Acme · 1h 30m",
        "  Beta · 45m",
        "  (no client) · 15m",
        "Acme has used 1h 30m of its 1h in Sep 2026.",
        "",
        "This digest has 1 warning.",
        "",
        "Mon 28 Sep 2026 · 1h 30m",
        "  app (Acme) · 1h 30m",
        "    - Login form",
        "    - Password reset",
        "",
        "Tue 29 Sep 2026 · 1h 00m",
        "  Workshop (Beta) · 45m — Roadmap",
        "  dotfiles · 15m — Faster start",
    ]


def test_one_day_is_named_once():
    rollout(turn("09:00"), title="Login form")
    assert cli("digest", *ON_D).stdout == "## Tue 29 Sep 2026 · 5m\n\n- **app** · 5m — Login form\n"


def test_time_that_was_not_counted_is_told():
    """The first prompt earns five minutes, and the second comes 35 minutes after those."""
    rollout(turn("09:00") + turn("09:40"), title="Login form")
    assert digest(*ON_D).splitlines()[1] == "Not counted: 35m that may have been work."


@pytest.mark.parametrize("format", ["text", "markdown", "html"])
def test_full_gives_the_report(format):
    rollout(turn("09:00"), title="Login form")
    assert cli("digest", "--full", *ON_D, "-f", format).stdout == cli("report", *ON_D, "-f", format).stdout


@pytest.mark.parametrize("flags", [[], ["--full"]])
def test_a_page_keeps_text_as_text_in_its_days_and_its_changes(flags):
    cli("digest", "-f", "html", now="1 08:00")
    rollout(turn("09:00"), title="Late <script>")
    rollout(turn("1 09:00"), title="New <script>")
    page = cli("digest", "-f", "html", *flags, now="2 08:00").stdout
    assert "Late &lt;script&gt;" in page and "New &lt;script&gt;" in page and "<script" not in page


def test_a_messy_week_fits_two_screens_and_its_days_do_not_change_afterwards():
    month.messy("2026-09-21", 7)
    week = digest("--every", "week", now="-1 08:00")
    assert len(week.splitlines()) <= 80 and "wip" not in week
    assert digest("--every", "week", now="6 08:00") == ""


PERIODS = {
    "weeks": ("week", "", [("09-21", "cd"), ("09-22", ""), ("09-27", ""), ("10-12", "ef")]),
    "weeks from Sunday": ("week", '[time]\nweek_start = "sunday"', [("09-21", "bc"), ("09-27", "de")]),
    "months": (
        "month",
        "",
        [("09-15", "a"), ("09-30", ""), ("10-01", "bcde"), ("10-02", ""), ("12-05", "f")],
    ),
}


@pytest.mark.parametrize(("every", "settings", "runs"), PERIODS.values(), ids=list(PERIODS))
def test_each_finished_period_is_sent_once(every, settings, runs):
    configure(settings)
    dates = {"a": "08-31", "b": "09-13", "c": "09-14", "d": "09-20", "e": "09-21", "f": "10-01"}
    for letter, date in dates.items():
        rollout(turn(f"2026-{date}T09:00Z"), title=f"Task{letter}")
    for date, expected in runs:
        sent = digest("--every", every, now=f"2026-{date}T07:00Z")
        assert (date, "".join(letter for letter in dates if f"Task{letter}" in sent)) == (date, expected)
        assert bool(sent) == bool(expected)


def test_each_period_keeps_its_own_place():
    rollout(turn("2026-05-31T09:00Z"), title="Login form")
    for every in ("day", "week", "month"):
        assert "Login form" in digest("--every", every, now="2026-06-01T07:00Z")
    assert digest(now="2026-06-01T08:00Z") == ""


def test_a_period_and_a_range_exclude_each_other():
    assert "--every" in cli("digest", "--every", "week", *ON_D, code=2).stderr


def test_another_machines_late_save_is_a_change(tmp_path):
    fleet = Fleet(tmp_path)
    fleet.desk.use()
    work("app", "14:00")
    digest(now="1 07:00")
    fleet.laptop.use()
    work("shop", "09:00", title="Basket page")
    cli("ledger", "save", now="1 20:00")
    fleet.desk.use()
    assert "Changed: Tue 29 Sep 2026 · +6m, now 12m\n  shop · +6m — Basket page\n" in digest(now="2 07:00")


class TestChanges:
    """The digest of D has gone out with the five minutes of one session at 14:00."""

    @pytest.fixture(autouse=True)
    def sent(self):
        self.transcript = rollout(turn("14:00"), title="Login form")

    def changed(self, *flags):
        """Return the lines of the next digest after its title, and check that the one after it is silent."""
        lines = digest(*flags, now="2 08:00").splitlines()
        assert digest(*flags, now="3 08:00") == ""
        return lines[2:]

    def test_an_entry_for_a_day_already_sent_is_in_the_next_digest(self):
        digest(now="1 07:00")
        cli("add", "09:00-12:00", "Workshop", "Roadmap", "--date", D, now="1 09:00")
        assert digest(now="1 10:00") == ""
        assert self.changed() == [
            "Changed: Tue 29 Sep 2026 · +3h 00m, now 3h 05m",
            "  Workshop · +3h 00m — Roadmap",
        ]

    @pytest.mark.parametrize("settings", ["", NO_LEDGER])
    def test_an_entry_that_takes_another_projects_time(self, settings):
        manual(settings=settings)
        digest(now="1 07:00")
        manual(f"{D},14:00,14:05,Workshop,,Roadmap", settings=settings)
        assert self.changed() == [
            "Changed: Tue 29 Sep 2026 · +0m, now 5m",
            "  Workshop · +5m — Roadmap",
            "  app · −5m",
        ]

    def test_removed_time(self):
        digest(now="1 07:00")
        manual(f"{D},14:00,14:03,-,,Coffee")
        assert self.changed() == [
            "Changed: Tue 29 Sep 2026 · −3m, now 2m",
            "  app · −3m",
            "Removed: 14:00–14:03 (Coffee)",
        ]

    def test_a_deleted_entry_names_no_project_that_is_gone(self):
        manual(f"{D},09:00,10:00,Workshop,,Roadmap")
        digest(now="1 07:00")
        manual()
        assert self.changed() == [
            "Changed: Tue 29 Sep 2026 · −1h 00m, now 5m",
            "  (project no longer listed) · −1h 00m",
        ]

    def test_a_new_client(self):
        digest(now="1 07:00")
        configure(ACME)
        assert self.changed()[1:] == ["  app (Acme) · +5m — Login form", "  app · −5m"]

    def test_a_change_can_pass_a_cap(self):
        settings = ACME + '[clients.Acme]\nmonthly_cap = "1h"'
        manual(settings=settings)
        digest(now="1 07:00")
        manual(f"{D},09:00,10:00,app,,Roadmap", settings=settings)
        assert "Acme has used 1h 05m of its 1h in Sep 2026." in digest(now="2 08:00")

    def test_late_work_on_a_private_project_is_none(self):
        configure('[[projects]]\nmatch = ["/r/jobs"]\nprivate = true')
        digest(now="1 07:00")
        rollout(turn("09:00"), cwd="/r/jobs", title="Cover letter")
        assert self.changed() == []

    @pytest.mark.parametrize("settings", ["", NO_LEDGER])
    def test_a_deleted_transcript_is_none(self, settings):
        configure(settings)
        digest(now="1 07:00")
        self.transcript.unlink()
        assert self.changed() == []

    def test_nor_is_it_beside_a_new_entry(self):
        manual(settings=NO_LEDGER)
        digest(now="1 07:00")
        self.transcript.unlink()
        manual(f"{D},09:00,10:00,Workshop,,Roadmap", settings=NO_LEDGER)
        assert self.changed() == [
            "Changed: Tue 29 Sep 2026 · +1h 00m, now 1h 05m",
            "  Workshop · +1h 00m — Roadmap",
        ]

    def test_a_rewording_is_none(self):
        path = manual()
        digest(now="1 07:00")
        path.write_text(f"date,start,end,project,note,words only\n{D},,,app,Tax rules,yes\n")
        assert self.changed() == []

    def test_a_ledger_that_is_out_of_reach_loses_nothing(self, home):
        (home / "drive").mkdir()
        configure('[ledger]\ndir = "~/drive/ledger"')
        digest(now="1 07:00")
        self.transcript.unlink()
        shutil.move(home / "drive", home / "unplugged")
        without_it = digest(now="2 08:00")
        assert "ledger_dir_missing" in without_it and "Changed" not in without_it

    def test_new_words_and_a_rebase_are_none(self, home):
        app, settings = repository(home / "shop"), '[sources.git]\nroots = ["~/shop"]'
        commit(app, "11:00", "Cap retries")
        manual(f"{D},09:00,10:00,Workshop,,Roadmap", settings=settings)
        assert "Cap retries" in digest(now="1 07:00")
        git(app, "commit", "--amend", "-m", "Cap retries at five", committed="1 09:00")
        manual(f"{D},09:00,10:00,Workshop,,The roadmap", settings=settings)
        assert "Changed" not in digest(now="2 08:00")

    @pytest.mark.parametrize(("end", "is_change"), [("14:00:59", False), ("14:01:00", True)])
    def test_less_than_a_minute_is_none(self, end, is_change):
        digest(now="1 07:00")
        rollout(turn("14:00", end), title="Login form")
        assert self.changed() == ["Changed: Tue 29 Sep 2026 · +1m, now 6m", "  app · +1m"] * is_change

    @pytest.mark.parametrize(("last_digest", "is_told"), [("45 08:00", True), ("46 08:00", False)])
    def test_they_are_looked_for_45_days_back(self, last_digest, is_told):
        for now in ("1 07:00", last_digest):
            digest(now=now)
        rollout(turn("09:00"), title="Late")
        assert ("Late" in digest(now="47 08:00")) == is_told

    def test_an_earlier_days_warning_is_not_repeated(self):
        rollout([record for hour in range(13) for record in turn(f"{hour:02}:00")], cwd="/r/bot")
        assert "hours_doubtful" in digest(now="1 07:00")
        assert digest(now="2 08:00") == ""

    def test_one_that_was_not_delivered_is_made_up(self):
        digest(now="1 07:00")
        rollout(turn("09:00"), title="Late")
        cli("digest", "-f", "text", "-o", "missing/digest.txt", code=1, now="2 07:00")
        assert self.changed()[1:] == ["  app · +5m — Late"]

    def test_with_no_new_period_they_have_a_title_of_their_own(self):
        for now in ("1 07:00", "9 07:00"):
            digest(now=now)
        rollout(turn("09:00"), title="Late")
        assert digest("--full", now="2 08:00").splitlines()[0] == "Changes to earlier days"

    def test_json_has_the_difference_among_its_days(self):
        first = cli_json("digest", now="1 07:00")
        manual(f"{D},14:02,15:02,Workshop,,Roadmap")
        rollout(turn("1 09:00"))
        second = cli_json("digest", now="2 08:00")
        (change,) = second["changes"]
        assert (first["changes"], change["date"], change["seconds"], change["total_seconds"]) == (
            [],
            D,
            3420,
            3720,
        )
        assert [
            (each["date"], project["name"], project["seconds"], len(project["events"]))
            for each in second["days"]
            for project in each["projects"]
        ] == [(D, "Workshop", 3600, 1), (D, "app", -180, 0), (day(1), "app", 300, 1)]
        whole = cli_json("report", "--since", D, "--until", day(1))
        assert first["seconds"] + second["seconds"] == whole["seconds"] == 4020
        assert set(second) == {*whole, "changes"}

    def test_json_has_the_tickets_of_the_whole_day(self):
        """ACME-1 loses 40 of its 60 minutes to a new ticket, ACME-2 goes, and so does a whole project."""
        settings, header = '[tickets]\nprefixes = ["ACME"]', "date,start,end,project,ticket"
        path = manual(settings=settings)
        write(
            path,
            [header, f"{D},09:00,10:00,app,ACME-1", f"{D},10:00,10:30,app,ACME-2", f"{D},11:00,12:00,Talk,"],
        )
        cli_json("digest", now="1 07:00")
        write(path, [header, f"{D},09:00,09:20,app,ACME-1", f"{D},09:20,10:00,app,ACME-3"])
        (change,) = cli_json("digest", now="2 08:00")["changes"]
        assert (change["seconds"], change["total_seconds"]) == (-90 * 60, 65 * 60)
        assert [
            (project["name"], ticket["ticket"], ticket["seconds"] / 60)
            for project in change["projects"]
            for ticket in project["tickets"]
        ] == [("app", "ACME-3", 40), ("app", "ACME-1", 20), ("app", None, 5)]

    def test_json_gives_no_whole_day_if_some_of_it_cannot_be_read(self):
        manual(settings=NO_LEDGER)
        cli_json("digest", now="1 07:00")
        self.transcript.unlink()
        manual(f"{D},09:00,10:00,Workshop,,Roadmap", settings=NO_LEDGER)
        (change,) = cli_json("digest", now="2 08:00")["changes"]
        assert (change["total_seconds"], change["projects"]) == (65 * 60, None)
