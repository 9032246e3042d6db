"""Takes a client's rows to a tracker: signs in, plans, writes, and publishes the plan and the outcome."""

from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager, suppress
from datetime import timedelta

from msgspec.structs import replace

from worklog.core import files, ranges
from worklog.core.clock import SECOND
from worklog.core.errors import RunError, UsageError, suggestion
from worklog.core.ids import fingerprint
from worklog.core.names import folded
from worklog.core.notices import Notice, notice, warnings
from worklog.core.ranges import Range
from worklog.history import local_record
from worklog.operations.push import lines, rows
from worklog.operations.push.other_days import pushed_nearby, shortened_since
from worklog.publish.gate import Gate
from worklog.render.push import time_to_return
from worklog.results.push import WRITES, PushOutcome, PushPlan
from worklog.settings.job import Job
from worklog.settings.schema import Settings, client_names
from worklog.settings.trackers import Kind, TrackerSettings
from worklog.trackers import service, store
from worklog.trackers.budget import Budget
from worklog.trackers.errors import LimitError, RefusedError
from worklog.trackers.http import Http
from worklog.trackers.moves import gains_entered_time
from worklog.trackers.names import Names
from worklog.trackers.ownership import recognise
from worklog.trackers.plan import plan
from worklog.trackers.record import Pushed
from worklog.trackers.sending import Sender
from worklog.trackers.step import Step
from worklog.trackers.tokens import token_of
from worklog.trackers.values import Draft, Entry, Row

_DAY = timedelta(days=1)


def unaccepted(notices: list[Notice], accepted: Collection[str]) -> list[Notice]:
    """Return the warnings that stop a push. A failing save says nothing of these hours."""
    return [warning for warning in warnings(notices) if warning.code not in (*accepted, "ledger_save_failed")]


class Push:
    """One push of whole days to one tracker. Making it reads the rows and their `notices`, and contacts nothing."""

    def __init__(self, name: str, when: Range, job: Job, accepted: Collection[str] = ()) -> None:
        self.name, self.kind, self.table = _tracker_called(name, job.settings)
        if not ranges.is_whole_days(when):
            raise UsageError("a push sends whole days. Give days or a period, as in --period last-week.")
        self.when, self.job, self.service = when, job, service.SERVICES[self.kind]
        self.read_at = job.clock() // SECOND
        if not job.settings.ledger.read_only:
            local_record.require_machine_id()
        chosen = rows.choose(when, job, self.table, self.service)
        self.chosen = chosen._replace(situation=replace(chosen.situation, accepted=frozenset(accepted)))
        self.notices = chosen.notices

    @contextmanager
    def connected(self) -> Iterator["Connection"]:
        """Sign in, and plan. No other push runs on this machine meanwhile. Errors come out masked."""
        table, settings = self.table, self.job.settings
        url = table.url or self.service.url
        per_hour = (
            self.service.requests_per_hour if table.requests_per_hour is None else table.requests_per_hour
        )
        with files.locked("push", wait=False):
            token = token_of(self.name, settings)
            with_token = {**settings.trackers, self.name: table.model_copy(update={"token": token})}
            gate = Gate(settings.model_copy(update={"trackers": with_token}))
            budget = Budget(fingerprint(f"{url} {table.account} {table.workspace}"), per_hour, self.job.clock)
            try:
                with closing(Http(self.service.label, url, token, budget)) as http:
                    yield Connection(self, http, gate)
            except LimitError as error:
                again = time_to_return(error.until, self.when.tz)
                raise RunError(gate.line(f"{error} Nothing was sent. Push again after {again}.")) from None
            except (RunError, UsageError) as error:
                raise (UsageError if isinstance(error, UsageError) else RunError)(
                    gate.text(str(error))
                ) from None


