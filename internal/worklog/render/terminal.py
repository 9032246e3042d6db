"""Fitting text to a terminal's cells, in which a CJK character takes two."""

from collections.abc import Sequence
from typing import NamedTuple


class Terminal(NamedTuple):
    width: int = 80
    colour: bool = False

    def _styled(self, code: int, text: str) -> str:
        return f"\x1b[{code}m{text}\x1b[0m" if self.colour and text else text

    def bold(self, text: str) -> str:
        return self._styled(1, text)

    def dim(self, text: str) -> str:
        return self._styled(2, text)

    def accent(self, text: str) -> str:
        return self._styled(36, text)

    def alert(self, text: str) -> str:
        return self._styled(33, text)


def cells(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def _head(text: str, width: int) -> str:
    """The longest start of the text that fits."""
    head = text[: max(0, 4 * width)]
    while head and (excess := cells(head) - width) > 0:
        head = head[: -max(1, excess // 2)]
    return head


def fit(text: str, width: int) -> str:
    return text if cells(text) <= width else _head(text, width - 1).rstrip() + "…"


def pad(text: str, width: int, right: bool = False) -> str:
    space = " " * (width - cells(text))
    return space + text if right else text + space


def wrap(text: str, width: int, indent: str = "", first: str | None = None) -> list[str]:
    lines: list[str] = []
    prefix, start = indent if first is None else first, 0
    while start < len(text) or not lines:
        head = _head(text[start : start + 4 * width], max(2, width - cells(prefix)))
        if (
            text[start + len(head) : start + len(head) + 1] not in ("", " ")
            and head.rfind(" ") > len(head) // 3
        ):
            head = head[: head.rfind(" ")]
        lines.append((prefix + head).rstrip())
        start, prefix = start + max(1, len(head)), indent
        start += text[start : start + 1] == " "
    return lines


def table(
    rows: Sequence[Sequence[str]], width: int, numeric: Sequence[int] = (), flexible: Sequence[int] = ()
) -> list[str]:
    """Aligned columns; the `flexible` ones are cut, widest first, until the rows fit."""
    widths = [max(map(cells, column)) for column in zip(*rows, strict=True)]
    excess = sum(size + 2 for size in widths if size) - 2 - width
    while excess > 0 and flexible and widths[widest := max(flexible, key=widths.__getitem__)] > 8:
        widths[widest] -= 1
        excess -= 1
    return [
        "  ".join(
            pad(fit(cell, size), size, index in numeric)
            for index, (cell, size) in enumerate(zip(row, widths, strict=True))
            if size
        ).rstrip()
        for row in rows
    ]
