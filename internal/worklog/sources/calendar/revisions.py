"""Which copy of a series counts, where several exports hold it."""

from collections import defaultdict
from collections.abc import Iterable

from worklog.core import clock
from worklog.sources.calendar.export import Series


def speaks_from(series: Series) -> int:
    """A published calendar cuts the old instances off a series, which says nothing against them."""
    return 0 if series.is_single else max(0, series.first_day - 14 * clock.HOUR)


def last_words(copies: Iterable[Series]) -> dict[int, int]:
    """From when another copy overrules each one, by its `id`. Of equal revisions, the first counts."""
    by_uid: dict[str, list[Series]] = defaultdict(list)
    for series in copies:
        by_uid[series.uid].append(series)
    until = {}
    for own in by_uid.values():
        whole = [series for series in own if not series.is_partial]
        whole.sort(key=lambda series: (series.sequence, series.changed), reverse=True)
        for rank, series in enumerate(whole):
            until[id(series)] = _overruled_from(series, whole[:rank])
        for series in (series for series in own if series.is_partial):
            later = [
                each for each in whole if (each.changed, each.sequence) >= (series.changed, series.sequence)
            ]
            until[id(series)] = _overruled_from(series, later)
    return until


def _overruled_from(series: Series, later: list[Series]) -> int:
    """What still lay ahead when the series was changed has not taken place as this copy has it."""
    changes = (each.changed for each in later if each.changed > series.changed)
    return min([clock.LATEST, *map(speaks_from, later), *changes])
