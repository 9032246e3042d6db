"""The record that describes one kind of secret, and the pieces that the patterns share."""

import re
from collections.abc import Callable
from typing import NamedTuple

from worklog.core.patterns import compiled

HIDDEN = "\x00"  # stands for a mask while patterns run, so that none can match a part of one

# The made-up secrets that the samples hold: a plain word, and a random run.
WORD = "hunter"
FILLER = "x7Kq" + "2mVb" + "9TzR" + "4nWd" + "6JpY"

QUOTED = r"""\\"[^"\n]{0,4096}+"|"(?:[^"\\\n]|\\.){1,4096}+"|'[^'\n]{1,4096}+'"""
_STRING_PREFIX = r"""(?:[NEbr](?=["']\w))?"""
# A value as a command or a file writes it: already masked, in quotes, or bare up to the next separator.
VALUE = rf"""{_STRING_PREFIX}(?P<secret>\x00|{QUOTED}|["']?(?:[^\s"'&;]++|&(?!&|[\w-]{{1,40}}=|\s))++)"""

_LONGEST_SEARCHED_TWICE = 256


class Secret(NamedTuple):
    """One kind of secret: how to find it, and a sample that it must match.

    A pattern's repeats must be bounded or possessive, so that time is linear in the text's length.
    """

    name: str
    hints: tuple[str, ...]  # lower-case; text that holds none of them is not searched
    pattern: str  # its group `secret` is what is masked
    sample: str
    counter_sample: str  # much like the sample, and left alone
    judge: Callable[[re.Match[str]], bool] | None = None  # says whether a match really is a secret
    sign: str = ""  # a short pattern that must occur too, which spares most runs the compiling of a long one

    def hide(self, text: str) -> str:
        """Return the text with `HIDDEN` in place of each secret of this kind."""
        if not compiled(self.sign).search(text):
            return text
        pieces: list[str] = []
        copied_to = position = 0
        while match := compiled(self.pattern).search(text, position):
            start, end = match.span("secret")
            position = end
            if match["secret"] != HIDDEN and (self.judge is None or self.judge(match)):
                pieces.append(text[copied_to:start])
                copied_to = end
            elif end - start <= _LONGEST_SEARCHED_TWICE:
                # A harmless value may hold a secret: `sort_key=a,password=b`.
                position = match.start() + 1
        return HIDDEN.join([*pieces, text[copied_to:]])
