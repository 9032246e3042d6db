"""Lets one reading of the sources ask the disk each question only once.

A report asks hundreds of times which repository a folder is in. A process can outlive such an answer, as the review
page's does, so answers are kept only within a `remembering` block.
"""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import TypeVar, cast

Question = TypeVar("Question", bound=Hashable)
Answer = TypeVar("Answer")
DiskAnswers = dict[object, dict[Hashable, object]]  # by function, and then by its argument

_answers: ContextVar[DiskAnswers | None] = ContextVar("answers", default=None)


@contextmanager
def remembering(answers: DiskAnswers) -> Iterator[None]:
    """Have the `remembered` functions take their answers from `answers`, and add new ones there, in this thread."""
    token = _answers.set(answers)
    try:
        yield
    finally:
        _answers.reset(token)


def remembered(ask: Callable[[Question], Answer]) -> Callable[[Question], Answer]:
    """Mark a function that only looks at the disk. Its callers must not change what it returns."""

    @wraps(ask)
    def recall_or_ask(question: Question) -> Answer:
        if (answers := _answers.get()) is None:
            return ask(question)
        if (known := answers.get(ask)) is None:
            known = answers[ask] = {}
        if question not in known:
            known[question] = ask(question)
        return cast(Answer, known[question])

    return recall_or_ask
