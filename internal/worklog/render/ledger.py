"""What the commands under `ledger` print."""

from worklog.core import clock, paths
from worklog.render.json import SCHEMA, Json, notice_json
from worklog.render.terminal import Terminal, table
from worklog.render.words import count
from worklog.results.states import Forgettable, LedgerStatus, MachineStatus, SaveResult

_NOUNS = {
    "editing": "editor event",
    "keyboard": "keyboard period",
}  # for the kinds of record that are no nouns


def saved_text(saved: SaveResult) -> str:
    return f"Saved {count(saved.days, 'day')} in {paths.short(saved.folder)}; {count(saved.changed, 'file')} changed.\n"


def announcement(folder: str, *, with_prompts: bool) -> str:
    """Return what the user is told once, after the first save."""
    prompts = "prompts' first lines" if with_prompts else "but no prompt's text"
    return (
        f"As agents delete old sessions, worklog keeps what it reads in {paths.short(folder)}: times, titles, "
        f"branches, paths and commits, {prompts}. Only you can read it. `worklog ledger forget` erases from it, "
        "and `enabled = false` under [ledger] turns it off."
    )


def forgettable_text(chosen: Forgettable, terminal: Terminal) -> str:
    """Say what `ledger forget` would erase, and what it cannot."""
    lines = ["This machine has stored nothing of that."] if chosen.is_empty else []
    if chosen.projects:
        rows = [
            (
                paths.short(project.path) or project.name,
                " to ".join(map(str, dict.fromkeys((project.first, project.last)))),
                _counts(project.counts),
            )
            for project in chosen.projects
        ]
        lines.append(f"To erase from {paths.short(chosen.folder)}:")
        lines += (f"  {line}" for line in table(rows, terminal.width - 2, flexible=(0,)))
    if chosen.cached_files:
        lines.append(f"To erase from the cache: what it holds of {count(chosen.cached_files, 'file')}.")
    if chosen.still_in_sources:
        lines.append(
            f"The sources ({', '.join(chosen.sources)}) still hold {_counts(chosen.still_in_sources)} of this, which the "
            "next save of those days will bring back. To prevent that, delete them there. "
            "Of an excluded project, only times come back."
        )
    elif not chosen.is_empty:
        lines.append("The sources hold none of this any more, so it cannot be brought back.")
    if chosen.other_machines:
        lines.append(f"Some was saved by {', '.join(chosen.other_machines)} too. Run the same command there.")
    lines += (
        f"Some is in the ledger of other settings too. Run the same command with --config {paths.short(file)}."
        for file in chosen.other_settings
    )
    return "\n".join(lines) + "\n"


def _counts(by_kind: dict[str, int]) -> str:
    return ", ".join(count(number, _NOUNS.get(kind, kind)) for kind, number in by_kind.items())


def status_text(status: LedgerStatus, terminal: Terminal) -> str:
    lines = [f"Ledger in {paths.short(status.folder)}"]
    if not status.enabled:
        lines.append("It is off, as the settings say `enabled = false` under [ledger].")
    rows = [_table_row(machine) for machine in status.machines]
    if rows:
        heading = ("Machine", "From (UTC)", "To", "Days", "Sessions", "Commits", "Last save")
        first, *rest = table([heading, *rows], terminal.width, numeric=(3, 4, 5))
        lines += ["", terminal.bold(first), *rest]
    elif status.enabled:
        lines.append("It is empty. Any report starts it, and `worklog ledger save` saves all history.")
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
