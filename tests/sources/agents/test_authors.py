"""Who wrote each user-side record, and what it earns.

Each row gives the minutes, and then `user_messages`, `user_actions` and `automatic_messages`.
"""

import sqlite3
from contextlib import closing

import pytest

from support.history import (
    APP,
    claude_line,
    claude_turn,
    compact,
    configure,
    day,
    event,
    every,
    grok_line,
    grok_session,
    iso,
    later,
    line,
    ms,
    pi_line,
    pi_session,
    prompt,
    reply,
    rollout,
    transcript,
    turn,
    write,
)
from support.run import ON_D, cli, cli_json, collect, install_recording, minutes

HUMAN = {"origin": {"kind": "human"}}
BEAT = "<heartbeat>\n  <automation_id>watch</automation_id>\n</heartbeat>"
LOOP = "<command-message>babysit</command-message>\n<command-name>/babysit</command-name>"
PICTURE = {"type": "image", "source": {}}
REFUSED = "The user doesn't want to proceed with this tool use."


def outcome():
    metas = [event.meta for event in collect().events]
    counts = (
        sum(meta.get(name, 0) for meta in metas)
        for name in ("user_messages", "user_actions", "automatic_messages")
    )
    return round(sum(minutes().values())), *counts


def titles():
    configure("include_prompts = true")
    return [event.title for event in collect().events]


def table(rows):
    return pytest.mark.parametrize(("records", "expected"), rows.values(), ids=list(rows))


def user(time, content, **fields):
    return claude_line(time, "user", content, **fields)


def done(time):
    return claude_line(time, "assistant", "Done")


def call(time, tool="Bash"):
    return claude_line(time, "assistant", [{"type": "tool_use", "id": "t", "name": tool, "input": {}}])


def result(time, said="ok", failed=False, **fields):
    return user(
        time, [{"type": "tool_result", "tool_use_id": "t", "content": said, "is_error": failed}], **fields
    )


def allowed(time, source, **fields):
    return result(time, permissionDecision={"source": source}, **fields)


def started(time):
    return {"type": "call-started", "timestamp": iso(time), "toolUseId": "t"}


def queue(time, operation, content=None):
    return {"type": "queue-operation", "operation": operation, "timestamp": iso(time), "content": content}


def attached(time, said, **fields):
    queued = {"type": "queued_command", "commandMode": "prompt", "prompt": said} | fields
    return claude_line(time, "attachment", None, attachment=queued)


def fired(said, **fields):
    """The prompt of 09:00 is answered in a minute, and this arrives at 09:10 and is answered at 09:30."""
    return [done("09:01"), *claude_turn("09:10", "09:30", said, **fields)]


