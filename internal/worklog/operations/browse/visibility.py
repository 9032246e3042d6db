"""Decides what `sessions`, `show` and `watch` may say of a session. They have no timeline to look that up in.

A "stay" is where a session was from some time on.
"""

from functools import cache, cached_property

from msgspec.structs import replace

from worklog.core import paths
from worklog.gather import filters
from worklog.gather.fork_titles import ForkTitles
from worklog.gather.gatherer import project_finder
from worklog.history.machines import Machines
from worklog.history.merging import stored_key
from worklog.history.saved_history import SavedHistory
from worklog.model.session import Message, Session
from worklog.model.timeline import PlacedSession
from worklog.settings import Settings
from worklog.settings.job import Selection
from worklog.sources.git import checkouts
from worklog.sources.source import Window

_NO_SELECTION = Selection()


class Visibility:
    """Places sessions as a report would, and judges them by a selection and the rules' exclusions.

    It holds the finder of `projects`, the `filter`, and what it has loaded of the ledger. If the filter hides
    nothing, no session is placed.
    """

    def __init__(self, settings: Settings, selection: Selection = _NO_SELECTION) -> None:
        self._settings, self.projects = settings, project_finder(settings)
        self.filter = filters.resolve(selection, self.projects)
        self._titles = ForkTitles(settings, self.projects)
        self._saved_in = cache(self._load_saved)

    def shows(self, session: Session) -> bool:
        """Tell whether a session may be named at all, which goes by where it started."""
        return not self.filter.may_hide or self.filter.shows(self._place(session).project)

    def shows_all_of(self, session: Session) -> bool:
        """Tell whether a session was never in a hidden project, as far as it was read."""
        return not self.filter.may_hide or all(
            self.filter.shows(stay.project) for stay in self._place(session).all_stays
        )

    def with_shown_words(self, session: Session) -> Session:
        """Return a session without the prompts that were written in a hidden project, or a title from one."""
        if not self.filter.may_hide:
            return session
        placed = self._place(session)
        shown = [prompt for prompt in session.prompts if self.filter.shows(placed.stay_at(prompt.at).project)]
        titled_in = self._titles.traced(placed).titled_in
        # As in `Gate.may_name`, `--ticket` shows only the projects that share their words.
        is_foreign = bool(self.filter.tickets) and not titled_in.may_describe(placed.project)
        title = session.title if self.filter.shows(titled_in) and not is_foreign else ""
        return replace(session, prompts=shown, title=title)

    def shown_messages(self, session: Session, messages: list[Message]) -> list[Message]:
        """Drop the messages that were written in a hidden project, and the replies to them, wherever those were."""
        if not self.filter.may_hide:
            return messages
        placed, shown, is_turn_shown = self._place(session), [], True
        for message in messages:
            is_in_shown_project = self.filter.shows(placed.stay_at(message.at).project)
            # A machine's message, such as the result of a background task, goes on with the turn before it.
            if message.role == "user" and not message.automatic:
                is_turn_shown = is_in_shown_project
            elif message.automatic and not is_in_shown_project:
                is_turn_shown = False
            if is_in_shown_project and is_turn_shown:
                shown.append(message)
        return shown

    def _place(self, session: Session) -> PlacedSession:
        return self.projects.place(self._with_saved_repositories(session))

    def _with_saved_repositories(self, session: Session) -> Session:
        """Give a session whose folders are gone the repositories that the ledger saved for them."""
        directories = {session.cwd, *(directory for _, directory in session.directories)} - {""}
        times = session.times() or [session.created]
        if not times[0] or all(checkouts.exists(paths.portable(folder)) for folder in directories):
            return session
        for saved in self._saved_in(Window.of_whole_days(times[0], times[-1] + 1)):
            if stored_key(saved) == stored_key(session):
                session = replace(
                    session,
                    repository=session.repository or saved.repository,
                    in_repository=session.in_repository or saved.in_repository,
                    repositories=saved.repositories | session.repositories,
                )
        return session

    def _load_saved(self, window: Window) -> list[Session]:
        return SavedHistory(self._settings, self._machines, window).sessions([])

    @cached_property
    def _machines(self) -> Machines:
        return Machines(self._settings)
