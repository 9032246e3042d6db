import shutil
import sqlite3
from collections import Counter
from contextlib import closing

import pytest
from markdown_it import MarkdownIt
from msgspec import to_builtins

from support.history import (
    D,
    append,
    configure,
    day,
    grok_line,
    grok_session,
    meta,
    ms,
    opencode_session,
    pi_line,
    pi_session,
    rollout,
    rollout_path,
    session_of,
    set_mtime,
    turn,
    write,
)
from support.run import (
    AGENTS,
    IN_DATABASES,
    cli,
    cli_json,
    collect,
    install_recording,
    job,
    recordings,
    tree_hash,
    unprivileged,
)
from worklog.operations.browse.conversation import MessageChoice
from worklog.operations.browse.listing import Listing, Query
from worklog.operations.browse.lookup import Lookup
from worklog.operations.browse.show import show

REVERTED = "01a2a222-d1f8-7e73-a2ad-90b8010f43fc"


def listed(*flags, field="id"):
    return [session[field] for session in cli_json("sessions", *flags)["sessions"]]


def prompts(*arguments):
    return [
        message["text"] for message in cli_json("show", *arguments)["messages"] if message["role"] == "user"
    ]


class TestSessions:
    def test_all_agents_by_their_last_line_and_not_their_mtime(self):
        for hour, agent in zip((11, 14, 10, 13, 12, 19, 15, 17, 16, 18), AGENTS, strict=True):
            session_of(agent, [("09:00", f"{hour}:00")], f"id-{hour}")
        assert listed() == [f"id-{hour}" for hour in range(19, 9, -1)]
        assert listed("--limit", 1, field="updated_at") == [f"{D}T19:00:00.000Z"]
        assert listed("--source", "grok") == ["id-12"]

    def test_fields_and_a_fingerprint_that_follows_the_file(self):
        path = rollout(
            turn("09:00"),
            "a",
            title="Probe",
            source={"subagent": {"thread_spawn": {"parent_thread_id": "p"}}},
        )
        (found,) = cli_json("sessions")["sessions"]
        assert found == {
            "id": "a",
            "title": "Probe",
            "automation": False,
            "cwd": "/r/app",
            "updated_at": f"{D}T09:00:00.000Z",
            "source": "codex",
            "originator": "codex-tui",
            "entry_point": "subagent",
            "parent": "p",
            "archived": False,
            "path": str(path),
            "fingerprint": listed(field="fingerprint")[0],
            "discovery": "rollouts",
        }
        append(path, turn("10:00"))
        assert listed(field="fingerprint") != [found["fingerprint"]]

    def test_archived_and_internal_threads_need_all(self):
        rollout(turn("09:00"), "plain")
        rollout(turn("10:00"), "archived", folder="archived_sessions")
        rollout(turn("11:00"), "guardian", source={"subagent": {"other": "guardian"}})
        assert (listed(), listed("--all")) == (["plain"], ["guardian", "archived", "plain"])

    @pytest.mark.parametrize("spelling", ["app", "./app/", "link", "~/app", "app/../app"])
    def test_workspace_however_it_is_spelled(self, home, spelling):
        (home / "app").mkdir()
        (home / "link").symlink_to("app")
        for hour, name in enumerate(("app", "link", "app2"), 10):
            rollout(turn(f"{hour}:00"), name, home / name)
        assert listed("--workspace", spelling) == ["link", "app"]

    def test_a_range_keeps_those_active_in_it(self):
        rollout([*turn("-1 09:00"), *turn("1 09:00")], "around")
        rollout([*turn("09:00"), *turn("2 09:00")], "in")
        assert (listed("--period", D), listed("--until", day(-1))) == (["in"], ["around"])

    def test_files_that_cannot_make_the_list_are_not_opened(self):
        rollout(turn("09:00"), "new")
        set_mtime(old := rollout(turn("-60 09:00"), "old"), "-60 09:00")
        old.chmod(0)
        assert (
            cli_json("sessions", "--limit", 1, "--source", "codex", "--strict", **unprivileged())["sessions"][
                0
            ]["id"]
            == "new"
        )

    @pytest.mark.parametrize("name", [name for name in recordings() if not name.startswith("shell")])
    def test_every_session_of_a_recording_is_listed_once_with_its_title(self, name):
        rows = [row for row in install_recording(name)["sessions"] if not row.get("recovered")]
        cards, _ = Listing(job(), Query(everything=True)).cards()
        unused_forks = name.endswith("fork-parent-deleted")
        assert len(cards) == len({row["id"] for row in rows}) + unused_forks
        by_id = {card.id: to_builtins(card) for card in cards}
        unstated_parents = {"ascout-161f74057d31dcf1": "a92a37a9-cce8-4a9a-8941-65d015cb084d"}  # a teammate's
        for row in rows:
            card = by_id[row["id"]]
            assert (card["title"], card["cwd"], card["parent"]) == (
                row.get("title", card["title"]),
                row.get("project", card["cwd"]),
                row.get("parent", unstated_parents.get(row["id"])),
            )


