"""Applies every pattern to a text."""

import re
from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING, Self

from worklog.masking import commands, names, vendors, web
from worklog.masking.secret import HIDDEN, compiled
from worklog.masking.shapes import may_be_random

if TYPE_CHECKING:
    from worklog.settings import Settings

MASK = "[masked]"
SEAL = r"\[masked:([a-z]{12})\]"  # the ledger's mask, whose letters keep two folders apart

# Vendors go last: masking the known start of a value would hide its shape from the others.
_BY_PLACE = (vendors.PRIVATE_KEY, *web.SECRETS, *names.SECRETS, *commands.SECRETS)
SECRETS = (*_BY_PLACE, *vendors.SECRETS)

_ESCAPES = (
    r"(?:\x1b\[|\x9b)[0-?]*+[ -/]*+[@-~]"
    r"|\x1b[\]PX^_][^\x07\x1b\x9c\n]*+(?:\x07|\x1b\\|\x9c)"
    r"|\x1b[ -/]*+[0-~]"
    # Other controls, marks that reorder the text around them, and what XML forbids.
    r"|[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufffe\uffff]"
)
_RARE_TO_COMMON = "zqxjkvwy_gumhlpnriots./ fbdcae0123456789-"  # in ids, paths and titles; any other is rarer


@cache
def _hints(*, with_vendors: bool) -> dict[str, list[tuple[str, set[int]]]]:
    """Each hint, with the places in `SECRETS` of the patterns that it calls for.

    They are filed under their rarest character, so that few are tried on an id or a short name.
    """
    numbers: dict[str, set[int]] = {}
    for number, secret in enumerate(SECRETS if with_vendors else _BY_PLACE):
        for hint in secret.hints:
            numbers.setdefault(hint, set()).add(number)
    filed: dict[str, list[tuple[str, set[int]]]] = {}
    for hint, own in numbers.items():
        rarest = min(hint, key=_RARE_TO_COMMON.find)
        filed.setdefault(rarest, []).append((hint, own))
    return filed


def _mask(found: re.Match[str]) -> str:
    """For a user's pattern. Only its group `secret` is masked, if it has one."""
    if not found[0]:
        return ""
    if "secret" not in found.re.groupindex or found["secret"] is None:
        return HIDDEN
    start, end = found.span("secret")
    return found.string[found.start() : start] + HIDDEN + found.string[end : found.end()]


def printable(text: str) -> str:
    """The text without escapes, and with U+FFFD for whatever UTF-8 cannot hold."""
    if text.isprintable():
        return text
    text = compiled(r"\r\n?").sub("\n", text)
    return compiled(r"[\ud800-\udfff]").sub("\ufffd", compiled(_ESCAPES).sub("", text))


def redacted_url(url: str) -> str:
    """Any part of a notification URL can be its secret, so only the scheme is kept."""
    scheme = re.match(r"\s*([A-Za-z][\w+.-]{0,20}://)", url)
    return (scheme[1] if scheme else "") + MASK


class Masker:
    """Masks the known kinds of secret and the user's own patterns. Only the gate, the ledger and the cache hold one."""

    def __init__(self, patterns: Iterable[str] = (), literals: Iterable[str] = ()) -> None:
        self._own = [*map(re.escape, filter(None, literals)), *patterns]
        self._lines: dict[str, str] = {}

    @classmethod
    def of(cls, settings: "Settings") -> Self:
        return cls(settings.redact.patterns, settings.digest.notify)

    def text(self, text: str) -> str:
        """The text with its secrets masked. Masking the answer again changes nothing."""
        # Escapes go first: a colour code inside a token would hide it from the patterns.
        text = printable(text)
        if "[masked:" in text:
            text = compiled(SEAL).sub(MASK, text)
        text = text.replace(MASK, HIDDEN)
        # One mask can bring another secret into a pattern's reach.
        while (masked := self._once(text)) != text:
            text = masked
        return text.replace(HIDDEN, MASK)

    def _once(self, text: str) -> str:
        for pattern in self._own:
            text = compiled(pattern).sub(_mask, text)
        folded = text.lower()
        hinted: set[int] = set()
        hints = _hints(with_vendors=may_be_random(text))
        for character in hints.keys() & folded:
            for hint, numbers in hints[character]:
                if hint in folded:
                    hinted |= numbers
        for number in sorted(hinted):
            text = SECRETS[number].hide(text)
        return text

    def line(self, text: str) -> str:
        """Like `text`, on one line. For names and paths, which repeat, so answers are remembered."""
        if text not in self._lines:
            masked = self.text(text)
            if not masked.isprintable():
                masked = self.text(compiled(r"[\n\t\u2028\u2029]+").sub(" ", masked))
            self._lines[text] = masked
        return self._lines[text]
