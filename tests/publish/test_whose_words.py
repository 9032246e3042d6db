"""Output for a client, or for colleagues, holds nothing of any other project."""

import json
import shutil
from pathlib import Path

import pytest

from support.history import (
    D,
    claude_line,
    claude_turn,
    configure,
    day,
    every,
    later,
    line,
    manual,
    patch,
    rollout,
    transcript,
    turn,
    write,
)
from support.machines import Fleet, checkout, rule, work
from support.run import ON_D, cli, cli_json, commit, git, job, minutes, repository
from worklog.history import masked
from worklog.operations.browse.conversation import MessageChoice
from worklog.operations.browse.lookup import Lookup
from worklog.operations.browse.watch import Watch

ACME, GLOBEX = rule("~/acme*", "Acme"), rule("~/globex", "Globex")
MERGER = "GLX-7-secret-merger"


def hiding(glob, how="exclude"):
    return f'[[projects]]\nmatch = ["{glob}"]\n{how} = true\n'


def folder(name):
    (Path.home() / name).mkdir(parents=True, exist_ok=True)
    return Path.home() / name


def asks(time, name, text="Fix it", **fields):
    """A turn that earns 6 minutes."""
    return claude_turn(time, later(time, 1), text, cwd=folder(name), **fields)


def said(*arguments, **options):
    done = cli(*arguments, **options)
    return done.stdout + done.stderr


def described(*flags, period=D):
    rows = cli_json("timesheet", "--period", period, "--by", "ticket", *flags)["rows"]
    return [(row["description"], row["ticket"]) for row in rows]


def lose_sources(home):
    cli("ledger", "save")
    for name in (".claude", ".codex"):
        shutil.rmtree(home / name, ignore_errors=True)


def stored(home):
    """Return the bytes of the ledger and the cache."""
    files = (path for name in (".local", ".cache") for path in (home / name).rglob("*") if path.is_file())
    return b"".join(map(Path.read_bytes, files))


class TestForks:
    def fork(self, source_in, at="08:00", settings=""):
        configure("ledger.enabled = true\n" + settings + ACME + GLOBEX)
        source = rollout(turn(at), id="source", cwd=folder(source_in), title="Merger")
        rollout(turn("11:00"), id="fork", cwd=folder("acme"), title="Merger", forked_from_id="source")
        return source

    @pytest.mark.parametrize("at", ["08:00", "-40 08:00"])
    @pytest.mark.parametrize(("source_in", "is_kept"), [("globex", False), ("acme", True), ("acme2", True)])
    def test_a_title_belongs_to_the_sources_project(self, source_in, is_kept, at):
        self.fork(source_in, at)
        for command in ("timesheet", "report", "events", "sessions"):
            assert ("Merger" in said(command, *ON_D, "--client", "Acme")) == is_kept

    def test_the_ledger_tells_of_a_source_that_is_gone(self, home):
        self.fork("acme", "-40 08:00")
        cli("ledger", "save", "--since", day(-41))
        lose_sources(home)
        assert described() == [("Merger", None)]

    def test_the_title_of_an_unknown_source_is_only_for_the_user(self):
        self.fork("acme").unlink()
        assert "Merger" in said("report", *ON_D)
        assert "Merger" not in said("report", *ON_D, "--client", "Acme") + said("timesheet", *ON_D)

    def test_an_excluded_sources_title_is_neither_shown_nor_saved(self, home):
        self.fork("globex", settings=hiding("~/globex"))
        assert "Merger" not in said("report", *ON_D) + said("show", "fork") + said("ledger", "save")
        assert b"Merger" not in stored(home)


class TestBranches:
    @pytest.fixture(autouse=True)
    def clients(self):
        configure(ACME + GLOBEX)

    def on_branch(self, path, branch):
        commit(repository(path), "-9 09:00", "First")
        git(path, "checkout", "-qb", branch, at="-9 09:05")

    def test_the_first_stays_behind_also_on_a_later_day_of_the_ledger(self, home):
        stays = {"-5 09:00": "globex", "-5 10:00": "acme", "10:00": "acme"}
        transcript([record for at, name in stays.items() for record in asks(at, name, gitBranch=MERGER)])
        for _ in range(2):
            assert described("--client", "Acme") == [("Work on acme", None)]
            assert described("--client", "Globex", period=day(-5)) == [("Secret merger", "GLX-7")]
            lose_sources(home)

    @pytest.mark.parametrize(("branch", "expected"), [("login", "login"), (MERGER, MERGER), (None, None)])
    def test_the_reflog_tells_the_true_one(self, home, branch, expected):
        self.on_branch(home / "globex", MERGER)
        if branch:
            self.on_branch(home / "acme", branch)
        # The start's branch changes after the move, and the agent records that too.
        transcript([*asks("-10 09:00", "globex", gitBranch="main"), *asks("10:00", "acme", gitBranch=MERGER)])
        assert json.loads(cli("events", *ON_D, "--client", "Acme").stdout)["meta"].get("branch") == expected

    def test_one_clients_projects_share_it(self):
        transcript(
            [*asks("09:00", "acme", gitBranch="ACME-1"), *asks("10:00", "acme-web", gitBranch="ACME-1")]
        )
        assert [ticket for _, ticket in described()] == ["ACME-1", "ACME-1"]

    def test_a_project_that_the_agent_only_passed_through_gives_none(self):
        wandering = claude_line("09:02", "assistant", "Looked", cwd=folder("globex"), gitBranch=MERGER)
        transcript([*asks("09:00", "acme", gitBranch="login"), wandering])
        assert json.loads(cli("events", *ON_D, "--client", "Acme").stdout)["meta"]["branch"] == "login"


