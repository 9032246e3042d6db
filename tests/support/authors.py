"""One turn of each kind of author, for generated histories. Each takes its start, its end and its directory."""

from typing import NamedTuple

from support.history import claude_line, claude_turn, event, iso, line, prompt, turn


class Kinds(NamedTuple):
    person: list
    machine: list
    background: list  # a machine's too, but it goes on with the turn before it

    @property
    def everyone(self):
        return self.person + self.machine + self.background


def _codex(text="Fix it", trigger=None, middle=lambda start, end: (), before=lambda start: ()):
    def records(start, end, cwd):
        task, *rest = turn(start, end, text, middle=middle(start, end), trigger=trigger)
        return [*before(start), task, line(start, "turn_context", cwd=str(cwd)), *rest]

    return records


def _codex_answer(start, end):
    asked, answered = start + (end - start) / 4, start + (end - start) / 2
    return [
        line(asked, "response_item", type="function_call", name="request_user_input", call_id="q"),
        line(
            answered,
            "response_item",
            type="function_call_output",
            call_id="q",
            output='{"answers":{"q":{"answers":["A"]}}}',
        ),
    ]


def _codex_goal(start):
    content = [{"type": "input_text", "text": '<codex_internal_context source="user_goal">'}]
    return [line(start, "response_item", type="message", role="user", content=content)]


def _codex_interrupt(start, end, cwd):
    return [*_codex()(start, end, cwd)[:-1], event(end, "turn_aborted", reason="interrupted")]


CODEX = Kinds(
    person=[
        _codex(),
        _codex(trigger="user"),
        _codex("Implement the plan."),
        _codex(middle=_codex_answer),
        _codex(middle=lambda start, end: [prompt(start + (end - start) / 2)]),
        _codex(None, "goal", before=_codex_goal),
        _codex_interrupt,
    ],
    machine=[
        _codex("<heartbeat>"),
        _codex("<codex_delegation>"),
        _codex("Automation: Lint\nAutomation ID: lint"),
        _codex("Lint", "automation_cron_scheduled"),
        _codex(None, "goal"),
    ],
    background=[],
)


def _claude(text="Fix it", **fields):
    return lambda start, end, cwd: claude_turn(start, end, text, cwd=cwd, **fields)


def _claude_decision(**fields):
    def records(start, end, cwd):
        first, last = claude_turn(start, end, cwd=cwd)
        return [
            first,
            claude_line(start + (end - start) / 2, "user", [{"type": "tool_result"}], cwd=cwd, **fields),
            last,
        ]

    return records


def _claude_queued(start, end, cwd):
    first, last = claude_turn(start, end, cwd=cwd)
    queued = {"type": "queue-operation", "timestamp": iso(start + (end - start) / 2), "content": "Also this"}
    return [first, queued | {"operation": "enqueue"}, queued | {"operation": "remove"}, last]


CLAUDE_CODE = Kinds(
    person=[
        _claude(),
        _claude(origin={"kind": "human"}),
        _claude(entrypoint="sdk-cli"),
        _claude("<bash-input>ls</bash-input>"),
        _claude("[Request interrupted by user]"),
        _claude("<command-name>/goal</command-name>"),
        _claude_decision(toolUseResult={"answers": {"A?": "B"}}),
        _claude_decision(permissionDecision={"source": "user_reject"}),
        _claude_queued,
    ],
    machine=[
        _claude(scheduledTaskId="a"),
        _claude(isMeta=True, turnOrigin="scheduled"),
        _claude(origin={"kind": "peer"}),
        _claude("<teammate-message>"),
        _claude("<ci-monitor-event>", origin={"kind": "human"}),
    ],
    background=[_claude(origin={"kind": "task-notification"})],
)
