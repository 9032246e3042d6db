"""The records that sources hand on. Text in them is raw, and times are `clock` instants."""

from typing import Literal, NamedTuple

from msgspec import Struct

Level = Literal["info", "warning"]


class Notice(Struct, frozen=True):
    code: str
    level: Level
    source: str
    message: str
    # Set when the message names a project's folder, so that filtered output can withhold it.
    directory: str = ""


def notice(source: str, ending: str, message: str, level: Level = "warning", directory: str = "") -> Notice:
    return Notice(f"{source.replace('-', '_')}_{ending}", level, source, message, directory)


class Prompt(Struct, gc=False):
    at: int
    until: int  # the end of its turn
    text: str = ""  # its first line, kept only with include_prompts
    headless: bool = False


class Message(Struct, gc=False):
    role: Literal["user", "assistant"]
    at: int
    text: str
    phase: str = ""
    inherited: bool = False
    undone: bool = False
    position: int = 0  # its place by the format's own numbering, for reverts and rewinds


class Session(Struct):
    """One session's own activity. Times stand in plain lists, as a large store has millions."""

    source: str
    id: str
    part: str = ""  # parts of one session are summed; copies of one part count once
    cwd: str = ""
    remote: str = ""
    repository: str = ""  # as resolved when the ledger saved it
    title: str = ""
    originator: str = ""
    entry_point: str = ""
    cli_version: str = ""
    parent: str = ""
    forked_from: str = ""
    archived: bool = False
    headless: bool = False
    delegated: bool = False  # a subagent or an internal thread, even if its parent is unknown
    internal: bool = False
    has_messages: bool = False  # of its own, in the window or not
    created: int = 0
    prompts: list[Prompt] = []
    replies: list[int] = []
    tasks: list[int] = []
    turns: list[tuple[int, int]] = []
    marks: list[int] = []  # enough of the other lines' times to give any day's span
    files: list[tuple[int, str]] = []
    models: list[tuple[int, str]] = []
    branches: list[tuple[int, str]] = []
    messages: list[Message] = []  # the conversation, kept only for `show` and `watch`

    def times(self) -> list[int]:
        return sorted([*(prompt.at for prompt in self.prompts), *self.replies, *self.tasks, *self.marks])


def label_before(labels: list[tuple[int, str]], end: int) -> str:
    """The model or branch that was in force just before `end`."""
    return next((name for at, name in reversed(labels) if at < end), "")


class Commit(Struct, frozen=True):
    at: int
    hash: str
    subject: str
    repository: str
    under_root: bool = False
    origin: str = ""  # the same in all clones of a repository


class Command(Struct, frozen=True):
    at: int
    text: str
    cwd: str = ""
    repository: str = ""  # as resolved when the ledger saved it


class ManualEntry(Struct, frozen=True):
    start: int
    end: int
    project: str
    client: str = ""
    note: str = ""

    @property
    def removes(self) -> bool:
        return self.project == "-"


class Activity(Struct):
    """Everything that happened in some stretch of time."""

    sessions: list[Session] = []
    commits: list[Commit] = []
    commands: list[Command] = []
    entries: list[ManualEntry] = []


class Names(NamedTuple):
    name: str
    path: str
    client: str


class Project(Struct, frozen=True, order=True, cache_hash=True):
    """Its text is masked. Masking can make two projects look alike, so `raw` keeps them apart."""

    name: str
    path: str
    client: str = ""
    excluded: bool = False
    raw: Names = Names("", "", "")


NO_PROJECT = Project("(no project)", "", raw=Names("(no project)", "", ""))