TITLES = {
    "no rule": ("", False),
    "another client": (rule("~/start", "Globex"), False),
    "the same client": (rule("~/start", "Acme"), True),
    "the same client, but private": (rule("~/start", "Acme") + "private = true\n", False),
    "the same client, but excluded": (rule("~/start", "Acme") + "exclude = true\n", False),
}


@pytest.mark.parametrize(("start_rule", "is_shared"), TITLES.values(), ids=list(TITLES))
def test_a_title_describes_only_its_own_clients_rows(start_rule, is_shared):
    configure(start_rule + ACME + '[tickets]\nprefixes = ["JOB"]')
    title = {"type": "custom-title", "customTitle": "Letter for JOB-1"}
    transcript([*asks("09:00", "start"), *asks("10:00", "acme"), title])
    expected = ("Letter for JOB-1", "JOB-1") if is_shared else ("Work on acme", None)
    assert described()[-1] == described("--client", "Acme")[-1] == expected


class TestExclusion:
    @pytest.fixture(autouse=True)
    def rules(self):
        configure(hiding("~/secret") + hiding("~/acme/private") + ACME)

    def test_show_leaves_out_the_turns_that_were_spent_there(self):
        back_in_acme = claude_line("10:02", "assistant", "The Zebra plan", cwd=folder("acme"))
        transcript(
            [*asks("09:00", "acme"), *asks("10:00", "secret", "Zebra"), back_in_acme, *asks("11:00", "acme")]
        )
        times = [message["time"][11:16] for message in cli_json("show", "s1")["messages"]]
        assert times == ["09:00", "09:01", "11:00", "11:01"]

    @pytest.mark.parametrize("command", ["show", "watch"])
    def test_a_session_cannot_be_named_by_its_file(self, command):
        path = work("secret", "09:00", title="Zebra merger")
        assert (
            said(command, path, code=1) == "error: that session is in a project that your settings exclude.\n"
        )

    def test_watch_leaves_out_a_subagent_that_works_there(self):
        work("acme", "09:00", id="top")
        source = {"subagent": {"thread_spawn": {"parent_thread_id": "top"}}}
        rollout(turn("09:01", text="Zebra"), "helper", folder("secret"), source=source)
        watch = Watch(Lookup(job()).find("top"), MessageChoice())
        assert ([len(snapshot.members) for snapshot in watch.poll()], list(watch.poll())) == ([1], [])

    @pytest.mark.parametrize(("origin", "is_shown"), [("acme", True), ("secret", False)])
    def test_a_fork_inherits_nothing_from_there(self, origin, is_shown):
        copied = asks("09:00", origin, "Zebra")
        original = transcript(copied, "first")
        transcript(
            [*(row | {"forkedFrom": {"sessionId": "first"}} for row in copied), *asks("10:00", "acme")],
            "fork",
        )
        assert ("Zebra" in said("show", "fork", "--inherited", "--strict")) == is_shown
        original.unlink()
        without_original = said("show", "fork", "--inherited")
        assert "Zebra" not in without_original and "Fix it" in without_original
        assert "claude_code_history_missing" in without_original
        configure("")
        assert "Zebra" in said("show", "fork", "--inherited", "--strict")

    def test_a_first_prompt_that_was_written_there_is_no_title(self):
        rollout(
            [line("09:00", "turn_context", cwd=str(folder("secret"))), *turn("09:00", text="Zebra")],
            "s1",
            folder("acme"),
        )
        assert "Zebra" not in said("sessions", "--prompts") + said("show", "s1", "--prompts")

    def test_a_file_that_has_moved_with_its_session_does_not_name_it(self, home):
        write(
            home / ".claude/projects/-home-secret/s1.jsonl",
            [*asks("09:00", "acme"), *asks("10:00", "secret")],
        )
        assert (
            cli_json("sessions")["sessions"][0]["path"]
            == cli_json("show", "s1")["session"]["path"]
            == "s1.jsonl"
        )

    def test_a_deleted_worktree_is_known_from_the_ledger(self, home):
        commit(repository(home / "secret"), "-9 09:00", "First")
        git(home / "secret", "worktree", "add", "-q", home / "fix")
        transcript(asks("09:00", "fix", "Zebra"))
        cli("ledger", "save")
        git(home / "secret", "worktree", "remove", home / "fix")
        assert cli_json("sessions")["sessions"] == []
        assert "Zebra" not in said("show", "s1", code=1)

    def test_a_folder_below_the_start_is_neither_searched_nor_billed(self, home):
        transcript([*asks("09:00", "acme"), *asks("10:00", "acme/private/deep", "Plan the Zebra merger")])
        assert "merger" not in said("search", "Zebra", "--prompts", *ON_D)
        assert minutes() == {"acme": 6}
        lose_sources(home)
        shutil.rmtree(home / "acme")
        assert minutes() == {"acme": 6}

    def test_the_ledger_has_no_name_of_it_on_a_sessions_other_day_or_from_a_second_save(self, home):
        transcript([*asks("-1 09:00", "acme"), *asks("10:00", "secret")])
        for name in ("acme-api", "secret/api"):
            commit(repository(home / name), "09:00", "The same in both clones")
        for _ in range(2):
            cli("ledger", "save")
        assert b"secret" not in stored(home)

    def test_the_notices_of_a_save_do_not_name_it(self, home):
        commit(repository(home / "secret"), "09:00", "First")
        work("secret", "09:00")
        (home / "secret/.git/config").write_text("[broken")
        output = said("ledger", "save")
        assert "git_repo_skipped" in output and "secret" not in output


