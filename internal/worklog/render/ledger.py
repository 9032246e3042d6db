"""`worklog ledger status`, as text and as JSON."""

from typing import Any

from worklog import files
from worklog.ledger.status import Status
from worklog.render.json import SCHEMA, notice_json
from worklog.render.terminal import Terminal, table


def status_text(status: Status, terminal: Terminal) -> str:
    lines = [f"Ledger in {files.short(status.folder)}"]
    if not status.enabled:
        lines.append("It is off. Set `enabled = true` under [ledger] in the settings file.")
    rows = [
        (
            machine.name + " (this one)" * machine.is_this_one,
            *(map(str, (machine.days[0], machine.days[-1])) if machine.days else ("", "")),
            *map(str, (len(machine.days), machine.sessions, machine.commits)),
        )
        for machine in status.machines
    ]
    if rows:
        heading = ("Machine", "From (UTC)", "To", "Days", "Sessions", "Commits")
        first, *rest = table([heading, *rows], terminal.width, numeric=(3, 4, 5), flexible=(0,))
        lines += ["", terminal.bold(first), *rest]
    elif status.enabled:
        lines.append("It is empty. Run `worklog ledger save`.")
    return "\n".join(lines) + "\n"


def status_json(status: Status) -> dict[str, Any]:
    return {
        "schema": SCHEMA,
        "enabled": status.enabled,
        "dir": status.folder,
        "machines": [
            {
                "name": machine.name,
                "days": machine.days,
                "sessions": machine.sessions,
                "commits": machine.commits,
            }
            for machine in status.machines
        ],
        "warnings": [notice_json(found) for found in status.notices],
    }
