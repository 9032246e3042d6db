"""Decides which copy of a series (all events of one UID) counts, where several exports hold it."""

from collections import defaultdict
from collections.abc import Iterable

from worklog.core import clock
from worklog.sources.calendar.export import Series


def covers_from(series: Series) -> int:
    """Return the instant from which this copy of a series can overrule older copies.

    A published calendar cuts the old instances off a series, which does not mean that they never took place. So a
    repeating series speaks only from its first day, in the zone where that begins earliest.
    """
    return 0 if series.is_single else max(0, series.first_day - 14 * clock.HOUR)


def overruled_from_by_id(copies: Iterable[Series]) -> dict[int, int]:
    """Map the `id()` of each copy to the instant from which another copy overrules it.

    That is `clock.LATEST` if none does. Of equal revisions, the first one given counts.
    """
    by_uid: dict[str, list[Series]] = defaultdict(list)
    for series in copies:
        by_uid[series.uid].append(series)
    until = {}
    for revisions in by_uid.values():
        whole = [series for series in revisions if not series.is_partial]
        whole.sort(key=lambda series: (series.sequence, series.changed), reverse=True)
        for rank, series in enumerate(whole):
            until[id(series)] = _overruled_from(series, whole[:rank])
        for series in (series for series in revisions if series.is_partial):
            later = [
                other
                for other in whole
                if (other.changed, other.sequence) >= (series.changed, series.sequence)
            ]
            until[id(series)] = _overruled_from(series, later)
    return until


def _overruled_from(series: Series, later: list[Series]) -> int:
    """Return the instant from which the later revisions overrule this copy, or `clock.LATEST`.

    That is where one of them begins to speak, or when it was changed, if that is earlier: what still lay ahead at
    the change has not taken place as this copy has it.
    """
    changes = (other.changed for other in later if other.changed > series.changed)
    return min([clock.LATEST, *map(covers_from, later), *changes])
