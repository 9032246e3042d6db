"""Keeps the commits that git listed for each repository, until its refs or settings change.

The window is the stretch of time that is asked for. A file's "revision" is a value that changes whenever it does.
"""

import os
import time
from contextlib import suppress
from itertools import starmap

import msgspec
from msgspec import Struct

from worklog.core import paths
from worklog.core.stretches import Stretch
from worklog.model.evidence import Commit
from worklog.sources.cache.database import Row
from worklog.sources.cache.revisions import is_settled
from worklog.sources.cache.store import WINDOWS_KEPT, Cache
from worklog.sources.git import checkouts
from worklog.sources.git.answers import Answer, AnswerStore, FreshAnswer, Question


class _CachedRepository(Struct, array_like=True):
    """A row's data."""

    question: Question
    inputs: dict[bytes, bytes]  # the revision of each file that git's answers depend on
    answers: list[Answer]


class CommitCache(AnswerStore):
    """Keeps git's answers in the cache. Call `recall` first: `keep` adds to the answers that it found still valid."""

    def __init__(self, cache: Cache) -> None:
        self._cache, self.is_writable = cache, cache.database.is_writable
        self._recalled_at = 0
        self._answers: dict[str, list[Answer]] = {}  # by root

    def recall(self, questions: list[Question], window: Stretch) -> dict[str, list[Commit]]:
        self._recalled_at, self._answers = time.time_ns(), self._current_answers(questions)
        return {
            root: commits
            for root, answers in self._answers.items()
            for answer in answers
            if (commits := answer.for_window(*window)) is not None
        }

    def _current_answers(self, questions: list[Question]) -> dict[str, list[Answer]]:
        by_path, answers = {_path_of_row(question.root): question for question in questions}, {}
        decode, revision_of = msgspec.msgpack.Decoder(_CachedRepository).decode, self._cache.revision_of
        for row in self._cache.database.get("commits", list(by_path)):
            with suppress(ValueError):
                cached = decode(row.data)
                is_unchanged = list(map(revision_of, cached.inputs)) == list(cached.inputs.values())
                if is_unchanged and cached.question == by_path[row.path]:
                    answers[cached.question.root] = cached.answers
        return answers

    def keep(self, fresh: list[FreshAnswer]) -> None:
        self._cache.database.put(list(filter(None, starmap(self._row, fresh))))

    def _row(self, question: Question, answer: Answer, inputs: list[str]) -> Row | None:
        root = question.root
        revisions = {path: self._cache.revision_of(path) for path in map(os.fsencode, inputs)}
        if not all(is_settled(revision, by=self._recalled_at) for revision in revisions.values() if revision):
            return None  # a file has changed just now, perhaps after git read it
        excluded = self._cache.excluded
        if excluded.has_folder(root) or any(map(excluded.has_evidence, answer.commits)):
            return None
        texts = {root, *inputs, *question.authors, *question.excluded_branches}
        texts |= {text for commit in answer.commits for text in _texts_in(commit)}
        if any(self._cache.masked(text) != text for text in texts):
            return None
        answers = [*self._answers.get(root, ()), answer][-WINDOWS_KEPT:]
        with suppress(ValueError, OverflowError):  # a name that is not UTF-8, or a huge number
            data = msgspec.msgpack.encode(_CachedRepository(question, revisions, answers))
            path = _path_of_row(root)
            return Row(path, "commits", self._cache.revision_of(path), False, data)
        return None


def _path_of_row(root: str) -> bytes:
    """Return the file that stands for a repository, so that its row goes when the repository does."""
    return os.fsencode(paths.native(checkouts.git_dir(root) + "/HEAD"))


def _texts_in(commit: Commit) -> list[str]:
    return [commit.text, commit.origin, commit.worktree, commit.branch, *commit.folders]