BELOW = {
    "another client's": ("~/acme", rule("~/acme/lib", "Globex"), {"acme": 6, "lib": 6}),
    "kept from the client": ("~/acme", '[[projects]]\nmatch = ["~/acme/lib"]\n', {"acme": 6, "lib": 6}),
    "private": ("~/other", hiding("~/acme/lib", "private"), {"acme": 6, "lib": 6}),
    "the same client's": ("~/acme", rule("~/acme/lib", "Acme"), {"acme": 12}),
    "a client's, in a start that has none": ("~/other", rule("~/acme/lib", "Globex"), {"acme": 12}),
}


@pytest.mark.parametrize(("acmes", "inner_rule", "expected"), BELOW.values(), ids=list(BELOW))
def test_a_rule_takes_a_folder_below_the_start_from_it(acmes, inner_rule, expected):
    configure(inner_rule + rule(acmes, "Acme"))
    transcript([*asks("09:00", "acme"), *asks("10:00", "acme/lib")])
    assert minutes() == expected


class TestPrivate:
    JOBS = hiding("~/jobs", "private")

    def test_it_is_in_your_own_output_and_in_nothing_for_others(self):
        configure(self.JOBS)
        work("jobs", "14:00", title="Cover letter")
        own = [["report"], ["timesheet"], ["events"], ["sessions"], ["search", "cover"]]
        assert all("Cover letter" in said(*command, *ON_D) for command in own)
        assert "Cover" not in said("standup", *ON_D, "--project", "jobs")
        assert said("digest", *ON_D) == ""

    def test_others_get_what_they_would_without_it(self, home):
        paid = rule("~/paid", "Acme") + "private = true\n"
        settings = self.JOBS + paid + ACME + '[clients.Acme]\nmonthly_cap = "10m"'
        manual(settings=settings)
        work("acme", "-1 09:00")

        def for_others():
            days = ("--since", day(-1), "--until", D)
            return [
                said("standup", now="1 08:00"),
                said("digest", *days),
                said("digest", *days, "-f", "json"),
            ]

        before = for_others()
        work("paid", "-1 12:00")
        commit(repository(home / "jobs"), "09:00", "First")
        (home / "jobs/.git/config").write_text("[broken")
        with work("jobs", *every(30, "06:00", 14)).open("a") as damaged:
            damaged.write("garbage\n" * 99)
        manual(f"{D},05:50,06:10,-,,Daydreaming", f"{D},20:00,21:00,jobs,Acme,Interview", settings=settings)
        warned = {warning["code"] for warning in cli_json("report", *ON_D)["warnings"]}
        assert warned >= {
            "git_repo_skipped",
            "codex_malformed_lines",
            "manual_project_unclear",
            "hours_doubtful",
        }
        assert for_others() == before

    def test_a_closed_bill_has_it_and_a_digests_cap_does_not(self):
        configure(
            rule("~/paid", "Acme")
            + "private = true\n"
            + ACME
            + '[clients.Acme]\nrate = 1\nmonthly_cap = "10m"'
        )
        work("acme", "09:00")
        work("paid", "12:00", title="Audit")
        cli("bills", "close", *ON_D, "--client", "Acme", "--ref", "A-1", "--force")
        assert described("--client", "Acme") == [("Login form", None), ("Audit", None)]
        assert "cap_exceeded" in said("timesheet", *ON_D) and "cap_exceeded" not in said("digest", *ON_D)

    def test_one_rule_of_a_name_makes_all_of_that_project_private(self):
        named = '[[projects]]\nname = "Jobs"\nmatch = ["~/letters"]\n[[projects]]\nname = "Jobs"\nprivate = true\n'
        manual(f"{D},20:00,21:00,Jobs,,Interview", settings=named)
        work("letters", "09:00")
        assert (minutes(), said("digest", *ON_D)) == ({"Jobs": 66}, "")

    def test_another_machines_clone_follows(self, tmp_path):
        fleet = Fleet(tmp_path, self.JOBS)
        for machine, name, start in ((fleet.laptop, "src/cv", "09:00"), (fleet.desk, "jobs", "11:00")):
            machine.use()
            checkout(name)
            work(name, start)
            cli("ledger", "save")
        assert (minutes(), said("digest", *ON_D)) == ({"jobs": 12}, "")