ANSWERED = {"toolUseResult": {"answers": {"Colour?": "Blue"}}}
DESKTOP = {"entrypoint": "claude-desktop"}
# Each follows a prompt at 09:00.
CLAUDE_CODE = {
    "a scheduled command": (fired(LOOP, scheduledTaskId="ab", turnOrigin="scheduled"), (6, 1, 0, 1)),
    "a scheduled prompt": (fired("Check", isMeta=True, turnOrigin="scheduled"), (6, 1, 0, 1)),
    "a schedule known only by the line before": (
        [
            done("09:01"),
            claude_line("09:10", "system", None, subtype="scheduled_task_fire"),
            *fired("Check")[1:],
        ],
        (6, 1, 0, 1),
    ),
    "a host's schedule": (
        fired("Lint", origin={"kind": "task-notification", "subkind": "scheduled-trigger"}),
        (6, 1, 0, 1),
    ),
    "an undeclared one": (fired('<scheduled-task name="triage">', **DESKTOP), (6, 1, 0, 1)),
    "a teammate's report": (
        fired("Another Claude session sent a message:\n<teammate-message>"),
        (6, 1, 0, 1),
    ),
    "a teammate's task": (fired('<teammate-message teammate_id="lead">'), (6, 1, 0, 1)),
    "an origin of next year": (fired("Carry on", origin={"kind": "new"}), (6, 1, 0, 1)),
    "the CI monitor, though marked human": (fired("<ci-monitor-event>Failed", **HUMAN), (6, 1, 0, 1)),
    "a person who types a machine's words": (fired("<teammate-message is what?", **HUMAN), (30, 2, 0, 0)),
    "or quotes them further on": (fired("What is <heartbeat> or <scheduled-task name=x>?"), (30, 2, 0, 0)),
    "a background task's notice goes on with the turn": (fired("<task-notification>"), (20, 1, 0, 1)),
    "so does a peer's message in the queue": (
        [call("09:01"), attached("09:02", "Hello", origin={"kind": "peer"}, isMeta=True), done("09:10")],
        (15, 1, 0, 1),
    ),
    "a command's expansion is nothing": (
        [user("09:00:01", "Do this", isMeta=True), done("09:10")],
        (15, 1, 0, 0),
    ),
    "context for an idle agent ends the turn": (fired("Go on", isMeta=True), (6, 1, 0, 0)),
    "so does a reminder": (fired("<system-reminder>Go on</system-reminder>"), (6, 1, 0, 0)),
    "a picture alone": ([done("09:01"), user("11:00", [PICTURE], **HUMAN), done("11:02")], (13, 2, 0, 0)),
    "an answer": (
        [call("09:22", "AskUserQuestion"), result("09:25", **ANSWERED), done("09:35")],
        (40, 1, 1, 0),
    ),
    "the wait for it is no turn": (
        [call("09:01"), result("13:00", **ANSWERED), done("13:02")],
        (6 + 7, 1, 1, 0),
    ),
    "nor is the wait for one that times out": (
        [
            call("09:01"),
            allowed(
                "09:11", "user_temporary", toolUseResult={"answers": {"A?": "B"}, "afkTimeoutMs": 600_000}
            ),
            done("09:40"),
        ],
        (6, 1, 0, 0),
    ),
    "a plan approved": (
        [call("09:12"), result("09:25", toolUseResult={"plan": "x"}), done("09:35")],
        (40, 1, 1, 0),
    ),
    "a plan that a mode approved": (
        [call("09:12"), allowed("09:25", "config", toolUseResult={"plan": "x"}), done("09:35")],
        (20, 1, 0, 0),
    ),
    "a plan that a teammate sent to its lead": (
        [call("09:01"), result("09:25", toolUseResult={"plan": "x", "awaitingLeaderApproval": True})],
        (20, 1, 0, 0),
    ),
    "two approvals by one key press last as one": (
        [
            call("09:01"),
            allowed("11:00", "user_permanent"),
            allowed("11:00:00.200", "user_permanent"),
            done("11:10"),
        ],
        (6 + 15, 1, 1, 0),
    ),
    "an approval is dated when its tool started": (
        [call("09:01"), started("10:00"), allowed("12:00", "user_temporary"), done("12:01")],
        (6 + 20, 1, 1, 0),
    ),
    "a host's own approval takes no time": (
        [
            call("11:00"),
            started("11:00:00.100"),
            allowed("11:05", "user_permanent", **DESKTOP),
            done("11:06"),
        ],
        (20, 1, 0, 0),
    ),
    "a person's in a host does": (
        [call("11:00"), started("11:01"), allowed("11:05", "user_temporary", **DESKTOP), done("11:06")],
        (20 + 10, 1, 1, 0),
    ),
    "though another tool ends while that one runs": (
        [
            call("09:01"),
            started("11:00"),
            user("11:01", [{"type": "tool_result", "tool_use_id": "other"}]),
            allowed("11:05", "user_temporary", **DESKTOP),
            done("11:06"),
        ],
        (20 + 11, 1, 1, 0),
    ),
    "a refusal": ([call("09:24"), result("09:25", REFUSED, failed=True)], (30, 1, 1, 0)),
    "with Esc it is still one action": (
        [
            call("09:01"),
            result("10:00", toolDenialByPerson=True),
            user("10:00:00.010", "[Request interrupted by user]"),
        ],
        (6 + 5, 1, 1, 0),
    ),
    "a rule's denial": (
        [call("09:20"), result("09:27", "Permission for this action", failed=True)],
        (20, 1, 0, 0),
    ),
    "a file that holds a refusal's words": ([call("09:20"), result("09:27", REFUSED)], (20, 1, 0, 0)),
    "an interrupt and a ! line are instants": (
        [
            done("09:24"),
            user("09:25", "[Request interrupted by user]"),
            user("09:30", "<bash-input>ls"),
            done("09:40"),
        ],
        (35, 1, 2, 0),
    ),
    "/goal lasts": (
        [done("09:01"), user("11:00", "<command-name>/goal</command-name>"), done("11:10")],
        (6 + 15, 1, 1, 0),
    ),
    "other commands are nothing": (
        [done("09:01"), user("11:00", "<command-name>/clear</command-name>")],
        (6, 1, 0, 0),
    ),
    "text that only the queue has": (
        [
            call("09:10"),
            queue("09:25", "enqueue", "Use blue"),
            result("09:26"),
            queue("09:26", "remove"),
            done("09:30"),
        ],
        (35, 1, 1, 0),
    ),
    "text that an attachment has too is one prompt": (
        [
            queue("09:25", "enqueue", "Blue"),
            queue("09:26", "remove"),
            attached("09:25", "Blue"),
            done("09:30"),
        ],
        (35, 2, 0, 0),
    ),
    "a schedule's text in the queue": (
        [
            queue("09:25", "enqueue", "Poll"),
            queue("09:26", "remove"),
            attached("09:25", "Poll", isMeta=True),
            done("09:30"),
        ],
        (20, 1, 0, 1),
    ),
    "two peers' texts, delivered before they are removed": (
        [
            *(queue(at, "enqueue", at) for at in ("09:25", "09:26")),
            *(attached(at, at, isMeta=True) for at in ("09:25", "09:26")),
            *(queue("09:27", "remove") for _ in range(2)),
            done("09:30"),
        ],
        (20, 1, 0, 2),
    ),
    "tasks' records in the queue": (
        [
            *(queue("09:25", "enqueue", said) for said in ('{"task_id":"b1"}', "<task-notification>")),
            *(queue("09:26", "remove") for _ in range(2)),
            done("09:40"),
        ],
        (20, 1, 0, 0),
    ),
    "a prompt that waited in the queue is dated at its typing": (
        [done("11:00"), user("11:00:01", "Next", promptSource="queued", sentAtMs=ms("09:05")), done("11:30")],
        (25, 2, 0, 0),
    ),
}


