"""What `ledger save` and `ledger status` print."""

from worklog.core import clock, paths
from worklog.render.json import SCHEMA, Json, notice_json
from worklog.render.terminal import Terminal, table
from worklog.render.words import count
from worklog.results.states import LedgerStatus, MachineStatus, SaveResult


def saved_text(saved: SaveResult) -> str:
    return f"Saved {count(saved.days, 'day')} in {paths.short(saved.folder)}; {count(saved.changed, 'file')} changed.\n"


def status_text(status: LedgerStatus, terminal: Terminal) -> str:
    lines = [f"Ledger in {paths.short(status.folder)}"]
    if not status.enabled:
        lines.append("It is off. Set `enabled = true` under [ledger] in the settings file.")
    rows = [_table_row(machine) for machine in status.machines]
    if rows:
        heading = ("Machine", "From (UTC)", "To", "Days", "Sessions", "Commits", "Last save")
        first, *rest = table([heading, *rows], terminal.width, numeric=(3, 4, 5), flexible=(0,))
        lines += ["", terminal.bold(first), *rest]
    elif status.enabled:
        lines.append("It is empty. Run `worklog ledger save`.")
    return "\n".join(lines) + "\n"


def _table_row(machine: MachineStatus) -> tuple[str, ...]:
    first, last = (str(machine.days[0]), str(machine.days[-1])) if machine.days else ("", "")
    counts = map(str, (len(machine.days), machine.sessions, machine.commits))
    last_save = str(machine.last_save.date()) if machine.last_save else "unknown"
    return _machine_label(machine), first, last, *counts, last_save


def _machine_label(machine: MachineStatus) -> str:
    if machine.is_this_one:
        return f"{machine.name} (this one)"
    return machine.name if machine.state == "active" else f"{machine.name} ({machine.state})"


def status_json(status: LedgerStatus) -> Json:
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
                "last_save": machine.last_save and clock.iso(clock.instant(machine.last_save)),
            }
            for machine in status.machines
        ],
        "warnings": list(map(notice_json, status.notices)),
    }
