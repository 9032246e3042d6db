"""Fits text to a terminal's cells, of which a CJK character takes two.

rich only measures. Its own cutting and wrapping put the breaks elsewhere, and not alike in all of its versions.
"""

from collections.abc import Sequence
from typing import NamedTuple

_NARROWEST_COLUMN = 8  # no column is cut to fewer cells


class Terminal(NamedTuple):
    """The width to fit text to, and whether it may be coloured. The defaults suit a file or a pipe."""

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
    """Return how many cells the text takes."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def _head(text: str, width: int) -> str:
    """Return the longest start of the text that fits in `width` cells."""
    head = text[: max(0, 4 * width)]
    while head and (excess := cells(head) - width) > 0:
        head = head[: -max(1, excess // 2)]
    return head


def fit(text: str, width: int) -> str:
    """Cut the text to `width` cells, ending it with an ellipsis if anything is lost."""
    return text if cells(text) <= width else _head(text, width - 1).rstrip() + "…"


def pad(text: str, width: int, right: bool = False) -> str:
    """Fill the text with spaces to `width` cells; `right` aligns it to the right."""
    space = " " * (width - cells(text))
    return space + text if right else text + space


def wrap(text: str, width: int, indent: str = "", first: str | None = None) -> list[str]:
    """Break the text into lines of `width` cells. Each starts with `indent`, or the first with `first`.

    A line ends at a space, unless that would leave only a third of it.
    """
    lines: list[str] = []
    prefix = indent if first is None else first
    start = 0
    while start < len(text) or not lines:
        head = _head(text[start : start + 4 * width], max(2, width - cells(prefix)))
        end = start + len(head)
        splits_a_word = end < len(text) and text[end] != " "
        if splits_a_word and (space := head.rfind(" ")) > len(head) // 3:
            head = head[:space]
        lines.append((prefix + head).rstrip())
        prefix = indent
        start += max(1, len(head))
        if text.startswith(" ", start):
            start += 1
    return lines


def table(
    rows: Sequence[Sequence[str]], width: int, numeric: Sequence[int] = (), flexible: Sequence[int] = ()
) -> list[str]:
    """Return the rows as lines of aligned columns. A column with nothing in it is left out.

    The `numeric` columns are aligned to the right. The `flexible` ones are cut, widest first, until the rows fit.
    """
    widths = [max(map(cells, column)) for column in zip(*rows, strict=True)]
    excess = sum(size + 2 for size in widths if size) - 2 - width
    while excess > 0 and flexible:
        widest = max(flexible, key=widths.__getitem__)
        if widths[widest] <= _NARROWEST_COLUMN:
            break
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
