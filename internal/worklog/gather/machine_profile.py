"""Brings what this machine says of itself up to date."""

from collections import Counter
from collections.abc import Iterator

from msgspec.structs import replace

from worklog.core import paths
from worklog.gather.save_batch import SaveBatch
from worklog.history.machines import homes_here
from worklog.history.masked import respelled_profile
from worklog.history.profile import Profile
from worklog.history.sealing import Sealer
from worklog.model.activity import Activity
from worklog.sources.git.checkouts import exists, remote_key


def described(earlier: Profile, harvest: SaveBatch, sealed: Sealer, now: int) -> Profile:
    """With its home, its former names, and the folders that the harvest has met."""
    repositories = harvest.repositories
    machines, clones = repositories.machines, repositories.clones
    earlier = respelled_profile(earlier, machines.opener)
    roots = _roots(harvest.known)
    folders = clones.noted(roots | {root: "" for root in clones.chosen if root not in roots}, now)
    directories = {*(folder.path for folder in folders), *map(paths.portable, _directories(harvest.known))}
    return replace(
        earlier,
        homes=list(dict.fromkeys(earlier.homes + homes_here())),
        formerly=sorted((dict(earlier.formerly) | machines.ledger.former_names()).items()),
        folders=folders,
        matches=[*earlier.matches, *repositories.rules.to_remember(directories, sealed)],
    )


def _roots(known: Activity) -> dict[str, str]:
    """Each with its recorded remote if it is gone. The most used come first, so that a spare clone is the extra one."""
    uses = Counter(root for s in known.sessions for root in (s.repository, *s.repositories.values()))
    uses.update({record.repository for record in known.commits})
    uses.update({record.repository for record in known.commands})
    uses.update({record.repository for record in known.entries})
    remotes = {session.repository: remote_key(session.remote) for session in known.sessions if session.remote}
    remotes |= {commit.repository: commit.origin for commit in known.commits if commit.origin}
    return {
        root: "" if exists(root) else remotes.get(root, "")
        for root in sorted(uses, key=lambda root: (-uses[root], root))
        if root.startswith("/")
    }


def _directories(known: Activity) -> Iterator[str]:
    """All that a rule may be tried on."""
    for session in known.sessions:
        yield from (session.cwd, *session.repositories)
        yield from (paths.folder_of(path) for _, path in session.files)
    for commit in known.commits:
        yield from (commit.worktree, *(f"{commit.repository}/{folder}" for folder in commit.folders))
    yield from (command.cwd for command in known.commands)
    yield from (entry.project for entry in known.entries if paths.is_path(entry.project))
