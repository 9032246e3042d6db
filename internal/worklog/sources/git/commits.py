"""Reads the user's own commits from their repositories. docs/sources/git.md gives the rules.

Live commits were just read from git. Saved ones come from the ledger, worklog's copy of past days.
"""

import os
from collections.abc import Sequence

from worklog.core import clock, paths
from worklog.core.notices import Notice, notice
from worklog.model import catalog
from worklog.model.activity import Activity
from worklog.model.evidence import Commit
from worklog.model.session import Session
from worklog.sources.git import checkouts
from worklog.sources.git.answers import AnswerStore, FreshAnswer, Question
from worklog.sources.git.inputs import files_read_by_git
from worklog.sources.git.log import read_commits
from worklog.sources.git.program import GitError, Repository, find_git
from worklog.sources.git.saved import merge_commits, with_copies_marked
from worklog.sources.git.trees import chosen_trees
from worklog.sources.git.unreadable import unreadable_work_folders
from worklog.sources.reading import globs
from worklog.sources.source import EvidenceSource, Reading, SavedEvidence, Window, census_of

_CLOCK_SKEW = 2 * clock.DAY  # a repository whose refs last moved this long before the window is still read
# Tools commit their own records to these branches, under the user's name.
_TOOLS_BRANCHES = ("entire/*", "git-annex")
_SETTINGS_VARIABLES = ("HOME", "XDG_CONFIG_HOME", *catalog.OTHER_SOURCES["git"].variables)


class Git(EvidenceSource[Commit]):
    """The user's commits in the repositories that the settings choose or that any session has worked in."""

    answers = AnswerStore()  # keeps nothing, until `Gatherer` replaces it with the cache

    def read(self, window: Window, sessions: Sequence[Session]) -> Reading:
        """Return the commits in the window, from the chosen repositories and those that are used with agents."""
        roots = {
            self.folders.root_of(session.cwd, session.remote, session.repository) for session in sessions
        }
        roots |= {
            self.folders.root_of(directory)
            for session in sessions
            for _, directory in session.directories
            if directory != session.cwd
        }
        worked_in = {root for root in roots if root.startswith("/") and checkouts.is_repository(root)}
        trees, notices = chosen_trees(self.job.settings)
        notices += unreadable_work_folders(sessions, (), self.folders)
        chosen = set(map(self.folders.root_of, trees))
        others = (chosen | self.folders.roots_used_with_agents()) - worked_in
        # A commit moves a ref, so an idle repository is known without running git.
        active = {root for root in others if checkouts.refs_moved_since(root, window.start - _CLOCK_SKEW)}
        commits: list[Commit] = []
        for result in self._read_all(sorted(worked_in | active), chosen, window):
            if isinstance(result, Notice):
                notices.append(result)
            else:
                commits += result
        census = census_of(self.job.settings.sources.git.roots, len(worked_in | others))
        return Reading(
            activity=Activity(evidence=[*commits]), census=census, notices=notices, complete=not notices
        )

    def merge(self, live: list[Commit], saved: Sequence[SavedEvidence[Commit]]) -> list[Commit]:
        """Return one copy of each commit for each clone that has held it."""
        for machine in saved:
            live = merge_commits(live, machine.records)
        return live

    def to_report(self, live: list[Commit], saved: Sequence[SavedEvidence[Commit]]) -> list[Commit]:
        """Return the live and saved commits, with those marked that the ledger first saved from another clone."""
        return self.merge(with_copies_marked(live, saved), saved) if saved else live

    def to_save(self, live: list[Commit], saved: Sequence[SavedEvidence[Commit]]) -> list[Commit]:
        """Return the live commits, with those marked that the ledger first saved from another clone."""
        return with_copies_marked(live, saved)

    def _read_all(self, roots: list[str], chosen: set[str], window: Window) -> list[list[Commit] | Notice]:
        """Return each repository's commits, from the cache or else from git, or a notice of why it was not read."""
        if not roots:
            return []
        if not (program := find_git()):
            return [
                notice(
                    "git", "program_missing", "git is not installed or not on PATH, so no commit is listed"
                )
            ]
        questions = self._questions(roots, chosen, program)
        results: dict[str, list[Commit] | Notice] = {
            **self.answers.recall(questions, (window.start, window.end))
        }
        if unanswered := [question for question in questions if question.root not in results]:
            results |= self._ask_git(program, unanswered, window)
        return [results[root] for root in roots]

    def _questions(self, roots: list[str], chosen: set[str], program: str) -> list[Question]:
        settings = self.job.settings
        environment = [program, *map(os.environ.get, _SETTINGS_VARIABLES)]
        split = globs.folders_that_may_be_split(
            (glob for rule in settings.projects for glob in rule.match), roots
        )
        return [
            Question(
                root=root,
                authors=settings.sources.git.authors,
                excluded_branches=[*_TOOLS_BRANCHES, *settings.sources.git.exclude_branches],
                is_chosen=root in chosen,
                may_be_split=root in split,
                environment=environment,
            )
            for root in roots
        ]

    def _ask_git(
        self, program: str, questions: list[Question], window: Window
    ) -> dict[str, list[Commit] | Notice]:
        """Read the repositories in parallel, and keep their answers."""
        from concurrent.futures import ThreadPoolExecutor

        fresh: list[FreshAnswer] = []

        def ask(question: Question) -> list[Commit] | Notice:
            root, repository = question.root, Repository(program, question.root)
            try:
                answer = read_commits(repository, question, window)
                is_wanted = answer.is_repeatable and self.answers.is_writable
                if is_wanted and (inputs := files_read_by_git(repository, root, program)):
                    fresh.append(FreshAnswer(question, answer, inputs))
            except GitError as error:
                path = paths.native(root)
                return notice(
                    "git", error.ending, f"{os.path.basename(path)}: {error.problem}", directory=path
                )
            return answer.commits

        with ThreadPoolExecutor(max_workers=8) as pool:
            results = list(pool.map(ask, questions))
        self.answers.keep(fresh)
        return {question.root: result for question, result in zip(questions, results, strict=True)}
