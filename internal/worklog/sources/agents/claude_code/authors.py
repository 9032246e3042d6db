"""Claude Code's marks of who wrote a user line. Fields are believed before text, and text only at its start."""

from worklog.sources.agents.claude_code.lines import Attachment, Line
from worklog.sources.reading.recorder import Author
from worklog.sources.reading.records import table

# The desktop app sends these with the origin `human`.
_ALWAYS_MACHINES = ("<ci-monitor-event>", "<scheduled-task ")
# Where no field tells.
_BY_OPENING = {
    "<task-notification>": Author.BACKGROUND,
    "Stop hook feedback:": Author.BACKGROUND,
    "Another Claude session sent a message:": Author.MACHINE,
    "<teammate-message": Author.MACHINE,
    "<cross-session-message": Author.MACHINE,
    "Operation stopped by hook": Author.MACHINE,
}
_BY_TURN_ORIGIN = {"human": Author.PERSON, "sdk": None, "task_notification": Author.BACKGROUND}

INSTANTS = ("[Request interrupted", "<bash-input>")
GOAL = "<command-name>/goal</command-name>"
BUILT_IN = "<command-name>"
OUTPUTS = ("<local-command-", "<bash-stdout>", "<bash-stderr>")


def author(record: Line | Attachment, said: str) -> Author | None:
    """None for context, such as a command's expansion."""
    if said.startswith(_ALWAYS_MACHINES):
        return Author.MACHINE
    marked = _by_fields(record)
    if marked not in (None, Author.PERSON):
        return marked
    if marked is None:
        for opening, who in _BY_OPENING.items():
            if said.startswith(opening):
                return who
    return None if record.isMeta is True else Author.PERSON


def _by_fields(record: Line | Attachment) -> Author | None:
    origin = table(record.origin)
    turn_origin = record.turnOrigin if isinstance(record, Line) else None
    is_scheduled = isinstance(record, Line) and (record.scheduledTaskId or turn_origin == "scheduled")
    if is_scheduled or origin.get("subkind") == "scheduled-trigger":
        return Author.MACHINE
    if kind := origin.get("kind"):
        if kind == "task-notification":
            return Author.BACKGROUND
        return Author.PERSON if kind == "human" else Author.MACHINE
    return _BY_TURN_ORIGIN.get(turn_origin, Author.MACHINE) if isinstance(turn_origin, str) else None


def as_typed(said: str) -> str:
    """A custom slash command is stored in tags."""
    if not said.startswith("<command-message>"):
        return said
    parts = [
        said.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0] for tag in ("command-name", "command-args")
    ]
    return " ".join(filter(None, parts)) or said


# Typed input is all that the queue and history.jsonl keep, so there a built-in command is known only by its name.
_BUILT_IN_NAMES = frozenset(
    "add-dir agents allowed-tools android app bashes branch btw bug cd checkpoint chrome clear color compact config "  # noqa: SIM905
    "context continue copy cost desktop diff doctor effort exit export extra-usage fast feedback fork goal help hooks "
    "ide install-github-app install-slack-app ios keybindings login logout mcp memory mobile model new output-style "
    "passes permissions plan plugin plugins privacy-settings quit rc release-notes reload-plugins remote-control "
    "remote-env rename reset resume rewind sandbox settings skills stats status stickers tasks teleport "
    "terminal-setup theme todos upgrade usage vim voice".split()
)


def built_in(typed: str) -> str:
    """The name of the built-in command that was typed, if one was."""
    name = typed[1:].partition(" ")[0].strip() if typed.startswith("/") else ""
    return name if name in _BUILT_IN_NAMES else ""