class TestCodexChats:
    FOLDERS = (
        f"~/Documents/Codex/{D}/is-this-rash-serious",
        "~/Documents/Codex/2026-04-21-a-rash-letter-of-notice",
    )

    def chats(self, home):
        for at, name in zip(("09:00", "11:00"), self.FOLDERS, strict=True):
            path = folder(name.removeprefix("~/"))
            records = turn(at, later(at, 1), f"Read {path}/a.md", middle=[patch(at, str(path / "notes.md"))])
            rollout(records, f"chat{at[:2]}", path)

    def everything(self):
        commands = (
            ["report"],
            ["report", "-f", "json"],
            ["standup"],
            ["timesheet", "-f", "json"],
            ["sessions", "-f", "json"],
        )
        return "".join(said(*command, *ON_D, "--prompts") for command in commands)

    def test_they_are_one_project_whose_folders_are_named_nowhere(self, home):
        self.chats(home)
        assert minutes() == {"Codex chats": 12}
        assert described() == [("Work on notes.md", None)]
        assert "rash" not in self.everything() + said("show", "chat09")
        lose_sources(home)
        shutil.rmtree(home / "Documents")
        assert minutes() == {"Codex chats": 12} and b"rash" not in stored(home)

    def test_nor_those_that_the_ledger_has_already(self, home):
        self.chats(home)
        with pytest.MonkeyPatch.context() as earlier_release:
            earlier_release.setattr(masked, "Sealer", lambda mask: str)
            lose_sources(home)
        cli("cache", "clear")  # another release would not use it
        assert b"rash" in stored(home)
        assert minutes() == {"Codex chats": 12} and "rash" not in self.everything()
        cli("ledger", "save")
        assert minutes() == {"Codex chats": 12} and b"rash" not in stored(home)

    def test_nor_in_a_notice(self, home):
        path = repository(home / self.FOLDERS[0].removeprefix("~/"))
        commit(path, "09:00", "First")
        (path / ".git/config").write_text("[broken")
        self.chats(home)
        output = said("report", *ON_D)
        assert "git_repo_skipped" in output and "rash" not in output

    def test_a_rule_can_give_one_a_client(self, home):
        configure(rule(self.FOLDERS[0], "Acme"))
        self.chats(home)
        for _ in range(2):
            assert minutes(clients=["Acme"]) == {"Codex chats": 6} and "rash" not in self.everything()
            lose_sources(home)
            shutil.rmtree(home / "Documents", ignore_errors=True)

    def test_a_rule_can_make_all_private_with_the_rows_that_name_them(self, home):
        manual(f"{day(1)},20:00,21:00,Codex chats,,Reading", settings=hiding("~/Documents/Codex", "private"))
        self.chats(home)
        assert said("digest", "--since", D, "--until", day(1)) == ""

    @pytest.mark.parametrize(
        ("path", "name"),
        [
            (rf"C:\Users\dev\OneDrive\Documents\Codex\{D}\rash\src", "Codex chats"),
            ("/Users/dev/Documents/Codex/shop", "shop"),
            (f"/Users/dev/Codex/{D}/shop", "shop"),
        ],
    )
    def test_which_folders_are_theirs(self, path, name):
        rollout(turn("09:00"), cwd=path)
        assert minutes() == {name: 5} and "rash" not in self.everything()
