import json
import os

import pytest
import zstandard

from support.history import (
    APP,
    D,
    append,
    compact,
    configure,
    day,
    event,
    iso,
    line,
    meta,
    ms,
    name_thread,
    patch,
    prompt,
    reply,
    rollout,
    rollout_path,
    set_mtime,
    tool_output,
    turn,
    uuid7,
    when,
    write,
)
from support.run import ON_D, cli, cli_json, collect, counts, minutes, warnings
from worklog import Range, Settings
from worklog.sources.agents.codex import index
from worklog.sources.loading import load_agent
from worklog.sources.reading.request import Request

TOKEN = "ghp_" + "x1" * 18


def test_a_day_has_its_own_sessions_and_those_that_reach_into_it():
    rollout(turn("-1 09:00"), "before")
    rollout([*turn("-1 23:00"), *turn("-1 23:30"), reply("00:10")], "over")
    rollout(turn("09:00"), "on")
    rollout(turn("1 09:00"), "after")
    assert counts(D) == [("over", 0, 1), ("on", 1, 1)]
    assert counts(day(-1)) == [("before", 1, 1), ("over", 2, 2)]


def test_an_event_has_the_designed_shape():
    records = [*turn("09:00", "09:42:10.120"), line("09:42:10.120", "turn_context", cwd=APP, model="gpt-5")]
    rollout(records, "abc", title="Readiness probe", cli_version="0.169.0")
    assert json.loads(cli("events", *ON_D).stdout) == {
        "kind": "agent_session",
        "source": "codex",
        "date": D,
        "project": APP,
        "ref": "abc",
        "start": "2026-09-29T09:00:00.000Z",
        "end": "2026-09-29T09:42:10.120Z",
        "title": "Readiness probe",
        "meta": {"agent": "codex", "user_messages": 1, "agent_messages": 1, "tasks": 1}
        | {"originator": "codex-tui", "cli_version": "0.169.0", "model": "gpt-5"},
    }


def test_a_range_within_a_day_cuts_counts_and_span():
    rollout([prompt("09:00"), *(tool_output(f"09:0{minute}") for minute in range(1, 9)), reply("09:09")], "a")
    (found,) = collect(f"{D}T09:02:30", f"{D}T09:06").events
    assert (found.start, found.end, found.meta["user_messages"]) == (when("09:03"), when("09:05"), 0)


def test_a_file_without_session_meta_is_recovered():
    contexts = [line("09:00", "turn_context", cwd=cwd) for cwd in ("/r/other", APP, APP)]
    write(rollout_path("09:00", "from-the-name"), [*contexts, *turn("09:01")])
    write(rollout_path("10:00", "no-directory"), turn("10:00"))
    assert [(e.ref, e.project) for e in collect().events] == [("from-the-name", APP), ("no-directory", "")]
    assert list(minutes()) == ["(no project)", "app"]


def test_a_header_without_envelope_has_local_time(monkeypatch):
    monkeypatch.setenv("TZ", "Asia/Tokyo")
    said = {"type": "message", "role": "user", "content": [{"type": "input_text", "text": "Hello"}]}
    write(rollout_path("08:00", "old"), [{"id": "old", "timestamp": iso("08:00")}, said])
    assert [event.start for event in collect(day(-1)).events] == [when("-1 23:00")]


