"""Finds the person's answers, approvals and refusals among tool results."""

from worklog.core import clock
from worklog.sources.agents.claude_code.lines import Block, Decision, Line, Outcome
from worklog.sources.reading.records import decode_object, text, text_blocks

_REFUSAL = "The user doesn't want to proceed"
_QUICKEST_PERSON = clock.SECOND
_NO_OUTCOME = Outcome()


def is_ordinary(record: Line, result: Block) -> bool:
    """Most results have none of the fields that are looked at below."""
    return (
        record.toolUseResult in (_NO_OUTCOME, None)
        and record.permissionDecision is None
        and record.toolDenialByPerson is None
        and result.is_error is not True
    )


def went_unanswered(record: Line) -> bool:
    """A question that timed out may keep choices made before the person left, and is marked as approved."""
    outcome = record.toolUseResult
    return isinstance(outcome, Outcome) and (outcome.afkTimeoutMs is not None or outcome.answers == {})


def is_decision(record: Line, result: Block, waited: int) -> bool:
    """`waited` is the time from the agent's last line until the tool started, or else until this result."""
    outcome = record.toolUseResult if isinstance(record.toolUseResult, Outcome) else _NO_OUTCOME
    if (outcome.answers and isinstance(outcome.answers, dict)) or record.toolDenialByPerson is True:
        return True
    if isinstance(record.permissionDecision, Decision):
        source = record.permissionDecision.source
        if source in ("user_temporary", "user_permanent"):
            # A host may mark so whatever it allows by itself, but then it takes no time to decide.
            return record.entrypoint == "cli" or waited >= _QUICKEST_PERSON
        return source == "user_reject"
    if result.is_error is True:
        # A tool that was stopped while it ran has this text too; the interrupt that follows stands for that.
        return record.toolCallEnded is None and _output(result).startswith(_REFUSAL)
    return bool(text(outcome.plan)) and True not in (outcome.isAgent, outcome.awaitingLeaderApproval)


def _output(result: Block) -> str:
    try:
        holder = decode_object(b'{"content":' + bytes(result.content) + b"}") or {}
    except RecursionError:
        return ""
    return "".join(text_blocks(holder.get("content"))[:1])
