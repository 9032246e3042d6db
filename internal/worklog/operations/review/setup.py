"""Publishes the set-up: recent projects with their hours, and the settings that a first bill needs."""

from collections import Counter
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path

from msgspec.structs import replace

from worklog.compute.hours import hours_of
from worklog.core import clock, paths, ranges
from worklog.core.ids import client_key
from worklog.core.names import folded
from worklog.core.notices import warnings
from worklog.core.ranges import Range
from worklog.core.stretches import Stretches
from worklog.gather.gatherer import recalled_project_finder
from worklog.gather.timeline import gather
from worklog.model.project import MEETINGS, NO_PROJECT, Project
from worklog.model.rules import TimeRules
from worklog.model.timeline import Timeline
from worklog.operations.review import meeting_words
from worklog.operations.review.listing import project_id
from worklog.operations.review.presets import PRESETS, summary, under_preset
from worklog.publish.gate import Gate
from worklog.publish.ticket_prefixes import prefixes_to_set
from worklog.publish.visible_days import VisibleDays
from worklog.render import words
from worklog.results.review.setup import ExcludedRule, Preset, Setup, SetupClient, SetupProject
from worklog.settings.job import Job
from worklog.settings.schema import ClientSettings, Settings, client_names

RECENT = timedelta(days=60)
_WEEK = timedelta(days=7)


def can_have_a_rule(project: Project) -> bool:
    """Tell whether a rule may give a project a client. One for `Meetings` would take in every meeting that has none."""
    return project not in (NO_PROJECT, MEETINGS)


class RecentWork:
    """Some days' timeline, and the `seconds` of each of its projects that a rule could give a client."""

    def __init__(self, when: Range, job: Job) -> None:
        self.timeline = gather(when, job)
        self.gate = Gate.for_timeline(self.timeline, job.settings)
        self.visible = VisibleDays(self.timeline, self.gate)
        finder = recalled_project_finder(job)
        self.seconds: Counter[Project] = Counter()
        for project_day in (project_day for day in self.visible.days for project_day in day.projects):
            project = project_day.project
            # A name that only entries or meetings give has its client from them.
            is_for_rules = project.path or not project.client or finder.is_named_by_rules(project)
            if is_for_rules and can_have_a_rule(project):
                self.seconds[project] += project_day.seconds

    def client_names(self, settings: Settings) -> list[str]:
        """Return the unmasked names of the clients in the settings, and of those that only entries name."""
        entered = (
            project.client for _, project in self.timeline.entries if project and self.gate.shows(project)
        )
        names = {folded(name): name for name in entered if name} | client_names(settings)
        return [names[key] for key in sorted(names)]


def published_setup(when: Range, job: Job, *, file: Path, revision: str) -> Setup:
    settings, recent = job.settings, RecentWork(when, job)
    timeline, gate, user = recent.timeline, recent.gate, settings.timesheet
    week = _latest_week(recent, job)
    at_keyboard = Stretches(timeline.at_keyboard).covered(*ranges.in_seconds(week))
    return Setup(
        revision=revision,
        file=gate.line(paths.short(file)),
        days=words.days_name(*ranges.dates(when)),
        projects=[
            SetupProject(
                id=project_id(project),
                label=(shown := recent.visible.project(project)).label,
                path=paths.short(shown.path) if shown.path else "",
                length=words.duration(seconds),
                client=shown.client,
                is_private=project.private,
                own_terms=_own_terms(project),
            )
            for project, seconds in recent.seconds.most_common()
        ],
        excluded=[
            ExcludedRule(str(index), gate.line(", ".join(map(paths.short, rule.match)) or rule.name))
            for index, rule in enumerate(settings.projects)
            if rule.exclude
        ],
        clients=[_client(name, settings, gate) for name in recent.client_names(settings)],
        first_name=gate.line(user.first_name),
        last_name=gate.line(user.last_name),
        email=gate.line(user.email),
        prefixes=gate.line(", ".join(settings.tickets.prefixes)),
        suggested_prefixes=", ".join(prefixes_to_set(timeline, gate)),
        calendars="\n".join(gate.line(paths.short(path)) for path in settings.sources.calendar.files),
        calendar_emails=gate.line(", ".join(settings.sources.calendar.emails)),
        week=words.days_name(*ranges.dates(week)),
        presets=list(_presets(replace(timeline, range=week), gate)),
        at_keyboard=words.duration(at_keyboard) if at_keyboard else "",
        warnings=[
            words.with_remedy(warning)
            for warning in warnings(gate.notices(timeline.notices))
            if warning.source in ("calendar", "settings")
        ],
    )


def _own_terms(project: Project) -> str:
    if not project.billable:
        return "Not billable"
    return f"Its own rate: {project.rate}" if project.rate else ""


def _client(name: str, settings: Settings, gate: Gate) -> SetupClient:
    terms = settings.clients.get(name) or ClientSettings.model_construct()
    meeting_rules = (rule for rule in settings.meetings if folded(rule.client) == folded(name))
    return SetupClient(
        id=client_key(name),
        name=gate.line(name),
        rate="" if terms.rate is None else f"{terms.rate:f}",
        currency=gate.line(terms.currency),
        round_to=clock.duration_text(clock.in_seconds(terms.round_to)) if terms.round_to else "",
        meetings=gate.line(meeting_words.as_typed(next((rule.match for rule in meeting_rules), []))),
        later_rates=", ".join(f"{dated.rate:f} from {dated.since}" for dated in terms.rates),
    )


def _latest_week(recent: RecentWork, job: Job) -> Range:
    """Return the range's last week that is whole and over, or an earlier one if only that has work."""
    when = recent.timeline.range
    (first, last), today = ranges.dates(when), ranges.local_days(when).date_of(job.clock())
    worked = [day.date for day in recent.visible.days if any(one.seconds for one in day.projects)]
    week_start = job.settings.time.week_start

    def week_of(day: date) -> tuple[date, date]:
        return ranges.week_of(day, week_start)

    newest = week_of(min(today, last + timedelta(days=1)) - _WEEK)
    weeks = (week_of(day) for day in reversed(worked) if day <= newest[1])
    return ranges.of_days(*next((week for week in weeks if first <= week[0]), newest), when)


def _presets(week: Timeline, gate: Gate) -> Iterator[Preset]:
    """Yield each preset with the week's total under it, and the user's own settings if those are none of them."""
    choices = {name: under_preset(name, week.rules) for name in PRESETS}
    if week.rules not in choices.values():
        choices["own"] = week.rules
    for name, rules in choices.items():
        length = _total_under(rules, week, gate)
        yield Preset(id=name, summary=summary(rules), length=length, is_chosen=rules == week.rules)


def _total_under(rules: TimeRules, week: Timeline, gate: Gate) -> str:
    """Return the week's total as a report would give it, with each day rounded once."""
    seconds: Counter[date] = Counter()
    for span in hours_of(replace(week, rules=rules)).spans:
        if gate.shows(span.project):
            seconds[span.day] += span.end - span.start
    return words.in_minutes(sum(map(words.nearest_minutes, seconds.values())))
