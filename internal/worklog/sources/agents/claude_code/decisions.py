"""Finds the person's answers, approvals and refusals among tool results."""

from worklog.core import clock
from worklog.sources.agents.claude_code.lines import ContentPart, Decision, Line, Outcome
from worklog.sources.reading.records import content_texts, decode_object, text

_REFUSAL = "The user doesn't want to proceed"
_QUICKEST_PERSON = clock.SECOND
_NO_OUTCOME = Outcome()


def is_ordinary(record: Line, result: ContentPart) -> bool:
    """Return whether a result has none of the fields that can show a decision.

    Most have none, and this test is quick.
    """
    return (
        record.toolUseResult in (_NO_OUTCOME, None)
        and record.permissionDecision is None
        and record.toolDenialByPerson is None
        and result.is_error is not True
    )


def went_unanswered(record: Line) -> bool:
    """Return whether the result is that of a question that timed out or got no answer.

    Ask this before `is_decision`: such a question is marked as approved, and may keep choices made before the
    person left.
    """
    outcome = record.toolUseResult
    return isinstance(outcome, Outcome) and (outcome.afkTimeoutMs is not None or outcome.answers == {})


def is_decision(record: Line, result: ContentPart, waited: int) -> bool:
    """Return whether a result shows that the person answered a question, or approved or refused a tool or a plan.

    `waited` is the time from the agent's last line until the tool started, or else until this result.
    """
    outcome = record.toolUseResult if isinstance(record.toolUseResult, Outcome) else _NO_OUTCOME
    if (outcome.answers and isinstance(outcome.answers, dict)) or record.toolDenialByPerson is True:
        return True
    if isinstance(record.permissionDecision, Decision):
        source = record.permissionDecision.source
        if source in ("user_temporary", "user_permanent"):
            # An editor or the desktop app marks its automatic approvals the same way, but those take no time.
            return record.entrypoint == "cli" or waited >= _QUICKEST_PERSON
        return source == "user_reject"
    if result.is_error is True:
        # A tool that was stopped while it ran has this text too; the interrupt that follows stands for that.
        return record.toolCallEnded is None and _output_text(result).startswith(_REFUSAL)
    return bool(text(outcome.plan)) and True not in (outcome.isAgent, outcome.awaitingLeaderApproval)


def _output_text(result: ContentPart) -> str:
    """Decode a tool's output, which was left as raw JSON, and return its first text."""
    try:
        wrapper = decode_object(b'{"content":' + bytes(result.content) + b"}") or {}
    except RecursionError:
        return ""
    return "".join(content_texts(wrapper.get("content"))[:1])