@table(CLAUDE_CODE)
def test_claude_code(records, expected):
    transcript([user("09:00", "Add a basket", **HUMAN), *records])
    assert outcome() == expected


def test_an_unmarked_fork_repeats_no_action_and_no_machines_message():
    lines = [
        user("09:00", "Go"),
        call("09:01"),
        result("09:20", **ANSWERED),
        *claude_turn("10:00", text=LOOP, scheduledTaskId="a"),
    ]
    transcript(lines, "original")
    transcript([*lines, *claude_turn("12:00")], "zfork")
    assert outcome() == (6 + 5 + 5, 2, 1, 1)


def test_what_a_headless_run_allows_itself_earns_nothing():
    sdk = {"entrypoint": "sdk-ts"}
    transcript([user("09:00", "Go", **sdk), call("09:01"), allowed("09:20", "user_temporary", **sdk)])
    assert (minutes(), collect().events[0].meta["headless"]) == ({"app": 0}, True)


def item(time, kind, /, **fields):
    return line(time, "response_item", type=kind, **fields)


def context(time, said):
    return item(time, "message", role="user", content=[{"type": "input_text", "text": said}])


def question(asked, closed, output, tool="request_user_input"):
    return [
        item(asked, "function_call", name=tool, arguments="{}", call_id="q"),
        item(closed, "function_call_output", call_id="q", output=output),
    ]


