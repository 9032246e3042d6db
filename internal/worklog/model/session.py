"""The record of an agent's session. Its text is not yet masked, and its times are instants, as in `clock`."""

from bisect import bisect_right
from operator import itemgetter
from typing import Literal

from msgspec import Struct

from worklog.core.ids import Key
from worklog.model import catalog

Labels = list[tuple[int, str]]  # in order: when a model, branch or directory came into force, and its name
Role = Literal["user", "assistant"]

_time = itemgetter(0)


class Prompt(Struct, gc=False, array_like=True):
    """A prompt that starts a turn. The person's other actions are kept in the same record."""

    at: int
    until: int  # the end of its turn
    text: str = ""  # its first line, kept only with include_prompts
    # It came through a script, an SDK or a chat channel, and no mark says who wrote it.
    headless: bool = False
    recovered: bool = False  # taken from the agent's input history, as its transcript is gone
    branch: str = ""  # from the reflog, where the agent recorded none for this prompt
    relayed: bool = False  # it came through a chat channel, so only its pace can show it to be the person's


class Message(Struct, gc=False):
    """One message of a conversation, as `show` and `watch` print it."""

    role: Role
    at: int
    text: str
    phase: str = ""
    inherited: bool = False
    undone: bool = False
    automatic: bool = False  # a machine wrote it
    action: bool = False  # the program worded it, for something that the person did
    position: int = 0  # its number in the agent's own format, for reverts and rewinds


class Session(Struct, array_like=True):
    """What one session did, or the part of it in one file, without what it inherited from another.

    Times are kept in plain lists, as a large store has millions. A new field must be handled in `session_fields`.
    """

    source: str
    id: str
    part: str = ""  # parts of one session are summed; copies of one part count once
    cwd: str = ""
    remote: str = ""
    repository: str = ""  # as resolved when the ledger saved it
    in_repository: bool = False  # whether `repository` was a repository then, and not a plain directory
    repositories: dict[str, str] = {}  # `repository` for each of `directories`; empty if it stays with `cwd`
    title: str = ""
    originator: str = ""  # the program that started it, such as an editor or `exec`
    entry_point: str = ""
    cli_version: str = ""
    parent: str = ""
    forked_from: str = ""
    archived: bool = False
    headless: bool = False
    by_agent: bool = False  # another agent writes its prompts, whatever their pace
    delegated: bool = False  # a subagent or an internal thread, even if its parent is unknown
    internal: bool = False
    has_messages: bool = False  # it has messages of its own, in the time that was read or not
    unjudged: bool = False  # it is not known who wrote its prompts, as in a ledger of version 1
    created: int = 0
    prompts: list[Prompt] = []
    actions: list[Prompt] = []
    automatic: list[int] = []  # the times of messages that a machine wrote in the user's role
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
        """Return, in no order, the times that make the session appear on a day.

        For most agents, a line that is no message or action, such as `/usage`, does not.
        """
        if catalog.facts(self.source).any_line_counts:
            return self.times()
        return [
            *(prompt.at for prompt in self.prompts + self.actions),
            *self.replies,
            *(() if self.delegated else self.automatic),
        ]

    @property
    def has_moved(self) -> bool:
        """Whether it was ever in another directory than the one where it started."""
        return any(directory != self.cwd for _, directory in self.directories)

    def times(self) -> list[int]:
        """Return the times of all prompts, actions, messages, tasks and other kept lines, in order."""
        times = [prompt.at for prompt in self.prompts + self.actions]
        return sorted(times + self.automatic + self.replies + self.tasks + self.marks)


def label_at(labels: Labels, at: int) -> str:
    """Return the model, branch or directory that was in force at an instant, or "" before the first."""
    index = bisect_right(labels, at, key=_time)
    return labels[index - 1][1] if index else ""
