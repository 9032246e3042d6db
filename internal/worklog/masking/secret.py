"""A kind of secret, and how it is found."""

import re
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

HIDDEN = "\x00"  # stands for a mask while patterns run, so that none can match a part of one

# The secrets in samples.
WORD = "hunter"
FILLER = "x7Kq" + "2mVb" + "9TzR" + "4nWd" + "6JpY"

QUOTED = r"""\\"[^"\n]{0,4096}+"|"(?:[^"\\\n]|\\.){1,4096}+"|'[^'\n]{1,4096}+'"""
_STRING_PREFIX = r"""(?:[NEbr](?=["']\w))?"""
VALUE = rf"""{_STRING_PREFIX}(?P<secret>\x00|{QUOTED}|["']?(?:[^\s"'&;]++|&(?!&|[\w-]{{1,40}}=|\s))++)"""

_LONGEST_SEARCHED_TWICE = 256


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern)


class Secret(NamedTuple):
    """A pattern's repeats are bounded or possessive, so that time is linear in the text's length."""

    name: str
    hints: tuple[str, ...]  # lower-case; text that holds none of them is not searched
    pattern: str  # its group `secret` is what is masked
    sample: str
    counter_sample: str  # much like the sample, and left alone
    judge: Callable[[re.Match[str]], bool] | None = None  # whether a match is a secret after all
    sign: str = ""  # a short pattern that must occur too, which spares most runs the compiling of a long one

    def hide(self, text: str) -> str:
        if not compiled(self.sign).search(text):
            return text
        kept: list[str] = []
        copied = position = 0
        while found := compiled(self.pattern).search(text, position):
            start, end = found.span("secret")
            position = end
            if found["secret"] != HIDDEN and (self.judge is None or self.judge(found)):
                kept.append(text[copied:start])
                copied = end
            elif end - start <= _LONGEST_SEARCHED_TWICE:
                # A harmless value may hold a secret: `sort_key=a,password=b`.
                position = found.start() + 1
        return HIDDEN.join([*kept, text[copied:]])
