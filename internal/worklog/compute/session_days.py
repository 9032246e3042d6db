"""Cuts a session into its days, and a day into the projects that the session visited on it."""

from bisect import bisect_left
from collections.abc import Iterator
from datetime import date
from operator import attrgetter

from msgspec import Struct

from worklog.compute.event_types import SessionDay
from worklog.core import clock
from worklog.core.ids import Key
from worklog.model import catalog
from worklog.model.project import Project
from worklog.model.rules import TimeRules
from worklog.model.session import Prompt, label_at
from worklog.model.timeline import PlacedSession, Stay

_at = attrgetter("at")


class _Records(Struct):
    """Some of a session's records, each list in order of time."""

    times: list[int]  # of all of them
    prompts: list[Prompt]
    actions: list[Prompt]
    automatic: list[int]
    replies: list[int]
    tasks: list[int]
    files: list[tuple[int, str]]

    def between(self, start: int, end: int) -> "_Records":
        def times(values: list[int]) -> list[int]:
            return values[bisect_left(values, start) : bisect_left(values, end)]

        def prompts(values: list[Prompt]) -> list[Prompt]:
            return values[bisect_left(values, start, key=_at) : bisect_left(values, end, key=_at)]

        return _Records(
            times=times(self.times),
            prompts=prompts(self.prompts),
            actions=prompts(self.actions),
            automatic=times(self.automatic),
            replies=times(self.replies),
            tasks=times(self.tasks),
            files=self.files[bisect_left(self.files, (start,)) : bisect_left(self.files, (end,))],
        )

    def extend(self, later: "_Records") -> None:
        for name in self.__struct_fields__:
            getattr(self, name).extend(getattr(later, name))


class SessionDays:
    def __init__(self, placed: PlacedSession, top: Key, rules: TimeRules) -> None:
        self._placed, self._top, self._rules = placed, top, rules
        self._session = session = placed.session
        self._facts = catalog.facts(session.source)
        self._all = _Records(
            times=session.times(),
            prompts=sorted(session.prompts, key=_at),
            actions=sorted(session.actions, key=_at),
            automatic=sorted(session.automatic),
            replies=sorted(session.replies),
            tasks=sorted(session.tasks),
            files=sorted(session.files),
        )

    def within(self, start: int, end: int, local_days: clock.LocalDays) -> Iterator[SessionDay]:
        times = self._all.times
        index = bisect_left(times, start)
        while index < len(times) and times[index] < end:
            day, midnight, next_midnight = local_days.day_of(times[index])
            since, limit = max(start, midnight), min(end, next_midnight)
            records = self._all.between(times[index], limit)
            index += len(records.times)
            is_automated = records.automatic and not self._session.delegated
            if (
                self._facts.any_line_counts
                or records.prompts
                or records.actions
                or records.replies
                or is_automated
            ):
                carried = self._carried_into(since)
                visits = (
                    self._visits(records, day=day, limit=limit, carried=carried) if self._placed.moves else []
                )
                yield self._event(
                    records, self._placed.start, day=day, limit=limit, carried=bool(carried), visits=visits
                )

    def _counts(self, prompt: Prompt) -> bool:
        return not prompt.headless or self._rules.counts_headless(self._session.originator)

    def _carried_into(self, since: int) -> Prompt | None:
        """The prompt or action of the day before whose touch lasts into this one."""
        if self._all.times[0] >= since:
            return None
        before = self._all.between(since - self._rules.max_turn * clock.SECOND + 1, since)
        lasting = (
            each for each in before.prompts + before.actions if each.until > since and self._counts(each)
        )
        return max(lasting, key=_at, default=None)

    def _follows_a_machine(self, at: int) -> bool:
        """As does a reply just after midnight to a heartbeat just before it."""
        before = self._all.between(at - self._rules.max_turn * clock.SECOND, at)
        return max(before.automatic, default=0) > max(map(_at, before.prompts + before.actions), default=0)

    def _visits(
        self, records: _Records, *, day: date, limit: int, carried: Prompt | None
    ) -> list[SessionDay]:
        """Each record goes with the person's latest prompt or action. There are none for a day in the start's project."""
        arrivals = sorted(map(_at, [*records.prompts, *records.actions, *([carried] if carried else ())]))
        arrivals = arrivals or records.automatic or records.times[:1]
        stays = list(map(self._placed.stay_at, arrivals))
        if all(stay.project == self._placed.project for stay in stays):
            return []
        shares: dict[Project, tuple[Stay, _Records]] = {}
        for stay, start, end in zip(stays, [0, *arrivals[1:]], [*arrivals[1:], limit], strict=True):
            share = records.between(start, end)
            if stay.project in shares:
                shares[stay.project][1].extend(share)
            elif share.times:
                shares[stay.project] = stay, share
        return [
            self._event(
                share,
                stay,
                day=day,
                limit=self._last_in(stay.project, share) + 1,
                carried=bool(carried) and stay is stays[0],
                visits=[],
            )
            for stay, share in shares.values()
        ]

    def _last_in(self, project: Project, share: _Records) -> int:
        """A share can end with lines from the next place, which have that one's branch."""
        there = (at for at in reversed(share.times) if self._placed.stay_at(at).project == project)
        return next(there, share.times[-1])

    def _event(
        self, records: _Records, stay: Stay, *, day: date, limit: int, carried: bool, visits: list[SessionDay]
    ) -> SessionDay:
        session, by_person = self._session, records.prompts + records.actions
        if by_person:
            headless = all(each.headless for each in by_person)
        else:
            is_automated = records.automatic or (not carried and self._follows_a_machine(records.times[0]))
            headless = session.headless or (bool(is_automated) and not session.delegated)
        prompted_in = (
            [self._placed.stay_at(prompt.at) for prompt in records.prompts] if self._placed.moves else []
        )
        return SessionDay(
            key=session.key,
            day=day,
            start=records.times[0],
            end=records.times[-1],
            project=stay.project,
            directory=stay.directory,
            session=session,
            started_in=self._placed.project,
            top=self._top,
            prompts=len(records.prompts),
            actions=len(records.actions),
            automatic=len(records.automatic),
            replies=len(records.replies),
            tasks=len(records.tasks) if self._facts.records_tasks else None,
            headless=headless,
            is_automation=headless and not carried and not any(map(self._counts, by_person)),
            recovered=any(each.recovered for each in by_person),
            branch=label_at(session.branches, limit - 1),
            model=label_at(session.models, limit - 1),
            files=sorted({path for _, path in records.files}),
            first_prompt=next((prompt.text for prompt in records.prompts if prompt.text), ""),
            prompted_in=list({each.directory: each for each in prompted_in}.values()),
            visits=visits,
        )
