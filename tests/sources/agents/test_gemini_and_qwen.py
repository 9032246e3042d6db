"""The rules of these two that no recording shows."""

import json
import shutil
from hashlib import sha256

import pytest

from support.chats import gemini_chat, gemini_reply, gemini_user, qwen_chat, qwen_line, qwen_turn, typed_log
from support.history import APP, configure, days_ago, iso, later, set_mtime, write
from support.run import cli, cli_json, collect, counts, minutes, warnings

RESUME = {"$set": {"sessionId": "s1"}}


def exchange(start):
    return [gemini_user(start), gemini_reply(later(start, 1))]


def meta():
    (event,) = collect().events
    return event.meta


LAUNCHES = {
    "one prompt at once, never typed, is a script's": (exchange("09:00"), "09:00", [], 0),
    "the log has it": (exchange("09:00"), "09:00", ["08:59:58"], 6),
    "the log has only something long before": (exchange("09:00"), "09:00", ["08:00"], 0),
    "it came minutes after the launch": (exchange("09:00"), "08:55", [], 6),
    "an editor sent two in one launch": (exchange("09:00") + exchange("09:10"), "09:00", [], 16),
    "a script resumed it": ([*exchange("09:00"), RESUME, *exchange("12:00")], "09:00", ["09:00"], 6),
    "a person resumed it": ([*exchange("09:00"), RESUME, *exchange("12:00")], "09:00", ["12:00"], 6),
    "a compression is no new launch": (
        [*exchange("09:00"), RESUME, gemini_user("09:05", "<state_snapshot>…"), *exchange("09:10")],
        "09:00",
        [],
        16,
    ),
}


