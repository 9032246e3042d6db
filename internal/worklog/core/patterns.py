"""Compiles regular expressions on first use. A run needs few of the long ones, and each takes up to milliseconds."""

import re
from functools import cache


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern)
