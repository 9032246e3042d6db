"""An agent's session. Text in it is raw, and times are `clock` instants."""

from bisect import bisect_right
from operator import itemgetter
from typing import Literal

from msgspec import Struct

from worklog.core.ids import Key
from worklog.model import catalog

Labels = list[tuple[int, str]]  # each name that came into force, such as a model or a branch, with its time
Role = Literal["user", "assistant"]

_time = itemgetter(0)


class Prompt(Struct, gc=False):
    """Also one of the person's other actions."""

    at: int
    until: int  # the end of its turn
    text: str = ""  # its first line, kept only with include_prompts
    headless: bool = False
    recovered: bool = False  # from a list of input, as its transcript is gone
    branch: str = ""  # by the reflog, where the agent did not record one with it


class Message(Struct, gc=False):
    role: Role
    at: int
    text: str
    phase: str = ""
    inherited: bool = False
    undone: bool = False
    automatic: bool = False  # a machine wrote it
    action: bool = False  # the program worded it, for something that the person did
    position: int = 0  # its place by the format's own numbering, for reverts and rewinds


class Session(Struct):
    """One session's own activity, or that of one of its parts.

    Times stand in plain lists, as a large store has millions. A new field needs a look at `session_fields`.
    """

    source: str
    id: str
    part: str = ""  # parts of one session are summed; copies of one part count once
    cwd: str = ""
    remote: str = ""
    repository: str = ""  # as resolved when the ledger saved it
    in_repository: bool = False  # and whether that was one, and not a plain directory
    repositories: dict[str, str] = {}  # likewise for each of `directories`; empty where it stays with `cwd`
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
    unjudged: bool = False  # its authors are not known, as in a ledger of version 1
    created: int = 0
    prompts: list[Prompt] = []
    actions: list[Prompt] = []
    automatic: list[int] = []  # machines' messages
    replies: list[int] = []
    tasks: list[int] = []
    turns: list[tuple[int, int]] = []
    marks: list[int] = []  # enough of the other lines' times to give any day's span
    files: list[tuple[int, str]] = []
    models: Labels = []
    branches: Labels = []
    directories: Labels = []  # where it was at each time, for agents that record that
    messages: list[Message] = []  # the conversation, kept only for `show` and `watch`

    @property
    def key(self) -> Key:
        return self.source, self.id

    def active_times(self) -> list[int]:
        """The times that put it on a day, in no order. For most agents, a line such as `/usage` does not."""
        if catalog.facts(self.source).any_line_counts:
            return self.times()
        return [
            *(prompt.at for prompt in self.prompts + self.actions),
            *self.replies,
            *(() if self.delegated else self.automatic),
        ]

    def times(self) -> list[int]:
        times = [prompt.at for prompt in self.prompts + self.actions]
        return sorted(times + self.automatic + self.replies + self.tasks + self.marks)


def label_at(labels: Labels, at: int) -> str:
    """The model, branch or directory that was in force then."""
    index = bisect_right(labels, at, key=_time)
    return labels[index - 1][1] if index else ""