class TestGemini:
    @pytest.mark.parametrize(("records", "started", "typed", "earned"), LAUNCHES.values(), ids=list(LAUNCHES))
    def test_who_sent_a_prompt(self, records, started, typed, earned):
        gemini_chat(records, started=started, typed=typed)
        assert sum(minutes().values()) == earned

    def test_a_damaged_log_makes_nobody_a_script(self):
        write(gemini_chat(exchange("09:00"), typed=[]).parent.parent / "logs.json", ["[{"])
        assert minutes() == {"app": 6}

    def test_scripts_count_on_request(self):
        gemini_chat(exchange("09:00"), typed=[])
        configure('[time]\ncount_headless = ["headless"]')
        assert minutes() == {"app": 6}

    @pytest.mark.parametrize(
        ("text", "automatic"),
        [
            ("<hook_context>x", 0),
            ("Here is the user's editor context", 0),
            ("Please continue.", 1),
            ("[System: x", 1),
        ],
    )
    def test_the_programs_words_are_no_prompt(self, text, automatic):
        gemini_chat([*exchange("09:00"), gemini_user("12:00", text)])
        assert (meta()["user_messages"], meta().get("automatic_messages", 0), minutes()) == (
            1,
            automatic,
            {"app": 6},
        )

    def test_the_wait_for_an_answer_is_no_turn(self):
        asked = gemini_reply(
            "09:01", toolCalls=[{"name": "ask_user", "status": "success", "timestamp": iso("13:00")}]
        )
        answer = gemini_user(
            "13:00", [{"functionResponse": {"name": "ask_user", "response": {"output": "{}"}}}]
        )
        gemini_chat([gemini_user("09:00"), asked, answer, gemini_reply("13:02")])
        assert minutes() == {"app": 6 + 7}

    @pytest.mark.parametrize(
        ("tool", "status", "earned"), [("ask_user", "success", 6 + 5), ("replace", "cancelled", 6)]
    )
    def test_nor_where_only_the_call_tells_of_it(self, tool, status, earned):
        call = {"name": tool, "status": status, "timestamp": iso("13:00")}
        gemini_chat([gemini_user("09:00"), gemini_reply("09:01", toolCalls=[call])])
        assert minutes() == {"app": earned}

    def test_a_file_with_no_header_takes_no_id_from_a_tool(self):
        chats = gemini_chat(exchange("09:00"), "abcdefgh-1").parent
        reply = gemini_reply("10:01", toolCalls=[{"args": {"sessionId": "tab-1"}}])
        write(chats / "session-2-abcdefgh.jsonl", [gemini_user("10:00"), reply])
        assert counts() == [("abcdefgh-1", 2, 2)]

    def test_a_rewind_undoes_and_a_failure_does_not(self):
        rewound, failed = gemini_user("09:00", "First"), gemini_user("09:05", "Second")
        back = [{"$rewindTo": prompt["id"]} for prompt in (rewound, failed)]
        gemini_chat([rewound, gemini_reply("09:01"), back[0], failed, back[1]])
        assert [message["text"] for message in cli_json("show", "s1")["messages"]] == ["Second"]
        assert counts() == [("s1", 2, 1)]

    @pytest.mark.parametrize("named_by", ["projects.json", "a tool call", "nothing"])
    def test_a_hashed_folder(self, home, named_by):
        hashed = sha256(APP.encode()).hexdigest()
        path = f"{APP}/src/a.py" if named_by == "a tool call" else "src/a.py"
        reply = gemini_reply("09:01", toolCalls=[{"name": "read_file", "args": {"absolute_path": path}}])
        chat = {"sessionId": "s1", "projectHash": hashed, "messages": [gemini_user("09:00"), reply]}
        write(home / f".gemini/tmp/{hashed}/chats/session-1-s1.json", [json.dumps(chat, indent=2)])
        if named_by == "projects.json":
            write(home / ".gemini/projects.json", [{"projects": {"/r/other": "other", APP: "app"}}])
        other = {"sessionId": "s2", "projectHash": hashed, "messages": exchange("10:00")}
        write(home / f".gemini/tmp/{hashed}/chats/session-2-s2.json", [other])
        assert [event.project for event in collect().events] == ["" if named_by == "nothing" else APP] * 2

    def test_a_damaged_document_is_a_warning_and_a_checkpoint_no_session(self, home):
        chats = gemini_chat(exchange("09:00")).parent
        write(chats.parent / "checkpoint-a.json", [{"sessionId": "c", "messages": exchange("10:00")}])
        write(chats / "session-2-s2.json", ['{"sessionId": "s2", "mess'])
        assert (counts(), warnings()) == ([("s1", 1, 1)], ["gemini_file_skipped"])

    def test_a_file_with_no_conversation_is_not_dated_by_its_mtime(self):
        chats = gemini_chat(exchange("09:00")).parent
        write(chats / "session-2-s1.jsonl", [{"sessionId": "s1", "startTime": iso("10:00")}])
        assert cli_json("sessions")["sessions"][0]["updated_at"] == iso("10:00")

    def test_the_sandboxes_home_is_read_too(self, home):
        gemini_chat(exchange("09:00"))
        gemini_chat(exchange("10:00"), "s2", home / ".cache/.gemini")
        assert counts() == [("s1", 1, 1), ("s2", 1, 1)]


