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
DiskAnswers = dict[tuple[object, Hashable], object]  # by function and argument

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
        if (key := (ask, question)) not in answers:
            answers[key] = ask(question)
        return cast(Answer, answers[key])

    return recall_or_ask
