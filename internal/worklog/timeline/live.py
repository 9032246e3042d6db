"""Reads the sources themselves, as opposed to the ledger's memory of them."""

from collections.abc import Iterator
from contextlib import closing

from msgspec import Struct
from msgspec.structs import replace

from worklog import sources
from worklog.masking import Masker
from worklog.model import Command, Commit, ManualEntry, Notice, Session
from worklog.reading.request import Depth, Request
from worklog.settings.schema import Settings, home_zone
from worklog.sources.batches import Work, read_all
from worklog.timeline import paths
from worklog.timeline.merging import masked_commands, merge_sessions
from worklog.timeline.projects import absolute, is_path
from worklog.timeline.repositories import Repositories, is_repository, origin

_WORKPLACES_SEARCHED = 500


class Census(Struct):
    """What `worklog sources` tells about one source."""

    places: list[str] = []
    files: int = 0


def is_excluded(session: Session, settings: Settings) -> bool:
    return session.originator in settings.sources.agent(session.source).exclude_originators


class Live:
    def __init__(self, settings: Settings, work: Work, mask: Masker) -> None:
        self.settings, self.work, self.mask = settings, work, mask
        self.notices: list[Notice] = []
        self.census: dict[str, Census] = {}
        self.repositories = Repositories(lambda: recent_workplaces(settings))

    def sessions(self, names: frozenset[str], request: Request) -> list[Session]:
        """Those of excluded originators too, whose turns tell which commits an agent made."""
        found: list[Session] = []
        for agent in sources.agents(self.settings, names):
            with closing(agent):
                traces = agent.find(request)
                parsed = read_all(agent, traces, request, self.work)
                found += merge_sessions(agent.relate(parsed))
            self.notices += agent.notices
            for entry in parsed:
                if entry.notices and not (entry.session and is_excluded(entry.session, self.settings)):
                    self.notices += entry.notices
            places = list(dict.fromkeys(map(str, agent.places())))
            self.census[agent.name] = Census(places, len({trace.path for trace in traces}))
        return [session for session in found if session.turns or session.marks or session.times()]

    def commits(self, sessions: list[Session], start: int, end: int) -> list[Commit]:
        """Of the repositories under the roots, and of those that the sessions worked in."""
        options, root = self.settings.sources.git, self.repositories.root
        worked_in = {root(session.cwd, session.remote, session.repository) for session in sessions}
        wanted = {path: False for path in worked_in if path.startswith("/") and is_repository(path)}
        self.census["git"] = census = Census([str(path) for path in options.roots])
        if not wanted and not options.roots:
            return []
        from worklog.sources import git

        wanted |= {root(path): True for path in git.under_roots(options.roots, self.notices)}
        census.files = len(wanted)
        found = git.read(
            {paths.native(path): flag for path, flag in wanted.items()}, options, start, end, self.notices
        )
        origins = {path: self.mask.line(origin(path)) for path in {commit.repository for commit in found}}
        return [
            replace(
                commit,
                subject=self.mask.line(commit.subject),
                repository=paths.portable(commit.repository),
                origin=origins[commit.repository],
            )
            for commit in found
        ]

    def commands(self, start: int, end: int) -> list[Command]:
        from worklog.sources.shell import history

        options = self.settings.sources.shell
        places = [str(path) for path in history.places(options)]
        self.census["shell"] = Census(places, len(places))
        return masked_commands(history.read(options, start, end, self.notices), self.mask)

    def entries(self) -> list[ManualEntry] | None:
        """None if no manual file could be read."""
        options = self.settings.sources.manual
        if options.path is None:
            return None
        from worklog.sources.manual import entries

        found = entries.read(options.path, home_zone(self.settings), options.date_order, self.notices)
        self.census["manual"] = Census([str(options.path)], int(found is not None))
        if found is None:
            return None
        folder = str(options.path.parent)
        return [replace(e, project=absolute(e.project, folder)) if is_path(e.project) else e for e in found]


def recent_workplaces(settings: Settings) -> Iterator[tuple[str, str]]:
    """Directories where a clone may be, each with its remote if one was recorded."""
    seen: set[tuple[str, str]] = set()
    for agent in sources.agents(settings, frozenset(sources.AGENTS)):
        with closing(agent):
            newest = sorted(agent.find(Request()), key=lambda trace: (trace.mtime, trace.path), reverse=True)
            for trace in newest[:_WORKPLACES_SEARCHED]:
                session = agent.read(trace, Request(Depth.IDENTITY, timezone="UTC")).session
                if session and session.cwd and (place := (session.cwd, session.remote)) not in seen:
                    seen.add(place)
                    yield place
    if settings.sources.git.roots:
        from worklog.sources.git import under_roots

        yield from ((path, "") for path in under_roots(settings.sources.git.roots, []))
