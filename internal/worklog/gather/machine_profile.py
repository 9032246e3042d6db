"""Brings this machine's "profile", which is what it says of itself in the ledger, up to date."""

from collections import Counter
from collections.abc import Iterator

from msgspec.structs import replace

from worklog.core import paths
from worklog.gather.exclusions import Exclusions
from worklog.gather.gatherer import Gatherer
from worklog.history.masked import respelled_profile
from worklog.history.naming import homes_here
from worklog.history.profile import Profile
from worklog.history.sealing import Sealer, sealed_whole
from worklog.model.activity import Activity
from worklog.model.evidence import Commit, only
from worklog.sources.git.checkouts import exists, remote_key


def with_folders_of(
    activity: Activity,
    earlier: Profile,
    *,
    gatherer: Gatherer,
    exclusions: Exclusions,
    seal: Sealer,
    now: int,
) -> Profile:
    """Add to a profile this machine's home, and the folders that `activity` names."""
    repositories = gatherer.repositories
    spelled_out = {folder.path for folder in earlier.folders} | {match.path for match in earlier.matches}

    def hide(path: str) -> str:
        return sealed_whole(path) if path not in spelled_out and exclusions.has_folder(path) else path

    earlier = respelled_profile(earlier, gatherer.machines.unsealer)
    remotes = _remotes_by_root(activity)
    remotes |= {root: "" for root in repositories.clones.chosen_roots if root not in remotes}
    with_agents = {
        root
        for session in activity.sessions
        if not gatherer.settings.sources.excludes(session)
        for root in (session.repository, *session.repositories.values())
    }
    if "git" in gatherer.readings:
        with_agents |= repositories.known.used_with_agents
        remotes |= {root: "" for root in sorted(repositories.known.used_with_agents) if root not in remotes}
    folders = repositories.clones.folders_to_save(remotes, earlier.folders, now, with_agents=with_agents)
    directories = {*(folder.path for folder in folders), *map(paths.portable, set(_directories(activity)))}
    matches = repositories.rules.matches_to_save(directories, lambda path: seal(hide(path)))
    return replace(
        earlier,
        homes=list(dict.fromkeys(earlier.homes + homes_here())),
        folders=[replace(folder, path=hide(folder.path)) for folder in folders],
        matches=[*(replace(match, path=hide(match.path)) for match in earlier.matches), *matches],
    )


def _remotes_by_root(activity: Activity) -> dict[str, str]:
    """Return each repository that was worked in, with its recorded remote if it is gone and else "".

    The most used come first, so that of two clones the spare one is taken for the extra one.
    """
    sessions = activity.sessions
    uses = Counter(
        root for session in sessions for root in (session.repository, *session.repositories.values())
    )
    uses.update(root for _, root in {(record.source, record.repository) for record in activity.evidence})
    uses.update({entry.repository for entry in activity.entries})
    remotes = {session.repository: remote_key(session.remote) for session in sessions if session.remote}
    remotes |= {
        commit.repository: commit.origin for commit in only(Commit, activity.evidence) if commit.origin
    }
    return {
        root: "" if exists(root) else remotes.get(root, "")
        for root in sorted(uses, key=lambda root: (-uses[root], root))
        if root.startswith("/")
    }


def _directories(activity: Activity) -> Iterator[str]:
    """Yield every directory that a rule may be tried on."""
    for session in activity.sessions:
        yield from (session.cwd, *session.repositories)
    yield from map(paths.folder_of, {path for session in activity.sessions for _, path in session.files})
    for commit in only(Commit, activity.evidence):
        yield from (commit.worktree, *(f"{commit.repository}/{folder}" for folder in commit.folders))
    yield from (record.directory for record in activity.evidence)
    yield from (entry.project for entry in activity.entries if paths.is_path(entry.project))