class TestTitles:
    def test_the_last_name_in_the_index_wins(self, home):
        rollout(turn("09:00"), "a", title="First")
        append(
            home / ".codex/session_index.jsonl",
            ["{broken", {"id": ["a"]}, {"id": "a", "thread_name": "Second"}],
        )
        assert [event.title for event in collect().events] == ["Second"]

    def test_a_missing_index_gives_a_notice_and_fallback_titles(self):
        rollout(turn("09:00", text="private"), "0123456789ab")
        found = collect()
        assert found.events[0].title == "codex session 01234567"
        assert ("codex_index_unreadable", "info") in [
            (notice.code, notice.level) for notice in found.warnings
        ]

    def test_include_prompts_takes_the_first_line_of_each_days_first_prompt(self):
        rollout(
            [*turn("-1 09:00", text="\n  fix  login\nplease"), *turn("09:00", text="x" * 110 + " " + TOKEN)]
        )
        configure("include_prompts = true")
        assert [event.title for event in collect(day(-1), D).events] == ["fix login", "x" * 110 + " [masked]"]

    def test_a_long_prompt_is_cut_to_120(self):
        rollout(turn("09:00", text="y" * 500))
        assert json.loads(cli("events", *ON_D, "--prompts").stdout)["title"] == "y" * 119 + "…"

    @pytest.mark.parametrize(
        ("filler", "title", "codes"), [(999_998, "Last", []), (999_999, "Early", ["codex_index_unreadable"])]
    )
    def test_the_index_is_read_up_to_a_million_lines(self, home, filler, title, codes):
        assert index.MAX_LINES == 1_000_000
        rollout(turn("09:00"), "a", title="Early")
        with (home / ".codex/session_index.jsonl").open("ab") as file:
            file.write(b'{"id":"b"}\n' * filler)
        name_thread("a", "Last")
        found = collect()
        assert (found.events[0].title, [n.code for n in found.warnings if n.level == "warning"]) == (
            title,
            codes,
        )

    @pytest.mark.parametrize(
        "injected", ["# AGENTS.md instructions for /r\nBe brief", "<ide_opened_file>a.py</ide_opened_file>"]
    )
    def test_injected_context_is_no_prompt(self, injected):
        echo = line(
            "09:00",
            "response_item",
            type="message",
            role="user",
            content=[{"type": "input_text", "text": injected}],
        )
        rollout([echo, prompt("09:00", injected), prompt("09:01", "fix login")])
        configure("include_prompts = true")
        assert [(event.title, event.meta["user_messages"]) for event in collect().events] == [
            ("fix login", 1)
        ]


def test_an_excluded_originator_is_dropped_silently_and_counted_by_sources():
    append(rollout(turn("09:00"), "robot", originator="auto-orchestrator"), ["garbage"] * 20)
    rollout(turn("10:00"), "person", originator="auto-orchestrator-2")
    configure('[sources.codex]\nexclude_originators = ["auto-orchestrator"]')
    assert (counts(), warnings()) == ([("person", 1, 1)], [])
    assert cli_json("sources", *ON_D)["sources"][0]["excluded_originators"] == {"auto-orchestrator": 1}


class TestDiscovery:
    def test_live_data_beats_the_archive(self):
        rollout(turn("09:00"), "a")
        rollout([*turn("09:00"), *turn("10:00")], "a", folder="archived_sessions")
        rollout(turn("11:00"), "b", folder="archived_sessions")
        assert [(e.ref, e.meta["user_messages"], e.meta.get("archived")) for e in collect().events] == [
            ("a", 1, None),
            ("b", 1, True),
        ]
        configure("[sources.codex]\ninclude_archived = false")
        assert counts() == [("a", 1, 1)]

    def test_an_old_live_file_still_hides_the_archive(self):
        set_mtime(rollout(turn("-40 09:00"), "a"), "-40 09:00")
        rollout(turn("09:00"), "a", folder="archived_sessions")
        assert counts() == []

    @pytest.mark.parametrize("find_resumed", ["true", "false"])
    @pytest.mark.parametrize(
        ("folder", "found"), [("", 1), ("x/2026/09/29", 1), ("2026/09/29/x", 1), ("x/y/2026/09/29", 0)]
    )
    def test_other_layouts_are_found_up_to_four_folders_deep(self, folder, found, find_resumed):
        rollout(turn("09:00"), folder=f"sessions/{folder}")
        configure(f"[sources.codex]\nfind_resumed = {find_resumed}")
        assert len(counts()) == found

    def test_a_resumed_thread_is_found_in_its_old_folder(self):
        rollout([*turn("-30 09:00"), *turn("09:00")], "old")
        rollout(turn("10:00"), "new")
        assert counts() == [("old", 1, 1), ("new", 1, 1)]
        configure("[sources.codex]\nfind_resumed = false")
        assert counts() == [("new", 1, 1)]

    def test_a_file_in_the_days_folder_is_read_whatever_its_mtime(self):
        set_mtime(rollout(turn("09:00"), "a"), "-400 00:00")
        assert counts() == [("a", 1, 1)]

    def test_links_loops_and_pipes(self, home):
        path = rollout(turn("09:00"), "a", root=home / "disk")
        (home / ".codex").mkdir()
        (home / ".codex/sessions").symlink_to(home / "disk/sessions")
        (path.parent / "rollout-dangling.jsonl").symlink_to("nowhere")
        (path.parent / "rollout-self.jsonl").symlink_to("rollout-self.jsonl")
        (path.parent / "rollout-alias.jsonl").symlink_to(path)
        (path.parent / "up").symlink_to("..")
        os.mkfifo(path.parent / "rollout-pipe.jsonl")
        assert (counts(), warnings()) == ([("a", 1, 1)], [])

    def test_a_name_that_is_not_utf8(self):
        path = write(rollout_path("09:00", os.fsdecode(b"caf\xe9")), [*turn("09:00"), *["garbage"] * 9])
        done = cli("events", *ON_D)
        assert json.loads(done.stdout)["ref"] == "caf\ufffd"
        assert path.name.replace("\udce9", "\ufffd") in done.stderr


