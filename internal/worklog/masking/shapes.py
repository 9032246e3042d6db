"""Judges how much a value looks like a secret, whatever stands before it."""

import re
from enum import IntEnum

from worklog.core.patterns import compiled
from worklog.masking.secret import HIDDEN

_LONGEST_JUDGED = 256
_SHORTEST_RANDOM = 12
_LONGEST_WORD = 15
_LONGEST_NAME = 30
_LONGEST_NUMBER = 8  # a date

# Values that switch something or name a type.
_SETTINGS = frozenset(
    ("true", "false", "none", "null", "nil", "undefined", "yes", "no", "on", "off", "auto", "required",
     "optional", "include", "omit", "same-origin", "str", "string", "bool", "int")
)  # fmt: skip
_PLACEHOLDER = (
    r"\$[A-Z_][A-Z_0-9]*+\Z|\$\{\w+\}\Z|\$\(|\$?\{\{|\$env:|%[A-Z_]+%\Z|<[\w -]+>\Z|\{\w*\}\Z"
    r"|\d{1,3}\Z|[\W_]{0,3}\Z|[*.]+\Z|(?i:x{3,8})\Z"
)
# Expressions that fetch a secret, such as `get_token()` and `process.env.TOKEN`.
_CODE = (
    r"[A-Za-z_][A-Za-z_.]*+(?:[(\[]\Z|\([A-Za-z_.]*+\)+[,.]?\Z)|(?:process\.env|self|this)\.[A-Za-z_.]++\W?\Z"
)
# Words with digits that are no passwords: standards, versions, amounts, and ticket keys.
_TERM = (
    r"(?i:(?:o?auth|sha|md|utf|base|argon|pbkdf|x|ipv|https?|tls|ssl|[ehr]s|rsa|aes|ed|pkcs|rfc|u?int|v|s|ec|krb)"
    r"[-#]?\d[\d.]*+(?:id)?|\d{1,3}[a-z]{1,7}|[a-z]\d{1,2}[a-z])|\d++(?:[.:-]\d{1,4}+)++|0x[0-9A-F]{8,16}|[A-Z]{2,10}(?:-\d++)++|#\d++"
)
# Random letters change case every two or three, and few of those pieces could be said aloud.
_PRONOUNCEABLE = (
    r"(?i:by|id|to|in|of|on|is|as|at|up|db|ui|api|url|sql|jwt|https?|json|html|css|csv|pdf|aws|cli|sdk|v)"
    r"|(?=.*[AEIOUaeiouy])(?!.*[^AEIOUaeiouy]{4})(?!.*[Qq][^u])[A-Za-z][a-z]{2,}"
)
_HASH_OR_UUID = r"(?i)(?:0x)?[0-9a-f]{7,16}|[0-9a-f]{40}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"

# For `may_be_random`, which writes each small letter as `a`, each capital as `A` and each digit as `0`.
_CHARACTER_CLASSES = bytes.maketrans(
    b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789",
    b"a" * 26 + b"A" * 26 + b"0" * 10,
)
_NOT_IN_WORDS = (b"aA", b"AAa", b"0a", b"0A", b"a" * _LONGEST_WORD, b"A" * 8, b"0" * (_LONGEST_NUMBER + 1))


class Shape(IntEnum):
    """How much a value looks like a secret, from least to most."""

    NOTHING = 0  # True, $TOKEN, <password>, get_token()
    WORDS = 1  # hunter, reset-link, OAuth2, PROJ-123
    WEAK = 2  # hunter2, p@ss, 123456
    RANDOM = 3


def bare(value: str) -> str:
    """Return the start of a value, without the quotes and punctuation around it."""
    return value[:_LONGEST_JUDGED].lstrip("\\\"'`“‘([").rstrip("\\\"'`”’)]},.:?")


def is_quoted(value: str) -> bool:
    return value.startswith(('"', "'", '\\"'))


def shape(value: str) -> Shape:
    """Judge how much a value looks like a secret."""
    inner = bare(value)
    written = value[:_LONGEST_JUDGED].strip('\\"`,')
    if inner.lower() in _SETTINGS or not inner.strip(HIDDEN) or compiled(_PLACEHOLDER).match(written):
        return Shape.NOTHING
    if len(inner) >= _SHORTEST_RANDOM and not reads_as_words(inner):
        return Shape.RANDOM
    if not is_quoted(value) and compiled(_CODE).match(written):
        return Shape.NOTHING
    if compiled(_TERM).fullmatch(inner) or is_path(inner):
        return Shape.WORDS
    parts = compiled(r"[\s_/.,'’()-]+").split(inner)
    are_words = all(not part or _is_plain_word(part) or compiled(_TERM).fullmatch(part) for part in parts)
    return Shape.WORDS if are_words else Shape.WEAK


def _is_plain_word(part: str) -> bool:
    """Return whether the part is a word with no digits. Any run of letters that is not all ASCII passes."""
    return part.isalpha() and (not part.isascii() or _is_word(part))


def reads_as_words(value: str) -> bool:
    """Return whether the value is made of words and short numbers, as the name of a branch or a file is."""
    return all(map(_is_word, compiled("[A-Za-z0-9]+").findall(value[:_LONGEST_JUDGED])))


def _is_word(run: str) -> bool:
    """Return whether a run of letters and digits is a word, or a few in camelCase, with at most one number."""
    words: list[str] = compiled("[A-Z]?[a-z]+|[A-Z]+(?![a-z])").findall(run)
    numbers: list[str] = compiled("[0-9]+").findall(run)
    if len(run) > _LONGEST_NAME or len(numbers) > 1 or any(len(n) > _LONGEST_NUMBER for n in numbers):
        return False
    if any(len(word) > _LONGEST_WORD and "ation" not in word for word in words):
        return False
    if len(words) <= 1 or ((run.islower() or run.isupper()) and len(run) < _SHORTEST_RANDOM):
        return True
    pronounceable = "".join(filter(compiled(_PRONOUNCEABLE).fullmatch, words))
    return len(pronounceable) >= 0.8 * len("".join(words))


def may_be_random(text: str) -> bool:
    """Return whether the text may hold a random run.

    This quick test passes all text that does not read as words.
    """
    classes = text.encode("ascii", "replace").translate(_CHARACTER_CLASSES)
    return any(map(classes.__contains__, _NOT_IN_WORDS))


def is_path(value: str) -> bool:
    """Return whether the value starts as a path does and reads as words."""
    starts_as_one = value.startswith(("/", "~/", "./", "../")) or value[1:3] == ":\\"
    return starts_as_one and reads_as_words(value)


def is_hash_or_uuid(value: str) -> bool:
    return bool(compiled(_HASH_OR_UUID).fullmatch(bare(value)))


def is_given(match: re.Match[str]) -> bool:
    """Return whether the matched value is a real one, and no placeholder or switch.

    Even a plain word passes.
    """
    return shape(match["secret"]) > Shape.NOTHING


def is_random(match: re.Match[str]) -> bool:
    """Return whether the matched value does not read as words."""
    return not reads_as_words(match["secret"])
