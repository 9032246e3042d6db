"""What `add` and `edit` print."""

from worklog.render.words import day_name, duration
from worklog.results.corrections import Corrected, DayTotal


def corrected_text(corrected: Corrected) -> str:
    """Return the rows that were written, then each affected day's time before and after."""
    return "".join(f"{line}\n" for line in (*corrected.rows, *map(_day_sentence, corrected.days)))


def _day_sentence(total: DayTotal) -> str:
    if total.after == total.before:
        return f"{day_name(total.day)} still has {duration(total.after)}."
    return f"{day_name(total.day)} now has {duration(total.after)}; it had {duration(total.before)}."