class TestCompression:
    def pack(self, path):
        packed = path.with_name(path.name + ".zst")
        packed.write_bytes(zstandard.compress(path.read_bytes()))
        return packed

    def test_alone_beside_its_twin_and_cut_short(self):
        path = rollout([*turn("09:00"), tool_output("09:01", os.urandom(400_000).hex()), *turn("09:02")], "a")
        packed = self.pack(path)
        assert (counts(), warnings()) == ([("a", 2, 2)], [])
        path.unlink()
        assert (counts(), warnings()) == ([("a", 2, 2)], [])
        packed.write_bytes(packed.read_bytes()[:-1000])
        assert (counts(), warnings()) == ([("a", 1, 1)], ["codex_file_skipped"])

    def test_several_frames(self):
        path = rollout(turn("09:00"), "a")
        with self.pack(path).open("ab") as file:
            file.write(zstandard.compress(f"{compact(prompt('10:00'))}\n".encode()))
        path.unlink()
        assert (counts(), warnings()) == ([("a", 2, 1)], [])

    def test_a_file_compressed_after_it_was_listed_is_still_read(self):
        path = rollout(turn("09:00"), "a")
        agent = load_agent("codex", Settings.load())
        (trace,) = agent.find(Request()).traces
        packed = self.pack(path)
        path.unlink()
        assert len(agent.read(trace, Request()).session.prompts) == 1
        packed.unlink()
        assert [notice.code for notice in agent.read(trace, Request()).notices] == ["codex_file_skipped"]


class TestOddLines:
    @pytest.mark.parametrize(("bad", "codes"), [(2, []), (3, ["codex_malformed_lines"])])
    def test_over_a_fifth_of_ten_lines_malformed_is_a_warning(self, bad, codes):
        rollout([prompt("09:00"), *["SECRET garbage"] * bad, *[reply("09:01")] * (8 - bad)], "a")
        assert (counts(), warnings()) == ([("a", 1, 8 - bad)], codes)
        assert "SECRET" not in str(collect().warnings)

    def test_unknown_types_count_for_the_span_and_bookkeeping_for_nothing(self):
        rollout([prompt("09:00"), line("09:30", "hologram"), event("10:00", "thread_name_updated")], "a")
        rollout([*turn("-1 09:00"), event("09:00", "thread_settings_applied"), meta("09:00", "b")], "b")
        assert [(event.ref, event.end) for event in collect().events] == [("a", when("09:30"))]
        assert minutes() == {"app": 5}

    def test_tasks_without_any_known_message_are_a_warning(self):
        rollout(
            [event("09:00", "task_started"), event("09:00", "human_said"), event("09:01", "task_complete")]
        )
        assert warnings() == ["codex_format_unknown"]

    def test_quoted_types_separators_and_lone_surrogates(self):
        odd = [prompt("09:00", "a\ud83d b"), tool_output("09:01", '{"type":"user_message"}')]
        rollout([*odd, json.dumps(prompt("1 09:00", "c\u2028d"), ensure_ascii=False)], "a")
        lines = cli("events", "--since", D, "--prompts").stdout.splitlines()
        assert [(e["title"], e["meta"]["user_messages"]) for e in map(json.loads, lines)] == [
            ("a\ufffd b", 1),
            ("c d", 1),
        ]

    def test_offsets_in_timestamps(self):
        rollout([prompt("09:00"), reply("09:00") | {"timestamp": "2026-09-30T01:00:00+09:00"}], "a")
        assert collect().events[0].end == when("16:00")

    def test_a_last_line_without_a_newline_counts(self):
        path = rollout([prompt("09:00"), reply("09:01")], "a")
        path.write_bytes(path.read_bytes().rstrip())
        assert (counts(), warnings()) == ([("a", 1, 1)], [])

    def test_failed_patches_change_no_file(self):
        failed = event("09:01", "patch_apply_end", success=False, changes={"/r/app/b.py": {}})
        rollout([prompt("09:00"), patch("09:01", "a.py"), failed])
        assert collect().events[0].meta["files_changed"] == ["/r/app/a.py"]


