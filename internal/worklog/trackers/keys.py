"""Gives each row a key that stays when its hours change.

Trackers and records hold these keys, so how they are made must never change. They have no time of day, which moves when
earlier work is added, and no path, which differs between machines.
"""

from collections import Counter
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from worklog.core.ids import fingerprint


class Identity(NamedTuple):
    """What a row stands for. Names that masking may change are given as fingerprints of their raw spelling."""

    client: str
    day: date
    project: str
    qualifier: str  # what its exported name adds to tell it from a namesake, such as "demo/"
    part: str  # "day" for a project's whole day, else which ticket or stored span of that
    billable: bool
    carried_to: date | None  # the first day of the later bill that it is on


def keys(identities: Sequence[Identity], paths: Sequence[str]) -> list[str]:
    """Return a different key for each row, given its identity and a fingerprint of its project's path.

    The path counts only between rows that are otherwise alike, as those of two clones with one name are.
    """
    counts, taken, row_keys = Counter(identities), Counter[str](), []
    for identity, path in zip(identities, paths, strict=True):
        text = "\n".join(map(str, (*identity, path) if counts[identity] > 1 else identity))
        taken[text] += 1
        row_keys.append(fingerprint(f"{text}\n{taken[text]}"))
    return row_keys
