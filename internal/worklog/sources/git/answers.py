"""What worklog asks of a repository, and what git answers. The cache keeps answers by their questions."""

from typing import NamedTuple

from msgspec import Struct

from worklog.core.stretches import Stretch
from worklog.model.evidence import Commit


class Question(Struct, kw_only=True, array_like=True):
    """All that decides which commits are listed and how, besides the window and the files that git reads."""

    root: str
    authors: list[str]
    excluded_branches: list[str]
    is_chosen: bool  # the settings choose the repository
    may_be_split: bool  # a rule may give a folder inside it a project of its own
    environment: list[str | None]  # the program, and the variables that tell it where its settings are


class Answer(Struct, array_like=True):
    """The user's commits of one repository in one window."""

    window: Stretch
    commits: list[Commit]
    quiet_from: int  # just after anyone's latest commit, or the window's start if that is later
    serves_parts: bool  # a shorter window inside this one can be cut from it, as git would list the same
    is_repeatable: bool = True  # only the files that `inputs` lists went into it, so it may be cached

    def for_window(self, start: int, end: int) -> list[Commit] | None:
        """Return the commits of another window, or None if this answer does not tell them."""
        if start >= self.quiet_from:
            return []
        is_inside = self.window[0] <= start and min(end, self.quiet_from) <= self.window[1]
        if (start, end) == self.window or (is_inside and self.serves_parts):
            return [commit for commit in self.commits if start <= commit.start < end]
        return None


class FreshAnswer(NamedTuple):
    question: Question
    answer: Answer
    inputs: list[str]  # the files and folders that it depends on


class AnswerStore:
    """A place for git's earlier answers. This base class keeps none; `sources.cache.commits` has one that does."""

    is_writable = False

    def recall(self, questions: list[Question], window: Stretch) -> dict[str, list[Commit]]:
        """Return, by root, the commits of those repositories that git need not be asked about."""
        return {}

    def keep(self, fresh: list[FreshAnswer]) -> None:
        """Store what may be kept of the answers that git has given since `recall`."""
