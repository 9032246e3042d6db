"""Masks text with every known pattern and the user's own, and removes terminal escapes from it."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from unicodedata import is_normalized, normalize

from worklog.core.patterns import compiled
from worklog.masking import commands, folders, names, vendors, web
from worklog.masking.secret import HIDDEN
from worklog.masking.shapes import may_be_random
from worklog.settings import Settings

MASK = "[masked]"
SEAL = r"\[masked:([a-z]{12})\]"  # the ledger's mask, whose letters keep two folders apart

# Vendors go last: masking the known start of a value would hide its shape from the others.
_BY_CONTEXT = (vendors.PRIVATE_KEY, *web.SECRETS, *names.SECRETS, *commands.SECRETS, *folders.SECRETS)
SECRETS = (*_BY_CONTEXT, *vendors.SECRETS)

_ESCAPES = (
    r"(?:\x1b\[|\x9b)[0-?]*+[ -/]*+[@-~]"
    r"|\x1b[\]PX^_][^\x07\x1b\x9c\n]*+(?:\x07|\x1b\\|\x9c)"
    r"|\x1b[ -/]*+[0-~]"
    # Other controls, marks that reorder the text around them, and what XML forbids.
    r"|[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufffe\uffff]"
)
_LONGEST_REMEMBERED, _MOST_REMEMBERED = 512, 50_000  # names and paths repeat, and conversations do not
_RARE_TO_COMMON = "zqxjkvwy_gumhlpnriots./ fbdcae0123456789-"  # in ids, paths and titles; any other is rarer


@cache
def _hints_by_character(*, with_vendors: bool) -> dict[str, list[tuple[str, set[int]]]]:
    """Group the hints by their rarest character, each with the indexes in `SECRETS` of the patterns that it calls for.

    A text is then searched only for the hints under its own characters, which are few for an id or a short
    name.
    """
    indexes_by_hint: dict[str, set[int]] = {}
    for index, secret in enumerate(SECRETS if with_vendors else _BY_CONTEXT):
        for hint in secret.hints:
            indexes_by_hint.setdefault(hint, set()).add(index)
    by_character: dict[str, list[tuple[str, set[int]]]] = {}
    for hint, indexes in indexes_by_hint.items():
        rarest = min(hint, key=_RARE_TO_COMMON.find)
        by_character.setdefault(rarest, []).append((hint, indexes))
    return by_character


def _hide_user_match(match: re.Match[str]) -> str:
    """Return what replaces a match of a user's pattern. Only its group `secret` is hidden, if it has one."""
    if not match[0]:
        return ""
    if "secret" not in match.re.groupindex or match["secret"] is None:
        return HIDDEN
    start, end = match.span("secret")
    return match.string[match.start() : start] + HIDDEN + match.string[end : match.end()]


def _hide_in_other_encoding(pattern: str, text: str) -> str:
    """Hide what a user's pattern matches once the text's accents are encoded as its own are, as in a Mac's folders."""
    respelled = normalize("NFC" if is_normalized("NFC", pattern) else "NFD", text)
    masked = respelled if respelled == text else compiled(pattern).sub(_hide_user_match, respelled)
    return text if masked == respelled else masked


def printable(text: str) -> str:
    """Return the text without escapes, and with U+FFFD for whatever UTF-8 cannot hold."""
    if text.isprintable():
        return text
    text = compiled(r"\r\n?").sub("\n", text)
    return compiled(r"[\ud800-\udfff]").sub("\ufffd", compiled(_ESCAPES).sub("", text))


def redacted_url(url: str) -> str:
    """Mask all of a notification URL but its scheme, as any other part can be its secret."""
    scheme = re.match(r"\s*([A-Za-z][\w+.-]{0,20}://)", url)
    return (scheme[1] if scheme else "") + MASK


class Masker:
    """Masks the known kinds of secret, and the user's own patterns and literal strings.

    It holds those patterns, and the short texts that it has already masked. Only the gate, the ledger and the cache
    use one.
    """

    def __init__(self, patterns: Iterable[str] = (), literals: Iterable[str] = ()) -> None:
        self._user_patterns = [*map(re.escape, filter(None, literals)), *patterns]
        self._masked_texts: dict[str, str] = {}

    @staticmethod
    def from_settings(settings: Settings) -> "Masker":
        """Return a masker for the user's patterns, which also hides the secrets in their settings."""
        return _shared(tuple(settings.redact.patterns), tuple(settings.secrets))

    def text(self, text: str) -> str:
        """Return the text with its secrets masked. Masking the answer again changes nothing."""
        if (masked := self._masked_texts.get(text)) is None:
            masked = self._masked(text)
            if len(text) <= _LONGEST_REMEMBERED and len(self._masked_texts) < _MOST_REMEMBERED:
                self._masked_texts[text] = masked
        return masked

    def _masked(self, text: str) -> str:
        # Escapes go first: a colour code inside a token would hide it from the patterns.
        text = printable(text)
        if "[masked:" in text:
            text = compiled(SEAL).sub(MASK, text)
        text = text.replace(MASK, HIDDEN)
        # One mask can bring another secret into a pattern's reach.
        while (masked := self._hide_secrets(text)) != text:
            text = masked
        return text.replace(HIDDEN, MASK)

    def _hide_secrets(self, text: str) -> str:
        """Run the user's patterns once, and then each known pattern that has a hint in the text."""
        for pattern in self._user_patterns:
            text = compiled(pattern).sub(_hide_user_match, text)
            if not (pattern.isascii() or text.isascii()):
                text = _hide_in_other_encoding(pattern, text)
        lowered = text.lower()
        hinted: set[int] = set()
        hints = _hints_by_character(with_vendors=may_be_random(text))
        for character in hints.keys() & lowered:
            for hint, indexes in hints[character]:
                if hint in lowered:
                    hinted |= indexes
        for index in sorted(hinted):
            text = SECRETS[index].hide(text)
        return text

    def line(self, text: str) -> str:
        """Mask the text and put it on one line."""
        masked = self._masked_texts.get(text) or self.text(text)
        return (
            masked if masked.isprintable() else self.text(compiled(r"[\n\t\u2028\u2029]+").sub(" ", masked))
        )


@lru_cache(maxsize=1)
def _shared(patterns: tuple[str, ...], literals: tuple[str, ...]) -> Masker:
    """Return one masker for the gate, the ledger and the cache, which mask much the same names."""
    return Masker(patterns, literals)