def command(time, began, **fields):
    execution = {"type": "CommandExecution", "id": "c", "command": ["ls"]} | fields
    return event(time, "item_completed", thread_id="t", turn_id="u", item=execution, started_at_ms=ms(began))


def interrupted(start, end, middle=(), reason="interrupted"):
    return [*turn(start, middle=middle)[:-2], event(end, "turn_aborted", reason=reason)]


BLUE = '{"answers":{"q":{"answers":["Blue"]}}}'
TYPED = turn("09:00", "09:01")
CODEX = {
    "a day of heartbeats": (
        [*TYPED, *(r for at in every(15, "09:15", 50) for r in turn(at, text=BEAT))],
        (6, 1, 0, 50),
    ),
    "a trigger alone tells": (
        [*TYPED, *turn("10:00", "10:10", trigger="automation_cron_scheduled")],
        (6, 1, 0, 1),
    ),
    "and beats the text": (turn("09:00", "09:01", BEAT, trigger="user"), (6, 1, 0, 0)),
    "a delegation": ([*turn("09:00", "09:20", "<codex_delegation>"), *turn("11:00", "11:01")], (6, 1, 0, 1)),
    "the person steers into a heartbeat": (
        turn("09:00", "09:10", BEAT, middle=[prompt("09:05")], trigger="automation_heartbeat_scheduled"),
        (10, 1, 0, 1),
    ),
    "or into an automation that had no message": (
        turn(
            "09:00",
            "09:10",
            None,
            middle=[reply("09:01"), prompt("09:05")],
            trigger="automation_cron_scheduled",
        ),
        (10, 1, 0, 1),
    ),
    "a question about automation": (turn("09:00", "09:01", "Automation: how do I add one?"), (6, 1, 0, 0)),
    "an answer": (turn("09:00", "09:35", middle=question("09:22", "09:25", BLUE)), (40, 1, 1, 0)),
    "the wait for it is no turn": (
        turn("09:00", "13:02", middle=question("09:01", "13:00", BLUE)),
        (6 + 7, 1, 1, 0),
    ),
    "nor for an empty one": (
        turn("09:00", "13:02", middle=question("09:01", "13:00", '{"answers":{}}')),
        (6, 1, 0, 0),
    ),
    "another tool's answers": (
        turn("09:00", "13:02", middle=question("09:01", "13:00", BLUE, "quiz")),
        (20, 1, 0, 0),
    ),
    "a question dismissed": (
        interrupted("09:00", "13:00", question("09:01", "13:00", "aborted by user")),
        (6 + 5, 1, 1, 0),
    ),
    "or left open": (
        interrupted("09:00", "13:00", question("09:01", "13:00", "")[:1]),
        (6 + 5, 1, 1, 0),
    ),
    "but not one that failed, after which the work went on": (
        interrupted("09:00", "13:00", [*question("09:01", "09:01", "unavailable"), reply("12:00")]),
        (20 + 5, 1, 1, 0),
    ),
    "a command denied with no source given": (
        interrupted("09:00", "13:00", [command("13:00", "09:01", status="declined")]),
        (6 + 5, 1, 1, 0),
    ),
    "a command denied": (
        interrupted("09:00", "13:00", [command("13:00", "09:01", source="agent", status="declined")]),
        (6 + 5, 1, 1, 0),
    ),
    "an interrupt": (interrupted("09:00", "13:00"), (20 + 5, 1, 1, 0)),
    "another kind of abort": (interrupted("09:00", "13:00", reason="replaced"), (20, 1, 0, 0)),
    "a ! line is dated at its typing": (
        [
            *TYPED,
            *turn(
                "09:10",
                "12:00",
                None,
                middle=[command("12:00", "09:10", source="user_shell", status="completed")],
            ),
        ],
        (15, 1, 1, 0),
    ),
    "also where only the model's context has it": (
        [*TYPED, *turn("09:10", "12:00", None, middle=[context("12:00", "<user_shell_command>")])],
        (15, 1, 1, 0),
    ),
    "/goal lasts for its first turn only": (
        [
            context("09:00", '<codex_internal_context source="user_goal">'),
            *turn("09:00", "09:10", None, trigger="goal"),
            *turn(
                "09:10", "12:00", None, middle=[context("09:10", '<codex_internal_context source="goal">')]
            ),
        ],
        (15, 0, 1, 2),
    ),
    "the person steers a goal before it has done anything": (
        turn("09:00", "09:11", None, middle=[prompt("09:01")], trigger="goal"),
        (15, 1, 0, 1),
    ),
    "a plan approved": ([*TYPED, *turn("10:00", "10:10", "Implement the plan.")], (6 + 15, 1, 1, 0)),
    "files with no words": (
        turn("09:00", "09:01", "# Files mentioned by the user:\n## My request for Codex:\n"),
        (6, 1, 0, 0),
    ),
}


