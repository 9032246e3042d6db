"""Finds the words that describe the work in a branch's name, or in the subject of its merge."""

import re
from functools import lru_cache

from worklog.model import catalog

_TRUNKS = "main|master|trunk|develop|development|dev|next|staging|stable|qa|prod|production|HEAD"
_CATEGORIES = r"wip|te?mp|tests?|scratch|work|patch|(?:bug|hot)?fix(?:es)?|feat(?:ure)?|chore|release|misc"
_SAYS_NOTHING = rf"(?i)(?:{_TRUNKS}|{_CATEGORIES}|v)?[\W\d_]*x?"
_DATE = r"(?<![^\W_])20\d\d-?[01]\d-?[0-3]\d(?:[-_T]?\d{4,6})?(?![^\W_])"
ISSUE_WORD = "(?:issues?|gh)"

_PREFIXES = "|".join(
    re.escape(agent.branch_prefix) for agent in catalog.AGENTS.values() if agent.branch_prefix
)
_AGENTS_PREFIX = rf"^(?:{_PREFIXES}|worktree-(?:agent-\w+$)?)"
# Agents end their branches in an id. Unlike a word such as ed25519, it goes from digits back to letters.
_AGENTS_ID = r"-(?=[^\W_]*\d[A-Za-z])(?:[0-9a-f]{4,}|(?=.+[A-Z])[^\W_]{5,})$"


@lru_cache(maxsize=1024)
def is_trunk(branch: str) -> bool:
    """Tell whether a branch is a long-lived one, such as `main` or `staging`."""
    return bool(re.fullmatch(_TRUNKS, branch))


def is_category(folder: str) -> bool:
    """Tell whether a part of a branch's name only sorts it, as `feature` or an agent's name does."""
    return bool(
        re.fullmatch(
            rf"(?i)(?:{_CATEGORIES}|docs?|refactor|perf|deps|ci|build|renovate)/|{_PREFIXES}", f"{folder}/"
        )
    )


def is_gitbutlers(branch: str) -> bool:
    """Tell whether a branch is one of GitButler's own. HEAD stays on such a one whichever branch the work is for."""
    return branch in ("gitbutler/workspace", "gitbutler/integration", "gitbutler/edit")


def without_pull_number(subject: str) -> str:
    """Remove the pull request's number, as in ` (#12)`, that a squash merge adds to a commit's subject."""
    return re.sub(r" \([#!]\d+\)$", "", subject)


def descriptive_name(branch: str) -> str:
    """Return a branch's name without the prefix and id that an agent adds.

    Return "" if the rest says nothing about the work, as with `main` or `wip-2`.
    """
    name = re.sub(_AGENTS_ID, "", re.sub(_AGENTS_PREFIX, "", branch))
    return "" if is_gitbutlers(branch) or re.fullmatch(_SAYS_NOTHING, name) else name


def words(branch: str, ticket: str) -> list[str]:
    """Return the words of a branch's name that describe the work.

    Its ticket and any date are left out, and so are the folders that only sort it, such as `feature/` or a user's name.
    """
    folders = descriptive_name(branch).split("/")
    name = " ".join(folder for folder in folders[1:] or folders if not re.fullmatch(_CATEGORIES, folder))
    if ticket:
        is_number = ticket.startswith("#")
        spelled = (
            rf"(?:{ISSUE_WORD}[-_ ]?)?#?(?<!\d){re.escape(ticket[1:])}(?!\d)"
            if is_number
            else re.escape(ticket)
        )
        name = re.sub(spelled, "", name, flags=re.IGNORECASE)
    name = re.sub(_DATE, " ", name)
    return [] if re.fullmatch(_SAYS_NOTHING, name.strip("-_ ")) else re.findall(r"[^-_ ]+", name)
