"""The rules of Claude Code, OpenCode, Pi and Grok that their recordings do not show."""

import sqlite3
from contextlib import closing

import pytest

from support.history import (
    append,
    claude_line,
    claude_turn,
    configure,
    days_ago,
    grok_line,
    grok_session,
    iso,
    ms,
    opencode_message,
    opencode_session,
    pi_line,
    pi_session,
    transcript,
    write,
)
from support.run import (
    ON_D,
    cli,
    cli_json,
    collect,
    counts,
    install_recording,
    minutes,
    process,
    tree_hash,
    warnings,
)


class TestClaudeCode:
    def test_a_fork_whose_original_is_gone_has_its_own_prompts_only(self):
        transcript(
            [
                {"type": "queue-operation", "timestamp": iso("10:00")},
                *claude_turn("09:00"),
                *claude_turn("10:00"),
            ]
        )
        assert counts() == [("s1", 1, 1)]

    def test_one_uuid_is_one_prompt(self):
        record = claude_line("09:00", "user", "Fix it")
        transcript([record] * 4, "a")
        transcript([record], "b")
        assert counts() == [("a", 1, 0)]

    def test_editor_context_is_no_prompt_and_no_title(self):
        context = {"type": "text", "text": "<ide_opened_file>a.py</ide_opened_file>"}
        transcript(
            [
                claude_line("09:00", "user", [context]),
                claude_line("09:01", "user", [context, {"type": "text", "text": "fix login"}]),
            ]
        )
        configure("include_prompts = true")
        assert [(event.title, event.meta["user_messages"]) for event in collect().events] == [
            ("fix login", 1)
        ]

    def test_a_session_of_only_usage_is_nothing(self):
        said = ["<command-name>/usage</command-name>", "<local-command-stdout>3%</local-command-stdout>"]
        transcript([claude_line(f"09:0{minute}", "user", text) for minute, text in enumerate(said)])
        assert (counts(), minutes(), cli_json("sessions")["sessions"]) == ([], {}, [])

    def test_coming_back_later_does_not_lengthen_the_last_turn(self):
        resumed = claude_line("12:00", "assistant", "No response requested.", model="<synthetic>")
        shell = [
            claude_line("13:00", "user", "<bash-input>ls</bash-input>"),
            claude_line("13:00:05", "assistant", "Seen"),
        ]
        transcript([*claude_turn("09:00", "09:02"), resumed, *shell])
        assert minutes() == {"app": 7 + 5}  # the `!` line is an instant

    def test_a_headless_session_taken_up_by_hand_earns_those_prompts(self):
        transcript([*claude_turn("03:00", entrypoint="sdk-cli"), *claude_turn("09:00", "09:01")])
        assert minutes() == {"app": 6}
        assert "headless" not in collect().events[0].meta

    def test_edits_count_unless_they_fail(self):
        edits = [
            {"type": "tool_use", "id": name, "name": "Edit", "input": {"file_path": f"/r/app/{name}"}}
            for name in "ab"
        ]
        results = [{"type": "tool_result", "tool_use_id": name, "is_error": name == "b"} for name in "ab"]
        transcript(
            [
                *claude_turn("09:00", gitBranch="fix"),
                claude_line("09:01", "assistant", edits),
                claude_line("09:02", "user", results),
            ]
        )
        meta = collect().events[0].meta
        assert (meta["files_changed"], meta["branch"], meta["model"]) == (
            ["/r/app/a"],
            "fix",
            "claude-sonnet-4-5",
        )

    def test_a_summary_titles_the_session_whose_line_it_names(self):
        transcript(claude_turn("09:00", version="1.0.128"), "a")
        summary = {"type": "summary", "summary": "About a", "leafUuid": f"user-{iso('09:00')}"}
        transcript([summary, *claude_turn("9 09:00", version="1.0.128")], "b")
        assert [event.title for event in collect().events] == ["About a"]
        assert [event.title for event in collect("2026-10").events] == ["claude-code session b"]

    def test_an_excluded_entry_point(self):
        transcript(claude_turn("09:00", entrypoint="sdk-py"))
        configure('[sources.claude_code]\nexclude_originators = ["sdk-py"]')
        assert counts() == []

    def test_a_range_past_its_retention_is_a_warning(self):
        transcript(claude_turn(days_ago(1)), keep_days=None)
        (found,) = [notice for notice in collect("45d", "today").warnings if notice.level == "warning"]
        assert found.code == "claude_code_history_expired"
        assert (
            f"{days_ago(45).date()} to {days_ago(32).date()}" in found.message
            and "cleanupPeriodDays" in found.message
        )
        assert warnings("30d", "today") == []
        transcript([], keep_days=90)
        assert warnings("45d", "today") == []

    def test_sources_and_timesheet_say_when_the_oldest_transcript_expires(self):
        transcript(claude_turn(days_ago(10)), keep_days=None)
        configure("[ledger]\nenabled = false")
        due = f"expires on {days_ago(-20).date()}"
        assert due in " ".join(cli("sources").stdout.split()) and due in cli("timesheet").stderr
        configure("")
        assert "expires" not in cli("sources").stdout + cli("timesheet").stderr