@table(CODEX)
def test_codex(records, expected):
    rollout(records)
    assert outcome() == expected


def test_a_reply_after_midnight_to_a_heartbeat_is_automation_too():
    rollout([*TYPED, *turn("23:59:30", "1 00:00:30", BEAT)])
    assert collect(day(1)).events[0].meta["headless"] is True


def test_a_bare_list_of_attachments_and_a_hooks_text_are_no_titles():
    rollout([*turn("09:00", text="# Files mentioned by the user:\n\n## a.png: /x/a.png\n"), *turn("09:02")])
    hook = user("10:00", "<user-prompt-submit-hook>Context</user-prompt-submit-hook>")
    transcript([hook, *claude_turn("10:00:01")])
    assert (titles(), outcome()[1]) == (["Fix it", "Fix it"], 3)


THREADS = {
    "a person writes into a scheduled thread": ({"thread_source": "automation"}, None, (6, 1, 0, 1)),
    "Claude Code drives it": ({"originator": "Claude Code", "source": "vscode"}, None, (0, 2, 0, 0)),
    "a headless thread is taken up by hand": (
        {"originator": "codex_exec", "source": "exec"},
        "user",
        (6, 2, 0, 0),
    ),
}


@pytest.mark.parametrize(("fields", "trigger", "expected"), THREADS.values(), ids=list(THREADS))
def test_codex_threads(fields, trigger, expected):
    rollout([*turn("03:00", "03:20", "Automation: Lint"), *turn("09:00", "09:01", trigger=trigger)], **fields)
    assert outcome() == expected


def opencode(home, messages, title="Login"):
    """A database of 1.x. Each message is its time, its role, its one part, and perhaps more of its own fields."""
    (folder := home / ".local/share/opencode").mkdir(parents=True)
    with closing(sqlite3.connect(folder / "opencode.db")) as database, database:
        database.executescript(
            "create table session (id, directory, title, time_created);"
            "create table message (id, session_id, time_created, data); create table part (id, message_id, data);"
        )
        database.execute("insert into session values ('s', ?, ?, ?)", (APP, title, ms("00:00")))
        for id, (time, role, part, *fields) in enumerate(messages):
            data = {"role": role, "time": {"created": ms(time)}} | dict(*fields)
            database.execute("insert into message values (?, 's', ?, ?)", (id, ms(time), compact(data)))
            database.execute("insert into part values (?, ?, ?)", (id, id, compact({"type": "text"} | part)))


