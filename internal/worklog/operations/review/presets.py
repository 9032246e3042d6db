"""The three choices of time settings that the set-up offers."""

from msgspec.structs import replace

from worklog.core import clock
from worklog.model.rules import TimeRules

# In minutes. Other `[time]` settings are left as they are.
PRESETS = {
    "strict": {"idle_gap": 10, "max_turn": 5, "padding": 2},
    "default": {"idle_gap": 15, "max_turn": 15, "padding": 5},
    "generous": {"idle_gap": 30, "max_turn": 30, "padding": 10},
}


def under_preset(name: str, rules: TimeRules) -> TimeRules:
    return replace(rules, **{setting: minutes * 60 for setting, minutes in PRESETS[name].items()})


def summary(rules: TimeRules) -> str:
    gap, turn, padding = map(clock.duration_text, (rules.idle_gap, rules.max_turn, rules.padding))
    return f"Pauses of up to {gap} count. A prompt earns up to {turn}, and a block {padding} more."