class TestOpenCode:
    def test_rows_in_the_log_of_a_running_writer_are_read_and_nothing_changes(self):
        path = opencode_session([("09:00", "09:01")])
        with closing(sqlite3.connect(path)) as writer:
            with writer:
                opencode_message(writer, "s1", "10:00", "user", {"text": "Only in the log"})
            names = sorted(path.parent.iterdir())
            assert len(names) == 3
            assert '"user_messages":2' in process("events", *ON_D).stdout
            assert sorted(path.parent.iterdir()) == names

    def test_a_log_without_its_index_is_read_from_a_copy(self, home):
        install_recording("opencode/v1-live-wal")
        (home / ".local/share/opencode/opencode.db-shm").unlink()
        before = tree_hash(home)
        assert len(counts("2026-12")) == 2
        assert tree_hash(home) == before

    def test_credential_tables_are_never_read(self, monkeypatch):
        install_recording("opencode/three-generations")
        tables, connect = set(), sqlite3.connect

        def observed(*arguments, **options):
            connection = connect(*arguments, **options)
            connection.set_authorizer(
                lambda action, table, *_: (action == sqlite3.SQLITE_READ and tables.add(table)) or 0
            )
            return connection

        monkeypatch.setattr(sqlite3, "connect", observed)
        assert len(counts("2026-12")) == 5
        assert "session_v2" in tables and not tables & {"account", "credential", "control_account"}

    def test_a_row_from_the_future_hides_no_later_row(self):
        with (
            closing(sqlite3.connect(opencode_session([("09:00", "09:01"), ("10:00", "10:01")]))) as writer,
            writer,
        ):
            opencode_message(writer, "s1", "09:30", "assistant", {"time": {"created": ms("9 09:00")}})
        assert counts() == [("s1", 2, 2)]

    def test_a_corrupt_database_is_a_warning(self):
        path = opencode_session([("09:00", "09:01")])
        path.write_bytes(path.read_bytes()[:100] + b"\xff" * 20_000)
        assert (counts(), warnings()) == ([], ["opencode_file_skipped"])

    def test_a_locked_database_is_a_warning(self):
        with closing(sqlite3.connect(opencode_session([("09:00", "09:01")]), isolation_level=None)) as writer:
            writer.executescript("pragma journal_mode = delete; begin exclusive")
            assert (
                "opencode_file_skipped: opencode.db could not be read: database is locked"
                in process("events", *ON_D).stderr
            )

    def test_completed_edits_are_changed_files(self):
        def edit(name, status):
            return {"type": "tool", "name": "edit", "state": {"status": status, "input": {"filePath": name}}}

        with closing(sqlite3.connect(opencode_session([("09:00", "09:01")]))) as writer, writer:
            opencode_message(
                writer, "s1", "09:02", "assistant", {"content": [edit("a", "completed"), edit("b", "error")]}
            )
        assert collect().events[0].meta["files_changed"] == ["/r/app/a"]


class TestPi:
    def test_session_dir_in_its_settings(self, home):
        pi_session([pi_line("09:00", "user", "Fix it")], root=home / "elsewhere")
        write(home / ".pi/agent/settings.json", [{"sessionDir": "~/elsewhere/sessions"}])
        assert counts() == [("s1", 1, 0)]

    def test_a_failed_request_is_no_reply_and_a_write_is_a_changed_file(self):
        call = {"type": "toolCall", "id": "t", "name": "write", "arguments": {"path": "src/a.py"}}
        pi_session(
            [
                pi_line("09:00", "user", "Fix it"),
                pi_line("09:01", "assistant", []),
                pi_line("09:02", "assistant", [call]),
            ]
        )
        assert counts() == [("s1", 1, 0)]
        assert collect().events[0].meta["files_changed"] == ["/r/app/src/a.py"]


class TestGrok:
    def test_chunks_of_one_prompt_or_reply_count_once(self):
        first = [
            grok_line("09:00", "user_message_chunk", text, _meta={"promptIndex": 0})
            for text in ("Look", "at this")
        ]
        grok_session([*first, *(grok_line("09:01", "agent_message_chunk", text) for text in ("Se", "en"))])
        assert counts() == [("s1", 1, 1)]
        assert [message["text"] for message in cli_json("show", "s1")["messages"]] == [
            "Look\n\nat this",
            "Seen",
        ]

    @pytest.mark.parametrize("mark", ["hideFromScrollback", "hostTurn"])
    def test_the_programs_own_turns_are_no_prompts(self, mark):
        grok_session(
            [
                grok_line("09:00", "user_message_chunk", "Note", _meta={mark: True}),
                grok_line("09:01", "agent_message_chunk", "Ok"),
            ]
        )
        assert counts() == [("s1", 0, 1)]

    def test_a_lost_summary_is_a_warning_and_the_session_still_counts(self):
        path = grok_session([grok_line("09:00", "user_message_chunk", "Fix it")])
        append(
            path, [grok_line("09:01", "tool_call", toolCallId="t", kind="edit", locations=[{"path": "a.py"}])]
        )
        path.with_name("summary.json").unlink()
        assert (warnings(), collect().events[0].meta["files_changed"]) == (
            ["grok_file_skipped"],
            ["/r/app/a.py"],
        )