class TestGeminisRetention:
    def is_warned_of(self, days):
        return "gemini_history_expired" in warnings(str(days_ago(days).date()))

    @pytest.mark.parametrize(
        ("retention", "kept", "lost"),
        [({"enabled": True}, 29, 32), ({"maxAge": "2w"}, 13, 16), ({"maxAge": "3m"}, 89, 92)],
    )
    def test_the_period_is_its_setting(self, retention, kept, lost):
        gemini_chat(exchange(days_ago(1)), retention=retention)
        assert (self.is_warned_of(kept), self.is_warned_of(lost)) == (False, True)

    @pytest.mark.parametrize("retention", [{"enabled": False}, {"maxAge": "soon"}])
    def test_it_can_be_off(self, retention):
        gemini_chat(exchange(days_ago(1)), retention=retention)
        assert not self.is_warned_of(400) and "gemini_history_expiring" not in cli("sources").stdout

    def test_its_settings_may_have_comments(self, home):
        gemini_chat(exchange(days_ago(1)))
        settings = '{"a": "http://b", // c\n/* d */ "general": {"sessionRetention": {"maxAge": "90d"}}}'
        write(home / ".gemini/settings.json", [settings])
        assert (self.is_warned_of(60), self.is_warned_of(100)) == (False, True)

    def test_a_launch_that_left_no_session_may_have_cleaned_up(self):
        """The folder last changed 20 days ago, so a clean-up then took what is now over 50 days old."""
        chat = gemini_chat(exchange(days_ago(45)), retention={"enabled": True})
        set_mtime(chat, days_ago(45))
        set_mtime(chat.parent, days_ago(20))
        assert (self.is_warned_of(48), self.is_warned_of(55)) == (False, True)

    def test_a_full_folder_shortens_it(self):
        for id, age in (("s1", 5), ("s2", 1)):
            set_mtime(gemini_chat(exchange(days_ago(age)), id, retention={"maxCount": 2}), days_ago(age))
        assert (self.is_warned_of(3), self.is_warned_of(8)) == (False, True)

    def test_it_deletes_nothing_while_it_is_not_used(self):
        set_mtime(gemini_chat(exchange(days_ago(200)), retention={"enabled": True}).parent, days_ago(200))
        assert (self.is_warned_of(60), self.is_warned_of(240)) == (False, True)

    def test_the_ledger_covers_what_it_saved_in_time_and_no_more(self, home):
        """An old session in another directory says nothing of this one's."""
        gemini_chat(exchange(days_ago(100)), "old", folder="other", retention={"enabled": True})
        chats = gemini_chat(exchange(days_ago(50)), retention={"enabled": True}).parent
        configure("[ledger]\nenabled = false")
        assert "gemini_history_expiring" in cli("sources").stdout
        configure("")
        cli("ledger", "save", now=days_ago(45))
        shutil.rmtree(chats)
        gemini_chat(exchange(days_ago(1)), "new", retention={"enabled": True})
        assert counts(str(days_ago(50).date())) == [("s1", 1, 1)]
        assert [self.is_warned_of(days) for days in (90, 50, 40)] == [True, False, True]


def unmarked_turn(**fields):
    return [qwen_line("09:00", "user", "Fix it", **fields), qwen_line("09:01", "assistant", "Done", **fields)]


def decision(time, tool, verdict):
    event = {"uiEvent": {"function_name": tool, "decision": verdict}}
    return qwen_line(time, "system", subtype="ui_telemetry", systemPayload=event)


class TestQwen:
    def test_with_no_snapshot_and_no_log_a_prompt_is_a_scripts(self, home):
        qwen_chat(unmarked_turn())
        assert (minutes(), meta()["headless"]) == ({"app": 0}, True)
        typed_log(home / ".qwen/tmp" / sha256(APP.encode()).hexdigest(), ["09:00"])
        assert minutes() == {"app": 6}

    def test_an_older_release_may_write_no_snapshots(self):
        qwen_chat(unmarked_turn(version="0.9.1"))
        assert minutes() == {"app": 6}

    @pytest.mark.parametrize(
        "marks",
        [
            {"subtype": "cron"},
            {"subtype": "goal_runtime"},
            {"subtype": "notification"},
            {"provenance": "system"},
        ],
    )
    def test_machines_earn_nothing(self, marks):
        late = [qwen_line("12:00", "user", "Go", **marks), qwen_line("12:01", "assistant", "Done")]
        qwen_chat([*qwen_turn("09:00", "09:01"), qwen_line("09:02", "user", "Go", subtype="cron"), *late])
        assert (minutes(), meta()["automatic_messages"]) == ({"app": 6}, 2)

    @pytest.mark.parametrize(
        ("tool", "verdict", "actions"),
        [
            ("edit", "accept", 1),
            ("edit", "auto_accept", 0),
            ("run_shell_command", "accept", 0),
            ("glob", "reject", 1),
        ],
    )
    def test_a_decision_counts_if_its_time_is_known(self, tool, verdict, actions):
        qwen_chat([*qwen_turn("09:00", "09:01"), decision("11:00", tool, verdict)])
        assert meta().get("user_actions", 0) == actions

    def test_a_command_ends_the_turn(self):
        command = qwen_line("09:02", "system", subtype="slash_command", systemPayload={"sentToModel": False})
        late = [
            qwen_line("11:00", "user", "Go", subtype="notification"),
            qwen_line("11:01", "assistant", "Done"),
        ]
        qwen_chat([*qwen_turn("09:00", "09:01"), command, *late])
        assert minutes() == {"app": 6}

    def test_hours_follow_a_change_of_directory(self):
        qwen_chat(qwen_turn("09:00", "09:01") + qwen_turn("12:00", "12:02", cwd="/r/shop"))
        assert minutes() == {"app": 6, "shop": 7}

    def test_an_archived_chat_counts(self):
        qwen_chat(qwen_turn("09:00", "09:01"), folder="chats/archive")
        assert meta()["archived"] is True and cli_json("sessions")["sessions"] == []

    @pytest.mark.parametrize("moved_by", ["variable", "setting"])
    def test_moved_output(self, home, monkeypatch, moved_by):
        qwen_chat(qwen_turn("09:00", "09:01"))
        qwen_chat(qwen_turn("10:00", "10:01", id="s2"), "s2", home / "run")
        if moved_by == "variable":
            monkeypatch.setenv("QWEN_RUNTIME_DIR", str(home / "run"))
        else:
            write(home / ".qwen/settings.json", [{"advanced": {"runtimeOutputDir": "~/run"}}])
        assert counts() == [("s1", 1, 1), ("s2", 1, 1)]

    def test_a_day_of_a_large_chat_is_as_in_the_whole_range(self):
        filler = [{"functionResponse": {"response": {"output": "x" * 200_000}}}]
        records = [
            record
            for day in range(-15, 15)
            for record in (
                *qwen_turn(f"{day} 09:00", f"{day} 09:01"),
                qwen_line(f"{day} 09:02", "tool_result", filler),
            )
        ]
        title = qwen_line("15 09:00", "system", subtype="custom_title", systemPayload={"customTitle": "Late"})
        qwen_chat([*records, title])
        (event,) = collect().events
        assert event.title == "Late" and event in collect("2026-09", "2026-10").events


