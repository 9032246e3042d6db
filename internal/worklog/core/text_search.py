"""What `search` takes for a match."""

import re
from functools import cache
from unicodedata import normalize

_BETWEEN_WORDS = r"[\s_/-]+"


def find(sought: str, text: str) -> tuple[int, int] | None:
    """Where it stands in the composed text, in any letter case, and with its words joined as a branch joins them."""
    match = _pattern(sought).search(composed(text))
    return match.span() if match else None


def composed(text: str) -> str:
    """macOS spells an accent in a file's name as a character of its own."""
    return normalize("NFC", text)


@cache
def _pattern(sought: str) -> re.Pattern[str]:
    text = composed(sought.strip())
    is_ticket = re.fullmatch(r"\w+-\d+|#\d+", text)  # ACME-1 is not ACME-12
    words = [word for word in re.split(_BETWEEN_WORDS, text) if word] or [text]
    return re.compile(
        _BETWEEN_WORDS.join(map(re.escape, words)) + (r"(?!\d)" if is_ticket else ""), re.IGNORECASE
    )
