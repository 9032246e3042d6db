"""Knows the rows of `timesheet --gaps`, whose remarks are for the user and never for a bill."""

import re
from collections.abc import Sequence
from itertools import pairwise

_LENGTH = r"(?:\d+[hms]){1,3}"
_NOTES_OF_1_0 = ("agent was running", "no agent was running")


def remarks_at(texts: Sequence[str]) -> int | None:
    """Where the two cells start that `--gaps` puts after the note, as in `40m,agent ran 20m`."""
    for index, (duration, agent) in enumerate(pairwise(texts)):
        if re.fullmatch(_LENGTH, duration) and re.fullmatch(f"agent ran {_LENGTH}", agent, re.IGNORECASE):
            return index
    return None


def is_old_remark(text: str) -> bool:
    """Release 1.0 printed its remark as the note."""
    return text.lower() in _NOTES_OF_1_0
