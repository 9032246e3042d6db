"""Makes one session of its parts and copies, so that nothing counts twice."""

from collections import Counter
from collections.abc import Iterable

from msgspec.structs import replace

from worklog.masking import Masker, printable
from worklog.model import Command, Commit, Prompt, Session

_NAMES = (
    "cwd",
    "remote",
    "repository",
    "title",
    "originator",
    "entry_point",
    "cli_version",
    "parent",
    "forked_from",
)


def merge_sessions(sessions: Iterable[Session]) -> list[Session]:
    """Where two of them describe a session differently, the earlier in the list wins."""
    grouped: dict[tuple[str, str], dict[str, Session]] = {}
    for session in sessions:
        parts = grouped.setdefault((session.source, printable(session.id)), {})
        parts[session.part] = (
            _join(parts[session.part], session, copies=True) if session.part in parts else session
        )
    merged = []
    for parts in grouped.values():
        whole, *rest = (parts[name] for name in sorted(parts))
        for part in rest:
            whole = _join(whole, part, copies=False)
        whole.part = ""
        merged.append(whole)
    return merged


def _join(first: Session, second: Session, copies: bool) -> Session:
    def times(ours: list[int], theirs: list[int]) -> list[int]:
        return sorted((Counter(ours) | Counter(theirs)).elements() if copies else ours + theirs)

    joined = replace(first, **{name: getattr(first, name) or getattr(second, name) for name in _NAMES})
    joined.prompts = (
        _same_prompts(first.prompts, second.prompts) if copies else first.prompts + second.prompts
    )
    joined.replies, joined.tasks = times(first.replies, second.replies), times(first.tasks, second.tasks)
    # A copy made in mid-turn ends that turn too early; sorting lets the later end stand.
    joined.turns = list(dict(sorted(first.turns + second.turns)).items())
    joined.marks = sorted({*first.marks, *second.marks})
    joined.files = sorted(dict.fromkeys(first.files + second.files), key=lambda change: change[0])
    joined.models = sorted((dict(second.models) | dict(first.models)).items())
    joined.branches = sorted((dict(second.branches) | dict(first.branches)).items())
    return joined


def _same_prompts(first: list[Prompt], second: list[Prompt]) -> list[Prompt]:
    merged: dict[tuple[int, int], Prompt] = {}
    for prompts in (first, second):
        repeats: Counter[int] = Counter()
        for prompt in prompts:
            repeats[prompt.at] += 1
            kept = merged.get(key := (prompt.at, repeats[prompt.at]), prompt)
            merged[key] = Prompt(
                prompt.at, max(kept.until, prompt.until), kept.text or prompt.text, kept.headless
            )
    return [merged[key] for key in sorted(merged)]


def merge_commits(first: list[Commit], second: list[Commit]) -> list[Commit]:
    """A commit of `second` is dropped if `first` holds it, or its rebased or amended successor."""

    def marks(commit: Commit) -> tuple[object, ...]:
        return (
            commit.hash,
            (commit.at, commit.repository),
            (commit.at, commit.subject, commit.repository.split("/")[-1]),
        )

    known = {mark for commit in first for mark in marks(commit)}
    return first + [commit for commit in second if known.isdisjoint(marks(commit))]


def masked_commands(commands: list[Command], mask: Masker) -> list[Command]:
    return [replace(command, text=mask.text(command.text)) for command in commands]


def merge_commands(first: list[Command], second: list[Command]) -> list[Command]:
    """The text of both must be masked alike."""
    unmatched = Counter((command.at, command.text) for command in first)
    saved = {(command.at, command.text): command.repository for command in second}
    merged = [replace(c, repository=c.repository or saved.get((c.at, c.text), "")) for c in first]
    for command in second:
        if unmatched[command.at, command.text] > 0:
            unmatched[command.at, command.text] -= 1
        else:
            merged.append(command)
    return merged