class TestStateDatabase:
    @pytest.fixture(autouse=True)
    def database(self, home):
        install_recording("codex/0.177-live-wal")
        configure("[sources.codex]\nstate_db = true")
        return home / ".codex/state_5.sqlite"

    def test_rows_in_the_log_are_listed_and_nothing_changes(self, home):
        write(home / ".codex/state_4.sqlite", ["older"])
        before = tree_hash(home)
        assert listed(field="discovery") == ["state_db"] * 2 and listed(field="title")[0] == "Full test run"
        assert (len(listed("--period", "2026-12-25")), listed("--period", D)) == (2, [])
        assert tree_hash(home) == before

    @pytest.mark.parametrize("fault", ["missing", "outside", "another id"])
    def test_a_row_without_its_rollout_is_left_out(self, home, database, fault):
        path = next(home.rglob("*ca45*"))
        if fault == "another id":
            write(path, [meta("09:00", "stranger")])
        else:
            moved = path.rename(home / path.name)
        if fault == "outside":
            with closing(sqlite3.connect(database)) as connection, connection:
                connection.execute(
                    "update threads set rollout_path = ? where id like '%ca45%'", (str(moved),)
                )
        found = cli_json("sessions")
        assert len(found["sessions"]) == 1 and "codex_state_db_stale" in str(found["warnings"])

    @pytest.mark.parametrize("fault", ["missing", "locked", "unknown schema"])
    def test_it_falls_back_to_the_rollouts(self, database, fault):
        with closing(sqlite3.connect(database, isolation_level=None)) as connection:
            connection.executescript("pragma journal_mode = delete")
            connection.executescript("begin exclusive" if fault == "locked" else "drop table threads")
            if fault == "missing":
                database.unlink()
            found = cli_json("sessions")
        assert [session["discovery"] for session in found["sessions"]] == ["rollouts"] * 2
        assert "codex_state_db_unreadable" in str(found["warnings"])


