"""One module per format. Each is imported only when it is used."""

from collections.abc import Iterable, Iterator
from importlib import import_module

from worklog.errors import UsageError, nearest
from worklog.settings import Settings
from worklog.sources.agent import Agent

AGENTS = {
    "codex": "codex.agent:Codex",
    "claude-code": "claude_code.agent:ClaudeCode",
    "opencode": "opencode.agent:OpenCode",
    "pi": "pi:Pi",
    "grok": "grok:Grok",
}
NAMES = (*AGENTS, "git", "shell", "manual", "ledger")


def chosen(names: Iterable[str]) -> frozenset[str]:
    """The sources that the user named; all of them if none."""
    picked = [name.lower().replace("_", "-") for name in names]
    for name in picked:
        if name not in NAMES:
            raise UsageError(f"unknown source '{name}'. {nearest(name, NAMES)}")
    return frozenset(picked or NAMES)


def enabled(name: str, settings: Settings) -> bool:
    if name == "ledger":
        return settings.ledger.enabled
    if name == "manual":
        return settings.sources.manual.enabled and settings.sources.manual.path is not None
    return bool(getattr(settings.sources, name.replace("-", "_")).enabled)


def agent(name: str, settings: Settings) -> Agent:
    module, _, kind = AGENTS[name].partition(":")
    found: Agent = getattr(import_module(f"{__name__}.{module}"), kind)(settings)
    return found


def agents(settings: Settings, names: frozenset[str]) -> Iterator[Agent]:
    return (agent(name, settings) for name in AGENTS if name in names and enabled(name, settings))
