"""Decodes JSON records whose fields may hold anything, and narrows those fields to the types that are expected."""

from typing import Generic, TypeVar

import msgspec

Record = TypeVar("Record")

# A field typed `Inner | NotObject` decodes whatever it holds; `isinstance` tells which it was.
NotObject = str | float | bool | list[object] | None
NotList = str | float | bool | dict[str, object] | None


def text(value: object) -> str:
    """Return the value if it is a string, or else an empty one."""
    return value if isinstance(value, str) else ""


def table(value: object) -> dict[str, object]:
    """Return the value if it is a JSON object, or else an empty one."""
    return value if isinstance(value, dict) else {}


def tables(value: object) -> list[dict[str, object]]:
    """Return the JSON objects in the value, if it is a list."""
    return items(value, dict)


def items(value: object, shape: type[Record]) -> list[Record]:
    """Return the items of this type from a field typed `list[Inner | NotObject] | NotList`."""
    return [item for item in value if isinstance(item, shape)] if isinstance(value, list) else []


def content_texts(content: object) -> list[str]:
    """Return the non-blank texts of a message whose content is a string or a list of blocks."""
    if isinstance(content, str):
        return [content] if content.strip() else []
    texts = (block.get("text") for block in tables(content) if block.get("type") in _TEXT_TYPES)
    return [string for string in texts if isinstance(string, str) and string.strip()]


_TEXT_TYPES = ("text", "Text", "input_text", "output_text")


class Decoder(Generic[Record]):
    """Decodes JSON into one type of record.

    A call returns None for what is not a JSON object, and raises RecursionError if that nests too deep. `strict` is
    the fast path alone, which raises ValueError for whatever it refuses.
    """

    def __init__(self, shape: type[Record]) -> None:
        self.strict = msgspec.json.Decoder(shape).decode

    def __call__(self, data: bytes | memoryview) -> Record | None:
        try:
            return self.strict(data)
        except ValueError:
            return self.lenient(data)

    def lenient(self, data: bytes | memoryview) -> Record | None:
        """Mend and decode what msgspec refuses: a BOM, broken UTF-8, lone surrogates, NaN and huge numbers."""
        import json
        import re

        source = str(data, "utf-8-sig", "replace")
        if not source.lstrip().startswith("{"):
            return None
        try:
            value = json.loads(source, parse_constant=lambda _: None, parse_float=_number, parse_int=_number)
            mended = re.sub(r"[\ud800-\udfff]", "\ufffd", json.dumps(value, ensure_ascii=False))
            return self.strict(mended.encode())
        except ValueError:
            return None


def _number(digits: str) -> int | float | None:
    """Parse a JSON number, or return None if it is too large for 64 bits."""
    value = float(digits)
    if abs(value) >= 2**63:
        return None
    return int(digits) if digits.lstrip("-").isdigit() else value


decode_object: Decoder[dict[str, object]] = Decoder(dict)