def test_escapes_and_tokens_pass_the_source_raw_and_reach_no_output(home):
    raw = f"\x1b[31mred\x1b]0;owned\x07 {TOKEN[:9]}\x1b[0m{TOKEN[9:]}"
    rollout(
        turn("09:00", text=raw, files=[f"/r/{raw}/a"]),
        "a",
        cwd=f"/r/{raw}",
        originator=raw,
        git={"branch": raw},
    )
    rollout(turn("10:00"), "b", title=raw)
    agent = load_agent("codex", Settings.load())
    assert agent.read(agent.find(Request()).traces[0], Request(prompts=True)).session.prompts[0].text == raw
    configure('include_prompts = true\n[ledger]\nenabled = true\ndir = "~/ledger"')
    commands = [
        ["events"],
        ["standup"],
        ["sources"],
        ["sessions", "-f", "json"],
        ["show", "a"],
        ["digest"],
        ["ledger", "save"],
    ]
    commands += [["report", "-f", form] for form in ("text", "markdown", "json", "html")]
    commands += [["timesheet", "-f", form] for form in ("csv", "ical", "timeclock")] + [
        ["timesheet", "--explain"]
    ]
    outputs = [cli(*command, *ON_D) for command in commands]
    stored = "".join(path.read_text() for path in (home / "ledger").rglob("*.jsonl"))
    for text in [stored, repr(collect()), *(done.stdout + done.stderr for done in outputs)]:
        assert "x1x1" not in text and "\x1b" not in text and "owned" not in text
    assert "red [masked]" in outputs[0].stdout


class TestInheritedHistory:
    def fork(self, id, own):
        copied = [
            meta("-1 09:00", "parent"),
            *turn("-1 09:00"),
            event("-1 09:05", "thread_settings_applied"),
            *turn("-1 10:00"),
        ]
        rollout(
            [record | {"timestamp": iso("08:00")} for record in copied] + own, id, forked_from_id="parent"
        )

    def test_a_fork_counts_only_what_it_adds(self):
        rollout([*turn("-1 09:00"), *turn("-1 10:00")], "parent")
        self.fork(used := uuid7("08:00"), turn("09:00"))
        self.fork(uuid7("08:00", 1), [])
        assert counts(day(-1), D) == [("parent", 2, 2), (used, 1, 1)]

    def test_turns_without_a_uuid7_are_dated_by_started_at(self):
        def task(time, started):
            return [
                event(time, "task_started", turn_id="rollout-1", started_at=ms(started) // 1000),
                prompt(time),
            ]

        rollout(
            [*task("08:00", "-1 09:00"), *task("08:00:00.500", "08:00")],
            id := uuid7("08:00"),
            forked_from_id="p",
        )
        assert counts() == [(id, 1, 0)]

    def test_an_undated_copy_ends_with_the_opening_burst(self):
        copy = [meta("08:00", "parent"), prompt("08:00"), reply("08:00:00.900")]
        rollout([*copy, tool_output("08:00:03"), prompt("08:00:05"), *turn("09:00")], "child")
        (found,) = collect().events
        assert (found.start, found.meta["user_messages"], found.meta["forked_from"]) == (
            when("08:00:03"),
            2,
            "parent",
        )

    def test_an_import_that_was_never_used_is_no_event(self):
        imported = [
            event("09:00", "task_started", turn_id="external-import-turn-1"),
            prompt("09:00"),
            event("09:00", "task_complete"),
        ]
        rollout([*imported, event("09:00", "token_count")])
        assert counts() == []


def test_days_follow_the_zone_without_the_systems_zone_data(monkeypatch):
    rollout(turn("2026-01-25T04:08:00Z"))
    monkeypatch.setenv("PYTHONTZPATH", "")
    assert (
        json.loads(cli("events", "--period", "2026-01", "--tz", "America/Los_Angeles").stdout)["date"]
        == "2026-01-24"
    )
    assert Range.parse("2026-01-24", "2026-01-24", "America/Los_Angeles").start == when("2026-01-24T08:00Z")
