"""Settings as TOML: the ones in force, and an example to fill in."""

import json
import re
from collections.abc import Iterator
from importlib.resources import files as package_files
from typing import Any

from worklog import files, sources
from worklog.masking import MASK, Masker
from worklog.model import Project
from worklog.settings.schema import Settings, home_zone, masker


def effective(settings: Settings) -> dict[str, Any]:
    """With the defaults that depend on this machine worked out, and secrets masked."""
    from worklog.ledger.store import Ledger

    values = settings.model_dump(mode="json")
    values["timezone"] = str(home_zone(settings))
    for name in sources.AGENTS:
        values["sources"][name.replace("-", "_")]["home"] = str(sources.agent(name, settings).home())
    ledger = Ledger(settings, [])
    values["ledger"] |= {"dir": str(ledger.root), "machine": ledger.machine}
    values["digest"]["notify"] = [redacted_url(url) for url in settings.digest.notify]
    for name, client in settings.clients.items():
        if client.rate is not None:
            values["clients"][name]["rate"] = int(client.rate) if client.rate % 1 == 0 else float(client.rate)
    masked: dict[str, Any] = _masked(values, masker(settings))
    return masked


def redacted_url(url: str) -> str:
    """Any part of a notification URL can be its secret, so only the scheme is kept."""
    scheme = re.match(r"\s*([A-Za-z][\w+.-]{0,20}://)", url)
    return (scheme[1] if scheme else "") + MASK


def _masked(value: Any, mask: Masker) -> Any:
    if isinstance(value, dict):
        return {mask.line(key): _masked(entry, mask) for key, entry in value.items()}
    if isinstance(value, list):
        return [_masked(entry, mask) for entry in value]
    return mask.line(value) if isinstance(value, str) else value


def as_toml(values: dict[str, Any]) -> str:
    return "\n".join(_table(values, "")).strip() + "\n"


def _literal(value: object) -> str:
    # JSON's strings, numbers, booleans and arrays are TOML too.
    return json.dumps(value, ensure_ascii=False)


def _table(values: dict[str, Any], path: str, heading: str = "") -> Iterator[str]:
    def is_nested(value: object) -> bool:
        return isinstance(value, dict) or (
            isinstance(value, list) and any(isinstance(v, dict) for v in value)
        )

    plain = {key: value for key, value in values.items() if value is not None and not is_nested(value)}
    if plain:
        yield from ("", heading)
    yield from (f"{key} = {_literal(value)}" for key, value in plain.items())
    for key, value in values.items():
        name = path + (key if re.fullmatch(r"[A-Za-z0-9_-]+", key) else _literal(key))
        if isinstance(value, dict):
            yield from _table(value, name + ".", f"[{name}]")
        elif is_nested(value):
            for entry in value:
                yield from _table(entry, name + ".", f"[[{name}]]")


def example(recent: list[Project]) -> str:
    text = (package_files("worklog.settings") / "example.toml").read_text(encoding="utf-8")
    if recent:
        text += "\n# Your recent projects. Fill in each one's client.\n"
    rules = (
        f'[[projects]]\nmatch = [{_literal(files.short(project.path))}]\nclient = ""\n' for project in recent
    )
    return text + "\n".join(rules)
