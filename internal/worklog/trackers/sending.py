"""Carries out a plan. Each write is recorded before it is sent, so that a run may stop anywhere."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from worklog.core.errors import RunError
from worklog.results.push import WRITES
from worklog.trackers.errors import LimitError, LostReplyError, RefusedError
from worklog.trackers.moves import Surplus
from worklog.trackers.ownership import is_as_intended, may_be_intended
from worklog.trackers.plan import Plan
from worklog.trackers.record import Pushed, pushed_as
from worklog.trackers.service import Tracker
from worklog.trackers.situation import Situation
from worklog.trackers.step import Step
from worklog.trackers.store import PushStore
from worklog.trackers.values import Basis, Entry


class Sent(NamedTuple):
    """How the writes of a plan went. Those in neither list were not tried."""

    done: list[tuple[Step, Entry | None]]  # each with its entry as it now stands
    failed: list[tuple[Step, str]]
    stop: RunError | None  # what ended the run early


class Sender:
    """Makes a plan's writes at a tracker, and keeps the record in step.

    It holds the entries that were there before, and `look`, which lists the entries around a step's day anew.
    """

    def __init__(
        self,
        tracker: Tracker,
        store: PushStore,
        entries: Sequence[Entry],
        look: Callable[[Pushed], list[Entry]],
    ) -> None:
        self._tracker, self._store, self._look = tracker, store, look
        self._entries = list(entries)

    def send(self, plan: Plan, situation: Situation) -> Sent:
        sent, surplus = Sent([], [], None), Surplus((), situation)
        try:
            self._store.save(*plan.to_record)
            for step in (step for step in plan.steps if step.action in WRITES):
                if surplus.is_added_by(step):
                    sent.failed.append((step, "its time is still in an entry that could not be changed."))
                    continue
                try:
                    sent.done.append((step, self._write(step)))
                except _FailedError as error:
                    sent.failed.append((step, str(error)))
                    surplus.add(step)
        except RunError as error:
            return sent._replace(stop=error)
        return sent

    def _write(self, step: Step) -> Entry | None:
        """Make one write, and return its entry. Raises _FailedError if the run may go on, and else a RunError."""
        [intent] = self._store.save(self._intent(step))
        try:
            entry = self._request(step)
        except (RefusedError, LimitError) as error:
            is_refused = isinstance(error, RefusedError)
            self._store.save(
                replace(intent, state="standing" if step.entry else "gone", sending="", has_failed=is_refused)
            )
            raise _FailedError(str(error)) if is_refused else error from None
        except LostReplyError as error:
            entry = self._after_lost_reply(step, intent, error)
        if entry and step.draft:
            self._entries.append(entry)
            now = pushed_as(step.draft, "standing", intent)
            self._store.save(replace(now, id=entry.id, seen=entry.content.digest))
        else:
            self._store.save(replace(intent, state="gone"))
        return entry

    def _request(self, step: Step) -> Entry | None:
        if step.draft:
            return (
                self._tracker.update(step.entry, step.draft)
                if step.entry
                else self._tracker.create(step.draft)
            )
        assert step.entry
        self._tracker.delete(step.entry)
        return None

    def _after_lost_reply(self, step: Step, intent: Pushed, error: LostReplyError) -> Entry | None:
        """Look whether a write was carried out. If not, it may yet be, so only a later run sends it again."""
        listed = self._look(intent)
        if step.entry:
            entry = next((entry for entry in listed if entry.id == step.entry.id), None)
            digest = entry.content.digest if entry else ""
            # A new time of day at Harvest leaves the content as it was, so nothing shows that it arrived.
            if digest == intent.sending and digest != step.entry.content.digest:
                return entry
        else:
            # What differs so soon is the tracker's doing, such as its rounding, and nobody's edit.
            for is_made in (is_as_intended, may_be_intended):
                if entry := next((entry for entry in listed if is_made(entry, intent)), None):
                    return entry
        self._store.save(replace(intent, has_failed=True))
        raise _FailedError(f"{error} It does not show there yet, and the next push looks again.")

    def _intent(self, step: Step) -> Pushed:
        """Return what the record must say while a write is under way."""
        draft, owned, entry = step.draft, step.owned, step.entry
        if not (owned and entry):
            assert draft
            where = draft.content.place, draft.content.start
            beside = {some.id for some in self._entries if (some.content.place, some.content.start) == where}
            return replace(pushed_as(draft, "creating"), beside=sorted(beside))
        known = owned.pushed or Pushed(
            state="standing",
            id=entry.id,
            key=owned.key,
            client=owned.client,
            day=owned.filed,
            filed=owned.filed,
            place=owned.place,
            start=0,
            seconds=entry.content.seconds,
            basis=Basis(spans=[], day_bounds=(0, 0), signs={}),
            sent=entry.content.digest,
        )
        sent = entry.content.digest if owned.is_ahead else known.sent
        known = replace(known, sent=sent, seen=entry.content.digest, has_failed=False)
        if draft:
            return replace(known, state="standing", sending=draft.content.digest)
        return replace(known, state="deleting", sending="")


class _FailedError(Exception):
    """One write was not carried out, and the others may still be."""
