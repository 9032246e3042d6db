"""Small files that hold one JSON object."""

import os
import re

from worklog.sources.reading.lines import MAX_LINE, open_regular
from worklog.sources.reading.records import Decoder, Record, decode_object

_STRING_OR_COMMENT = rb'(?s)("(?:[^"\\]|\\.)*"?)|//[^\n]*|/\*.*?(?:\*/|\Z)'


def is_document(path: str) -> bool:
    """Whether a session's file is one object, which is written anew at each change, and no log of lines."""
    return path.endswith(".json")


def read_small(path: str | os.PathLike[str]) -> bytes:
    with open_regular(path) as file:
        if os.fstat(file.fileno()).st_size > MAX_LINE:
            raise OSError(f"larger than {MAX_LINE >> 20} MiB")
        return file.readall()


def read_document(path: str | os.PathLike[str]) -> dict[str, object]:
    """Raises OSError for whatever is wrong with it."""
    return parse_document(read_small(path))


def parse_document(data: object) -> dict[str, object]:
    return parse_record(data, decode_object)


def parse_record(data: object, decode: Decoder[Record]) -> Record:
    try:
        data = data.encode() if isinstance(data, str) else data
        document = decode(data) if isinstance(data, bytes) else None
    except RecursionError:
        raise OSError("nested too deep") from None
    if document is None:
        raise OSError("not a JSON object")
    return document


def optional_document(path: str | os.PathLike[str]) -> dict[str, object]:
    """For a file that only adds detail: empty if it is missing or damaged."""
    try:
        return read_document(path)
    except OSError:
        return {}


def optional_settings(path: str | os.PathLike[str]) -> dict[str, object]:
    """The same, for a file in which the agent allows comments."""
    try:
        data = read_small(path)
        return parse_document(re.sub(_STRING_OR_COMMENT, rb"\1", data))
    except OSError:
        return {}
