"""`worklog sources`, as text and as JSON."""

from worklog.core import paths
from worklog.core.notices import remedy
from worklog.core.ranges import Range
from worklog.model import catalog
from worklog.render import words
from worklog.render.json import SCHEMA, Json, notice_json, range_json
from worklog.render.terminal import Terminal, wrap
from worklog.results.states import CacheState, Overview, SourceState

_HOW_TO_ENABLE = {
    "manual": "run `worklog add`, or set sources.manual.path,",
    "calendar": "set sources.calendar.files",
    "ledger": "set ledger.enabled = true",
}


def sources_text(overview: Overview, when: Range, terminal: Terminal) -> str:
    lines = [*wrap(f"Sources for {words.range_name(when)} ({when.tz})", terminal.width), ""]
    for state in overview.sources:
        lines.append(f"{terminal.bold(state.name)}: {_headline(state)}")
        if state.enabled and state.name == "git":
            lines.append("  looks in the repositories that you use with agents")
        lines += [f"  looks in {paths.short(path)}" for path in state.places]
        lines += [f"  has history in {paths.short(path)}, which is not read" for path in state.unread_places]
        for suffix, counts in (("", state.originators), (" (excluded)", state.excluded)):
            for originator, count in counts.items():
                if originator or len(counts) > 1:
                    lines.append(
                        f"  {originator or '(no originator)'}: {words.count(count, 'session')}{suffix}"
                    )
        for notice in state.notices:
            style = terminal.alert if notice.level == "warning" else terminal.dim
            text = f"{notice.level}: {notice.code}: {words.with_remedy(notice)}"
            lines += map(style, wrap(text, terminal.width, "    ", first="  "))
    lines += ["", f"{terminal.bold('cache')}: {_cache_headline(overview.cache)}"]
    if overview.unread_agents:
        warning = "worklog cannot read these agents, so their work is missing. Enter it with `worklog add`."
        lines += ["", *map(terminal.alert, wrap(warning, terminal.width))]
    for name, folders in overview.unread_agents.items():
        lines += [f"  {name}: {paths.short(path)}" for path in folders]
    return "\n".join(lines) + "\n"


def _headline(state: SourceState) -> str:
    """Say how much the source found and in how many files, or how to turn it on."""
    if not state.enabled:
        return f"off; {_HOW_TO_ENABLE.get(state.name, f'set sources.{state.name}.enabled = true')} to use it"
    if state.name == "ledger":
        return words.count(state.files, "file")
    origin = words.count(state.files, "file")
    if state.name == "git" and state.count and not state.files:
        origin = "the ledger"
    elif state.name == "git":
        origin = f"{state.files} repositor{'y' if state.files == 1 else 'ies'}"
    noun = catalog.OTHER_SOURCES[state.name].noun if state.name in catalog.OTHER_SOURCES else "session"
    return f"{words.count(state.count, noun)}, from {origin}"


def _cache_headline(cache: CacheState) -> str:
    usage = f"{words.size(cache.size)} in {paths.short(cache.path)}"
    if cache.enabled:
        return usage
    if cache.size:
        return f"off; `worklog cache clear` removes its {usage}"
    return "off, as cache.enabled is false"


def sources_json(overview: Overview, when: Range) -> Json:
    states = overview.sources
    return {
        "schema": SCHEMA,
        "range": range_json(when),
        "sources": [
            {
                "name": state.name,
                "enabled": state.enabled,
                "places": state.places,
                "files": state.files,
                "count": state.count,
                "originators": state.originators,
                "excluded_originators": state.excluded,
                "unread_places": state.unread_places,
            }
            for state in states
        ],
        "unread_agents": [
            {"name": name, "places": folders} for name, folders in overview.unread_agents.items()
        ],
        "cache": {
            "enabled": overview.cache.enabled,
            "path": overview.cache.path,
            "bytes": overview.cache.size,
        },
        "warnings": [
            notice_json(notice) | {"remedy": remedy(notice)} for state in states for notice in state.notices
        ],
    }
