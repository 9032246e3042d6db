"""The base of every JSONL format's parser."""

import os
import re
from abc import ABC, abstractmethod
from typing import Any, ClassVar, Generic, TypeVar

from worklog.core.notices import Notice
from worklog.model.session import Session
from worklog.sources.reading.recorder import Recorder
from worklog.sources.reading.records import Decoder, Record
from worklog.sources.reading.request import Request

Links = TypeVar("Links")


class Parser(ABC, Generic[Record, Links]):
    """A reducer that is fed one file's records in order, and can be paused between any two.

    It tells its recorder what each record is. Its flags tell the scan when it may stop reading, or seek.
    """

    decode: ClassVar[Decoder[Record]]
    # Matches the start of a line that need not be decoded. Group 1, if it took part, is the line's time;
    # a later group that took part says that the line is not the agent at work.
    routine: ClassVar[re.Pattern[bytes] | None] = None
    # Set where a title can stand anywhere in the file: matches the start of lines that cannot hold one.
    untitled: ClassVar[re.Pattern[bytes] | None] = None
    lines_are_dated: ClassVar[bool] = True  # so a file's tail tells when it was last active

    def __init__(self, path: str, session: Session, request: Request) -> None:
        self.path, self.session, self.request = path, session, request
        self.recorder = Recorder(session, request)
        self.identified = False  # whose session it is, is known
        self.settled = False  # the head is over: what follows needs no earlier line
        self.seekable = True
        self.damaged = False  # some line was not a JSON object
        self.tolerates_damage = True  # a few such lines cost no more than themselves
        self.is_repeatable = False  # only the file and the window go into its result
        self.first_time: int | None = None
        self.undated = 0  # prompts and replies that have no usable time

    @abstractmethod
    def feed(self, record: Record) -> None: ...

    @classmethod
    @abstractmethod
    def time_of(cls, record: Record) -> int | None: ...

    @classmethod
    def date(cls, line: bytes) -> int | None:
        """The time of one line, for probing."""
        try:
            record = cls.decode(line)
        except RecursionError:
            return None
        return None if record is None else cls.time_of(record)

    def feed_title(self, record: Record) -> None:
        """Take the title, if any, from a record that lies outside the range."""
        return None

    def pause(self) -> None:
        """Called after each run of lines, with the stamps of its last routine lines still in the recorder."""
        self.recorder.catch_up()

    def finish(self) -> None:
        """No more records will come."""
        self.recorder.finish()

    def refresh(self) -> None:
        """Bring the session's title and undone marks up to date with the records so far."""
        return None

    @abstractmethod
    def links(self) -> Links:
        """What the agent needs, once all files are read, to relate this one to the others."""

    def notices(self) -> list[Notice]:
        return []

    @staticmethod
    def file_name(path: str) -> str:
        """What notices call the file."""
        return os.path.basename(path)


class Replaying(Parser[Record, Links]):
    """For a format whose later lines change what earlier ones mean, so that the whole file is always read.

    `feed` only keeps what matters of each record, and `replay` tells all of that to a new recorder.
    """

    @abstractmethod
    def replay(self) -> None: ...

    def refresh(self) -> None:
        self.session = Session(self.session.source, self.session.id)
        self.recorder, self.undated = Recorder(self.session, self.request), 0
        self.replay()
        self.recorder.finish()


AnyParser = Parser[Any, Any]
ParserOf = type[Parser[Any, Links]]  # the class of one that gives these links
