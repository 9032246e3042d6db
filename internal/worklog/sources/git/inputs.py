"""Lists what git's answers about a repository's commits depend on, so that the cache can tell when they may change.

Objects never change, so that leaves the refs, the settings, and the few files that alter how history is seen.
"""

import os
import re

from worklog.core import files, paths
from worklog.sources.git import checkouts
from worklog.sources.git.program import Repository
from worklog.sources.git.small_files import read_text

_OF_THE_REPOSITORY = (
    "config",
    "config.worktree",
    "gitbutler",
    "info/grafts",
    "objects/info/alternates",
    "packed-refs",
    "refs/replace",
    "shallow",
    "worktrees",
)
_OF_EACH_TREE = (
    "HEAD",
    "gitdir",
    "logs/HEAD",
    "rebase-apply/head-name",
    "rebase-merge/head-name",
    "reftable/tables.list",
)


def files_read_by_git(repository: Repository, root: str, program: str) -> list[str] | None:
    """Return the files and folders, present or not, that can change the repository's commits. Raises GitError.

    Return None if they depend on a ref that is no local branch: through `mailmap.blob`, or a symbolic ref.
    """
    git_dir, settings = checkouts.git_dir(root), repository.settings()
    trees = [git_dir, *(f"{git_dir}/worktrees/{name}" for name in checkouts.worktree_names(root))]
    branches = checkouts.branch_paths(root)
    refs = [*map(paths.portable, branches), *(f"{tree}/HEAD" for tree in trees)]
    if any(setting.key == "mailmap.blob" for setting in settings) or any(map(_follows_other_ref, refs)):
        return None
    in_repository = [
        f"{root}/.mailmap",
        *(f"{git_dir}/{name}" for name in _OF_THE_REPOSITORY),
        *(f"{tree}/{name}" for tree in trees for name in _OF_EACH_TREE),
    ]
    inputs = [program, *_usual_settings_files(program), *map(paths.native, in_repository), *branches]
    for file, key, value in settings:
        inputs.append(file)
        # A file that is missing or empty gives no setting, so it is known only from the one that names it.
        if key == "mailmap.file":
            inputs.append(os.path.join(repository.folder, os.path.expanduser(value)))
        elif key.startswith(("include.", "includeif.")):
            included = os.path.join(os.path.dirname(file), os.path.expanduser(value))
            # A file with settings is listed above if it applies here. If not, it may be an excluded project's.
            if not _has_settings(included):
                inputs.append(included)
    return list(dict.fromkeys(inputs))


def _usual_settings_files(program: str) -> list[str]:
    """Return where git looks for the system's and the user's settings."""
    prefix = os.path.dirname(os.path.dirname(program))
    named = (os.environ.get(variable) for variable in ("GIT_CONFIG_SYSTEM", "GIT_CONFIG_GLOBAL"))
    return [
        "/etc/gitconfig",
        os.path.join(prefix, "etc", "gitconfig"),
        str(paths.home(".gitconfig")),
        str(files.path_from_env("XDG_CONFIG_HOME", ".config") / "git" / "config"),
        *filter(None, named),
    ]


def _has_settings(file: str) -> bool:
    """Tell whether a file of git's settings has a line that begins with a key."""
    return bool(re.search(r"(?m)^[ \t]*[A-Za-z]", read_text(paths.portable(file))))


def _follows_other_ref(ref: str) -> bool:
    """Tell whether a ref's file names another ref that is no local branch, such as a remote's."""
    text = read_text(ref)
    return text.startswith("ref:") and not text.startswith("ref: refs/heads/")