class TestShow:
    def test_a_revert_is_followed(self):
        install_recording("codex/0.177-revert")
        assert prompts(REVERTED) == ["Add a readiness endpoint next to the health check", "Now make it async"]
        messages = cli_json("show", REVERTED, "--undone")["messages"]
        assert [message.get("undone") for message in messages if message["role"] == "user"] == [
            None,
            True,
            True,
            True,
            None,
        ]
        assert messages[1]["phase"] == "commentary" and "phase" not in messages[0]
        assert prompts(REVERTED, "--period", "2026-12-25") == ["Now make it async"]

    @pytest.mark.parametrize("name", [name for name in recordings() if not name.startswith("shell")])
    def test_with_undone_it_agrees_with_events(self, name):
        install_recording(name)
        expected = {}
        for event in collect("2026-01", "2026-12").events:
            if not event.meta.get("recovered"):
                counts = expected.setdefault(event.ref, Counter())
                counts.update(user=event.meta["user_messages"], assistant=event.meta["agent_messages"])
        for id, counts in expected.items():
            lookup = Lookup(job())
            transcript, notices = show(lookup.find(id), MessageChoice(undone=True))
            roles = Counter(
                m.role for m in transcript.messages if not (m.automatic or m.action or m.phase == "plan")
            )
            assert roles == counts
            codes = [notice.code for notice in lookup.notices + notices if notice.level == "warning"]
            assert codes == (
                ["vscode_line_skipped"] if id.startswith("119a72d1") else []
            )  # an undated request

    @pytest.mark.parametrize(
        ("name", "id", "retained", "undone", "inherited"),
        [
            ("codex/0.145-rollback", "01a2", 2, 2, 0),
            ("codex/0.120-fork", "9c92d4", 1, 0, 3),
            ("codex/0.169-fork-paginated", "b6de59", 1, 0, 3),
            ("claude-code/rewind-unicode-cwd", "2878", 2, 1, 0),
            ("claude-code/legacy-1.0", "83a6", 5, 0, 0),
            ("claude-code/legacy-2.0", "98c8", 4, 0, 0),
            ("claude-code/interrupt-queue-error", "2a1f", 5, 0, 0),
            ("claude-code/fork-and-branch", "76d4", 1, 0, 3),
            ("pi/forks", "1cb9a2", 1, 0, 1),
            ("grok/headless-subagent-fork", "ce4373", 1, 0, 2),
            ("opencode/v1-subagent-fork", "Hoki", 1, 0, 2),
        ],
    )
    def test_retained_undone_and_inherited_prompts(self, name, id, retained, undone, inherited):
        install_recording(name)
        typed = [
            m for m in cli_json("show", id, "--undone", "--inherited")["messages"] if m["role"] == "user"
        ]
        assert (len(prompts(id)), *(sum(mark in m for m in typed) for mark in ("undone", "inherited"))) == (
            retained,
            undone,
            inherited,
        )
        # With any exclusion, inherited messages need a known origin, which OpenCode 1.x does not record.
        configure('[[projects]]\nmatch = ["/elsewhere"]\nexclude = true')
        shown = cli("show", id, "--inherited", "--format", "json")
        has_origin = not name.startswith("opencode/v1")
        assert ('"inherited"' in shown.stdout) == (has_origin and inherited > 0)
        assert ("history_missing" in shown.stderr) == (not has_origin)

    def test_a_branch_in_pi_a_rewind_in_grok_and_an_undo_in_opencode(self):
        tree = [("a", None, "user"), ("b", "a", "assistant"), ("c", "b", "user"), ("d", "b", "user")]
        pi_session([pi_line("09:00", role, id, id=id, parentId=parent) for id, parent, role in tree], "pi")
        said = [
            grok_line("09:00", "user_message_chunk", text, _meta={"promptIndex": index})
            for index, text in ((0, "a"), (1, "c"), (1, "d"))
        ]
        grok_session([*said[:2], grok_line("09:00", "rewind_marker", target_prompt_index=1), said[2]], "grok")
        assert prompts("pi") == prompts("grok") == ["a", "d"]
        with (
            closing(
                sqlite3.connect(opencode_session([("09:00", "09:01"), ("10:00", "10:01")]))
            ) as connection,
            connection,
        ):
            connection.execute(
                "update session_v2 set revert = ?", (f'{{"messageID": "s1-user-{ms("10:00")}"}}',)
            )
        assert (len(prompts("s1")), len(prompts("s1", "--undone"))) == (1, 2)

    @pytest.mark.parametrize(
        ("base", "code"), [("gone", "codex_history_missing"), ("r2", "codex_history_loop")]
    )
    def test_a_broken_chain_is_a_notice(self, base, code):
        for hour, (name, earlier) in enumerate((("r1", base), ("r2", "r1")), 10):
            head = meta(f"{hour}:00", "t", history_base={"thread_id": earlier, "end_ordinal_exclusive": 9})
            write(rollout_path(f"{hour}:00", f"t_{name}"), [head, *turn(f"{hour}:00", text=name)])
        assert code in cli("show", "t").stderr and prompts("t") == ["r1", "r2"]

    def test_an_excluded_project_is_not_shown(self):
        configure('[[projects]]\nmatch = ["/r/private"]\nexclude = true')
        rollout(turn("09:00", text="hidden"), "a1", "/r/private")
        rollout(turn("10:00", text="shown"), "a2")
        assert prompts("a") == ["shown"] and "no session" in cli("show", "a1", code=1).stderr

    @pytest.mark.parametrize("agent", ["codex", "claude-code"])
    def test_copies_that_went_apart_are_joined(self, agent, home):
        session_of(agent, [("09:00", "09:01"), ("10:00", "10:01")])
        session_of(agent, [("09:00", "09:01"), ("11:00", "11:01")], root=home / "copy")
        configure(f'[sources.{agent}]\nextra_homes = ["~/copy"]')
        assert len(prompts("s1")) == 3

    def test_a_strangers_meta_is_refused(self):
        rollout([*turn("09:00"), meta("10:00", "stranger"), *turn("10:00")], "a")
        assert "another thread (stranger)" in cli("show", "a", code=1).stderr

    def test_prefix_suffix_and_ambiguity(self):
        rollout(turn("09:00", text="one"), "abc-111", title="First")
        rollout(turn("10:00", text="two"), "abc-222")
        assert (prompts("abc-1"), prompts("222")) == (["one"], ["two"])
        message = cli("show", "abc", code=1).stderr
        assert "abc-111  codex  First" in message and "abc-222" in message
        assert "no session" in cli("show", "zzz", code=1).stderr

    @pytest.mark.parametrize("agent", [agent for agent in AGENTS if agent not in IN_DATABASES])
    def test_a_path_outside_any_home(self, agent, home):
        path = session_of(agent, [("09:00", "09:01")], root=home / "elsewhere")
        found = cli_json("show", path)
        assert (found["session"]["source"], len(found["messages"])) == (agent, 2)

    def test_a_renamed_rollout_by_its_path(self, home):
        shutil.move(rollout(turn("09:00"), "a"), home / "saved.jsonl")
        assert cli_json("show", "saved.jsonl")["session"]["id"] == "a"
        assert "not a session" in cli("show", write(home / "other.jsonl", [{"a": 1}]), code=1).stderr

    def test_an_unreadable_folder_is_counted_and_a_torn_line_ignored(self):
        with rollout(turn("09:00"), "a").open("a") as file:
            file.write('{"timestamp":"2026')
        rollout(turn("-1 09:00"), "b").parent.chmod(0)
        done = cli("show", "a", **unprivileged())
        assert "Fix it" in done.stdout and done.stderr.startswith(
            "warning: codex_file_skipped: 1 file or folder"
        )

    def test_markdown_keeps_a_message_as_it_was_written(self):
        rollout(turn("09:00", text=(text := "```\n<script>\n## Assistant")), "a")
        tokens = MarkdownIt().parse(cli("show", "a", "-f", "markdown").stdout)
        assert [token.content for token in tokens if token.type == "fence"] == [text + "\n", "Done\n"]