SAID, NOTICE = {"text": "Fix it"}, {"text": "Pruned 12 outputs", "ignored": True}
ASKED = {"type": "tool", "tool": "question", "state": {"metadata": {"answers": [["Blue"]]}}}
ASKED["state"]["time"] = {"start": ms("09:02"), "end": ms("11:00")}
DISMISSED = ASKED | {"state": {"error": "The user dismissed this question", "time": ASKED["state"]["time"]}}
OPENCODE = {
    "a plugin's notices": (
        [("09:01", "assistant", SAID), *((at, "user", NOTICE) for at in every(10, "09:10", 12))],
        (6, 1, 0, 12),
    ),
    "one in mid-turn": (
        [
            ("09:01", "assistant", SAID, {"finish": "tool-calls"}),
            ("09:02", "user", NOTICE),
            ("09:10", "assistant", SAID),
        ],
        (15, 1, 0, 1),
    ),
    "a command run as a subtask": (
        [("11:00", "user", {"type": "subtask", "command": "review"}), ("11:08", "assistant", SAID)],
        (5 + 13, 2, 0, 0),
    ),
    "a picture alone": ([("11:00", "user", {"type": "file", "mime": "image/png"})], (10, 2, 0, 0)),
    "a ! line": (
        [("11:00", "user", {"text": "The following tool was executed by the user", "synthetic": True})],
        (10, 1, 1, 0),
    ),
    "an answer": ([("09:01", "assistant", ASKED), ("11:03", "assistant", SAID)], (7 + 8, 1, 1, 0)),
    "a question dismissed": ([("09:01", "assistant", DISMISSED)], (7 + 5, 1, 1, 0)),
    "an interrupt": (
        [("11:00", "assistant", SAID, {"error": {"name": "MessageAbortedError"}})],
        (25, 1, 1, 0),
    ),
}


@table(OPENCODE)
def test_opencode(home, records, expected):
    opencode(home, [("09:00", "user", SAID), *records])
    assert outcome() == expected


def pi(time, role, **fields):
    return pi_line(time, role, "", message={"role": role, "content": "Text"} | fields)


PI = {
    "an answer": (
        [
            pi("09:01", "assistant"),
            pi("11:00", "toolResult", toolName="ask_user_question"),
            pi("11:02", "assistant"),
        ],
        (6 + 7, 1, 1, 0),
    ),
    "a question that failed": (
        [pi("09:01", "assistant"), pi("11:00", "toolResult", toolName="ask_user_question", isError=True)],
        (6, 1, 0, 0),
    ),
    "a ! line": ([pi("09:01", "assistant"), pi("11:00", "bashExecution")], (6 + 5, 1, 1, 0)),
    "an interrupt": ([pi("11:00", "assistant", stopReason="aborted")], (20 + 5, 1, 1, 0)),
    "an extension's message": (
        [
            pi("09:01", "assistant"),
            {"type": "custom_message", "timestamp": iso("09:10")},
            pi("09:30", "assistant"),
        ],
        (6, 1, 0, 1),
    ),
    "a subagent by its name": (
        [pi("09:01", "assistant"), {"type": "session_info", "name": "subagent-reviewer-0a1b2c3d-1"}],
        (0, 0, 0, 1),
    ),
}


@table(PI)
def test_pi(records, expected):
    pi_session([pi("09:00", "user"), *records])
    assert outcome() == expected


def test_an_extensions_message_is_shown_as_automatic():
    pi_session(
        [pi("09:00", "user"), {"type": "custom_message", "timestamp": iso("09:10"), "content": "Ping"}]
    )
    last = cli_json("show", "s1")["messages"][-1]
    assert (last["text"], last["automatic"]) == ("Ping", True)


def test_pis_other_subagents(home):
    exchange = [pi("10:00", "user"), pi("10:01", "assistant")]
    nested = home / ".pi/agent/sessions/--r-app--/2026-09-29T09-00-00-000Z_top/run1/child.jsonl"
    nested.parent.mkdir(parents=True)
    pi_session(exchange, "child").rename(nested)
    pi_session([pi("11:00", "user", content="<!-- pi-herdr-task: 7 -->"), pi("11:01", "assistant")], "pane")
    assert (outcome(), collect().events[0].meta["parent"]) == ((0, 0, 0, 2), "top")


def test_a_pi_branch_of_december_2025_inherits(home):
    header = {
        "type": "session",
        "id": "b",
        "timestamp": iso("11:00"),
        "cwd": APP,
        "branchedFrom": "/x/2025_a.jsonl",
    }
    write(
        home / ".pi/agent/sessions/--r-app--/2025_b.jsonl", [header, pi("09:00", "user"), pi("11:00", "user")]
    )
    assert (outcome(), collect().events[0].meta["forked_from"]) == ((5, 1, 0, 0), "a")