class Connection:
    """A push that is signed in. It holds the tracker's entries, the record, and the `plan` that they give."""

    def __init__(self, push: Push, http: Http, gate: Gate) -> None:
        self._push, self._http, self._gate = push, http, gate
        settings, situation = push.job.settings, push.chosen.situation
        others = [name for key, name in client_names(settings).items() if key != folded(push.table.client)]
        self._tracker = service.connect(
            push.kind, http, push.table, Names(push.name, http.label, push.table, others)
        )
        self._store = store.PushStore(
            settings, fingerprint(f"{push.kind} {self._tracker.account}"), push.read_at
        )
        first, last = situation.first - _DAY, situation.last + _DAY
        record = self._store.load(first, last)
        self._near = [some for some in record if first <= some.filed <= last and some.state != "gone"]
        self._entries = self._listed()
        drafts = self._drafts()
        self._plan = plan(drafts, self._entries, record, situation)
        if other_days := self._shrunk_on_other_days(record):
            self._plan = plan(drafts, self._entries, record, situation, other_days=other_days)
        self.plan = PushPlan(
            tracker=gate.line(push.name),
            service=http.label,
            client=push.chosen.client,
            range=push.when,
            lines=lines.of_plan(self._plan, push.chosen, gate),
            by_hand=lines.by_hand(self._plan, situation, gate),
            requests_left=http.budget.left,
            renews_at=http.budget.renews_at,
            notices=self._zone_warnings(),
        )

    def _listed(self) -> list[Entry]:
        """List the entries of the range, the days beside it, and any earlier days that rows are carried from."""
        chosen, situation = self._push.chosen, self._push.chosen.situation
        first = min(
            [situation.first - _DAY, *(some.day for some in self._near), *(row.day for row in chosen.rows)]
        )
        # The record's come first, as an entry keeps the ticket that it was sent to if the issue gets another key.
        places = [*(some.place for some in self._near), *(row.ticket for row in chosen.rows)]
        return self._tracker.entries(first, situation.last + _DAY, places)

    def _drafts(self) -> list[Draft]:
        """Return each row's draft, or raise one UsageError with every name that the tracker does not know."""
        drafts, faults = [], []
        for row in self._push.chosen.rows:
            try:
                drafts.append(self._draft(row))
            except UsageError as error:
                faults.append(self._gate.line(str(error)))
        if faults:
            raise UsageError("\n".join(dict.fromkeys(faults)))
        return drafts

    def _draft(self, row: Row) -> Draft:
        return self._tracker.draft(replace(row, description=self._gate.line(row.description)))

    def _shrunk_on_other_days(self, record: list[Pushed]) -> list[Step]:
        """Pair each entry outside the range whose row has lost time with that row, if the plan could add that time."""
        push, situation = self._push, self._push.chosen.situation
        writes = (step for step in self._plan.steps if step.action in WRITES)
        nearby = pushed_nearby(record, situation)
        if not (nearby and any(gains_entered_time(step, situation) for step in writes)):
            return []
        # A fault on days that were not asked for, such as two bills of one day, must not stop this push.
        with suppress(UsageError, RefusedError):
            shortened = list(
                shortened_since(nearby, push.when, job=push.job, table=push.table, service=push.service)
            )
            if shortened:
                return self._steps_for(shortened)
        return []

    def _steps_for(self, shortened: list[tuple[Pushed, Row | None]]) -> list[Step]:
        """Look these entries up at the tracker, and pair those that are still there with their rows."""
        record = [pushed for pushed, _ in shortened]
        days, places = [pushed.day for pushed in record], [pushed.place for pushed in record]
        entries = self._tracker.entries(min(days) - _DAY, max(days) + _DAY, places)
        drafts: dict[str, Draft | None] = {pushed.id: None for pushed in record}
        for pushed, row in shortened:
            # A row whose project the tracker no longer knows counts as gone, and hides no other row's move.
            with suppress(UsageError):
                drafts[pushed.id] = self._draft(row) if row else None
        return [
            Step("leave", drafts[owned.entry.id], owned)
            for owned in recognise(entries, record).owned
            if owned.entry and owned.entry.id in drafts
        ]

    def _zone_warnings(self) -> list[Notice]:
        """Warn if these days, or one beside them, were cut otherwise when they were pushed."""
        situation = self._push.chosen.situation

        def is_cut_otherwise(pushed: Pushed) -> bool:
            return bool(pushed.basis.spans) and pushed.basis.day_bounds != situation.bounds_of(pushed.filed)

        days = [
            some.filed for some in self._near if some.client == situation.client and is_cut_otherwise(some)
        ]
        if not days:
            return []
        message = (
            f"{min(days)} was pushed in another time zone or with another day_start, so work near midnight could be "
            "doubled or lost at the ends of this range. Give the earlier zone with --tz, or take in a day more each side."
        )
        return [notice("push", "zone_changed", message)]

    def require_writable(self) -> None:
        store.require_writable(self._push.job.settings)

    def require_unchanged(self) -> None:
        """Raise RunError if the tracker has changed since the plan was made, as it may while a question is open."""
        if set(self._listed()) != set(self._entries):
            raise RunError(f"nothing was sent, as {self._http.label} has changed meanwhile. Push again.")

    def carry_out(self) -> PushOutcome:
        """Make the plan's writes. A failure is part of the outcome."""
        job, gate, situation = self._push.job, self._gate, self._push.chosen.situation
        if self.plan.writes:
            self.require_writable()
        to_do = self._plan._replace(to_record=[]) if job.settings.ledger.read_only else self._plan
        sent = Sender(self._tracker, self._store, self._entries, self._look_again).send(to_do, situation)
        return PushOutcome(
            plan=self.plan,
            done=[lines.of_step(step, situation, gate) for step, _ in sent.done],
            failed=[
                replace(lines.of_step(step, situation, gate), detail=gate.line(why))
                for step, why in sent.failed
            ],
            stop=gate.line(str(sent.stop or "")),
            resume_at=sent.stop.until if isinstance(sent.stop, LimitError) else None,
            notices=gate.notices(lines.altered_warnings(self._plan, sent, self._http.label)),
        )

    def _look_again(self, intent: Pushed) -> list[Entry]:
        self._http.let_settle()
        return self._tracker.entries(intent.day - _DAY, intent.day + _DAY, [intent.place])


def _tracker_called(name: str, settings: Settings) -> tuple[str, Kind, TrackerSettings]:
    """Return a tracker's name as the settings spell it, its kind, and its table with the defaults filled in."""
    if not settings.trackers:
        raise UsageError(
            f"no tracker is set up. Add [trackers.{name}] to the settings; docs/push.md has an example."
        )
    spelled = (
        name
        if name in settings.trackers
        else {folded(key): key for key in settings.trackers}.get(folded(name))
    )
    if spelled is None:
        raise UsageError(f"unknown tracker '{name}'. {suggestion(name, settings.trackers)}")
    table, user = settings.trackers[spelled], settings.timesheet
    defaults = {"email": table.email or user.email}
    if table.kind == "harvest":
        defaults["task"] = table.task or user.task
    table = table.model_copy(update=defaults)
    needed = "kind", "client", *(service.SERVICES[table.kind].needs if table.kind else ())
    if missing := [setting for setting in needed if not (getattr(table, setting) or "").strip()]:
        raise UsageError(f"[trackers.{spelled}] needs {' and '.join(f'`{setting}`' for setting in missing)}.")
    assert table.kind
    return spelled, table.kind, table
