"""Where turns start and end, told to a recorder in memory."""

import pytest

from support.history import iso, ms
from support.memory import spelled
from worklog.model.session import Session
from worklog.sources.reading.recorder import Recorder
from worklog.sources.reading.request import Request

STEPS = {
    "prompt": lambda recorder, time: recorder.prompt(ms(time), "Fix it"),
    "steer": lambda recorder, time: recorder.prompt(ms(time), "Also", steering=True),
    "inherited": lambda recorder, time: recorder.prompt(ms(time), "Old", inherited=True),
    "reply": lambda recorder, time: recorder.reply(ms(time), "Done"),
    "routine": lambda recorder, time: recorder.work_stamps.append(iso(time).encode()),
    "context": lambda recorder, time: recorder.line(ms(time)),
    "task": lambda recorder, time: recorder.task(ms(time)),
    "end": lambda recorder, time: recorder.end_turn(ms(time) if time else None),
}


def recorded(source, script):
    session = Session(source, "s")
    recorder = Recorder(session, Request())
    for step in script.split(", "):
        name, _, time = step.partition(" ")
        STEPS[name](recorder, time)
    recorder.finish()
    turns = [spelled(*turn, unit=1) for turn in session.turns]
    return turns, [spelled(prompt.at, prompt.until, unit=1) for prompt in session.prompts]


# The script, the turns, and how long each prompt lasts if not as its turn.
INFERRED = {
    "at the last line before the next prompt": (
        "prompt 09:00, reply 09:02, prompt 10:00",
        ["09:00-09:02", "10:00"],
        None,
    ),
    "context does not lengthen it": ("prompt 09:00, reply 09:02, context 09:59", ["09:00-09:02"], None),
    "routine work does": (
        "prompt 09:00, routine 09:01, routine 09:04, prompt 10:00",
        ["09:00-09:04", "10:00"],
        None,
    ),
    "steering joins": (
        "prompt 09:00, steer 09:01, reply 09:05",
        ["09:00-09:05"],
        ["09:00-09:05", "09:01-09:05"],
    ),
    "work after its end is another": ("prompt 09:00, end, reply 09:30", ["09:00", "09:30"], ["09:00"]),
    "a repeated line is none": ("prompt 09:00, reply 09:02, end, reply 09:02", ["09:00-09:02"], None),
    "12 hours of silence do not end it": ("prompt 01:00, reply 13:00", ["01:00-13:00"], None),
    "a second more does": ("prompt 01:00, reply 13:00:01", ["01:00", "13:00:01"], ["01:00"]),
    "an inherited prompt begins none": ("inherited 08:00, prompt 09:00", ["09:00"], None),
}
WRITTEN = {
    "at its recorded end": ("task 09:00, prompt 09:00, end 09:09", ["09:00-09:09"], None),
    "any prompt steers": (
        "task 09:00, prompt 09:01, prompt 09:04, end 09:09",
        ["09:00-09:09"],
        ["09:01-09:09", "09:04-09:09"],
    ),
    "a prompt just before its task joins it": (
        "prompt 09:00, task 09:00:04, end 09:09",
        ["09:00-09:09"],
        None,
    ),
    "an earlier one does not": (
        "prompt 09:00, task 09:00:05, end 09:09",
        ["09:00", "09:00:05-09:09"],
        ["09:00"],
    ),
    "an unfinished task ends at its last line": (
        "task 09:00, routine 09:04, task 12:00",
        ["09:00-09:04", "12:00"],
        [],
    ),
    "a stray between tasks is none": ("task 09:00, end 09:01, routine 17:00", ["09:00-09:01"], []),
    "silence does not end it": ("task 01:00, reply 20:00, end 20:00", ["01:00-20:00"], []),
}


@pytest.mark.parametrize(
    ("source", "script", "turns", "prompts"),
    [("pi", *row) for row in INFERRED.values()] + [("codex", *row) for row in WRITTEN.values()],
    ids=[*INFERRED, *WRITTEN],
)
def test_turns(source, script, turns, prompts):
    assert recorded(source, script) == (turns, turns if prompts is None else prompts)
