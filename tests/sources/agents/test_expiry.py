"""The warning that Claude Code may have deleted a range's transcripts, which a save in between does not change."""

import pytest

from support.history import APP, claude_turn, ms, set_mtime, transcript, write
from support.run import cli_json

NOW = "2026-12-01T08:00Z"
AUGUST, SEPTEMBER, NOVEMBER = "2026-08-01T09:00Z", "2026-09-15T09:00Z", "2026-11-30T09:00Z"


def warnings_of_september():
    notices = cli_json("timesheet", "--period", "2026-09", now=NOW)["warnings"]
    return [notice["message"] for notice in notices if notice["code"] == "claude_code_history_expired"]


def write_transcripts(times, keep_days=None):
    """Each is the time of a turn, and that at which its file was last written."""
    for number, (at, written) in enumerate(times):
        set_mtime(transcript(claude_turn(at), f"s{number}", keep_days=keep_days), written)


# The transcripts, and the days that may be missing under the usual 30 days.
CASES = {
    "it ran yesterday": ([(NOVEMBER, NOVEMBER)], "2026-09-01 to 2026-09-30"),
    "it has not run since the month": ([(SEPTEMBER, SEPTEMBER)], None),
    "it last ran on 11 October": ([("2026-10-11T09:00Z", "2026-10-11T09:01Z")], "2026-09-01 to 2026-09-10"),
    "an overdue transcript shows that it never cleaned": ([(AUGUST, AUGUST), (NOVEMBER, NOVEMBER)], None),
    "an old transcript that was written to lately shows nothing": (
        [(AUGUST, NOVEMBER), (NOVEMBER, NOVEMBER)],
        "2026-09-01 to 2026-09-30",
    ),
}


@pytest.mark.parametrize(("times", "days"), CASES.values(), ids=list(CASES))
def test_only_days_that_can_be_gone_are_warned_of(times, days):
    write_transcripts(times)
    for _ in ("the first report", "one after its save"):
        assert [f"sessions of {days} may" in message for message in warnings_of_september()] == [True] * bool(
            days
        )


def test_a_launch_that_left_no_transcript_may_have_cleaned_up(home):
    write_transcripts([(SEPTEMBER, SEPTEMBER)])
    typed = {"display": "/exit", "timestamp": ms("2026-10-11T09:00Z"), "project": APP, "sessionId": "none"}
    set_mtime(write(home / ".claude/history.jsonl", [typed]), "2026-10-11T09:00Z")
    for _ in ("the first report", "one after its save"):
        assert ["2026-09-01 to 2026-09-10" in message for message in warnings_of_september()] == [True]


@pytest.mark.parametrize(("oldest_kept", "is_warned"), [(NOVEMBER, True), (AUGUST, False)])
def test_a_longer_period_does_not_hide_what_was_deleted_before(home, oldest_kept, is_warned):
    """A prompt with no transcript is no sign of a clean-up if an older transcript is still there."""
    write_transcripts([(oldest_kept, oldest_kept)], keep_days=365)
    typed = {"display": "Fix it", "timestamp": ms(SEPTEMBER), "project": APP, "sessionId": "gone"}
    write(home / ".claude/history.jsonl", [typed])
    expected = "Claude Code's transcripts of 2026-09-15 are gone. 1 prompt was recovered"
    for _ in ("the first report", "one after its save"):
        assert [message.startswith(expected) for message in warnings_of_september()] == [True] * is_warned