def notified(description):
    return [
        grok_line("09:01", "subagent_spawned", child_session_id="c", description=description),
        grok_line("09:10", "subagent_finished", child_session_id="c"),
        grok_line(
            "09:10", "user_message_chunk", "Ended", _meta={"promptIndex": 1, "hideFromScrollback": True}
        ),
        grok_line("09:30", "agent_message_chunk", "Seen"),
    ]


GROK = {
    "a subagent's notice goes on with the turn": (notified("Survey the code"), (20, 1, 0, 1)),
    "a schedule's does not": (notified("loop: Poll (every 1 minute)"), (6, 1, 0, 1)),
    "a ! line": (
        [grok_line("11:00", "user_message_chunk", content={"_meta": {"bash_command": "ls"}})],
        (11, 1, 1, 0),
    ),
    "an interrupt": ([grok_line("11:00", "turn_completed", stop_reason="cancelled")], (25, 1, 1, 0)),
}


@table(GROK)
def test_grok(records, expected):
    grok_session(
        [
            grok_line("09:00", "user_message_chunk", "Go"),
            grok_line("09:01", "agent_message_chunk", "Done"),
            *records,
        ]
    )
    assert outcome() == expected


@pytest.mark.parametrize("counted", ["false", "true"])
def test_a_day_of_only_machines_is_automation_whatever_count_headless_says(counted):
    configure(f"[time]\ncount_headless = {counted}")
    rollout([*turn("-1 09:00"), *turn("09:00", "09:20", BEAT)])
    assert (minutes(), collect().events[0].meta["headless"]) == ({"app": 0}, True)
    assert "Automation: 1 run in app" in cli("report", *ON_D).stdout


def test_a_turn_that_runs_past_midnight_is_no_automation_for_a_notice():
    transcript([user("-1 23:55", "Go"), *claude_turn("00:02", "00:05", "<task-notification>")])
    assert "Automation" not in cli("report", *ON_D).stdout and minutes() == {"app": 10}


def test_titles_are_the_typed_words(home):
    wrapped = [
        "\n# Files mentioned by the user:\n\n## a.png: /x/a.png\n\n## My request for Codex:\nFix it",
        '<in-app-browser-context source="ui">A page</in-app-browser-context>\n\n## My request:\nFix it',
        "<realtime_delegation>\n  <input>Fix it</input>\n  <transcript_delta>Um</transcript_delta>",
        "[Image #1] Fix it",
    ]
    for at, said in zip(every(10, "07:00", 4), wrapped, strict=True):
        rollout(turn(at, text=said))
    rollout([*turn("08:00", text="<codex_delegation>Port"), *turn("08:10")], title="<codex_delegation> Port")
    opencode(home, [("09:00", "user", SAID)], f"New session - {iso('09:00')}")
    transcript([user("10:00", "Operation stopped by hook: not now"), *claude_turn(later("10:00", 1))])
    pi_session(
        [
            pi(
                "11:00",
                "user",
                content='<skill name="review" location="/x">\nRead the diff.\n</skill>\n\nFix it',
            )
        ]
    )
    assert titles() == ["Fix it"] * 7 + ["/skill:review Fix it"]


def test_show_marks_machines_and_includes_plans():
    install_recording("codex/0.177-answers-plans")
    rollout([*turn("09:00", text=BEAT), *turn("10:00")], "beat")
    assert [said.get("automatic") for said in cli_json("show", "beat")["messages"]] == [
        True,
        None,
        None,
        None,
    ]
    assert "09:00 · automatic" in cli("show", "beat").stdout
    messages = cli_json("show", "fb4913")["messages"]
    assert [said["text"] for said in messages if said.get("phase") == "plan"] == [
        "Use one table.\n",
        "Use two tables.\n",
    ]
    assert [said["text"] for said in messages if said.get("action")] == ["Implement the plan."]
