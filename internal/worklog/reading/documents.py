"""Small files that hold one JSON object."""

import os

from worklog.reading.lines import MAX_LINE, open_regular
from worklog.reading.records import decode_object


def read_document(path: str | os.PathLike[str]) -> dict[str, object]:
    """Raises OSError for whatever is wrong with it."""
    with open_regular(path) as file:
        if os.fstat(file.fileno()).st_size > MAX_LINE:
            raise OSError(f"larger than {MAX_LINE >> 20} MiB")
        return parse_document(file.readall())


def parse_document(data: object) -> dict[str, object]:
    try:
        data = data.encode() if isinstance(data, str) else data
        document = decode_object(data) if isinstance(data, bytes) else None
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