def scheduled_run(trigger):
    return (
        "Scheduled task: Lint\nTask ID: t1\nSchedule: 0 */4 * * *\nTriggered at: 2026-09-29T09:00:00.000Z\n"
        f"Trigger: {trigger}\nSession: new chat for this run\n\nLint everything."
    )


RUN_SOURCE = ("session_source", {"sourceType": "default", "sourceId": "scheduled_task_run:t1"})
OPENINGS = {
    "a schedule's run": (RUN_SOURCE, scheduled_run("scheduled"), 0),
    "known by its header alone": (("session_model", {}), scheduled_run("scheduled"), 0),
    "known by its source alone": (RUN_SOURCE, "Lint everything.", 0),
    "a run that the person started by hand": (RUN_SOURCE, scheduled_run("manual"), 15),
    "a session that another made": (("parent_session", {"parentSessionId": "s0"}), "Survey the tests", 0),
    "a chat in the daemon": (("session_source", {"sourceType": "default"}), "Scheduled task: why?", 15),
}


@pytest.mark.parametrize(("origin", "words", "earned"), OPENINGS.values(), ids=list(OPENINGS))
def test_qwens_daemon_earns_nothing_but_a_person_who_joins_its_session_does(origin, words, earned):
    source = qwen_line("09:00", "system", subtype=origin[0], systemPayload=origin[1])
    run = [qwen_line("09:00", "user", words, provenance="real_user"), *qwen_turn("09:00", "09:10")[1:]]
    # The source is written again as the file grows.
    qwen_chat([source, *run, source | {"timestamp": iso("11:59")}, *qwen_turn("12:00", "12:01")])
    assert minutes() == {"app": earned + 6}


@pytest.mark.parametrize(
    ("cwd", "hashed", "earned"),
    [
        ("C:\\Work\\Shop", "c:\\work\\shop", 6),
        ("\\\\Nas\\Shop", "\\\\nas\\shop", 6),
        ("/r/Shop", "/r/shop", 0),
    ],
)
def test_qwens_log_goes_by_the_directory_in_lower_case_only_on_windows(home, cwd, hashed, earned):
    qwen_chat(
        [qwen_line("09:00", "user", "Fix it", cwd=cwd), qwen_line("09:01", "assistant", "Done", cwd=cwd)]
    )
    typed_log(home / ".qwen/tmp" / sha256(hashed.encode()).hexdigest(), ["09:00"])
    assert sum(minutes().values()) == earned
