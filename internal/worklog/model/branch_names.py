"""What a branch's name, or its merge, says of the work on it."""

import re

from worklog.model import catalog

_TRUNKS = "main|master|trunk|develop|development|dev|next|staging|stable|qa|prod|production|HEAD"
_SORTING = r"wip|te?mp|tests?|scratch|work|patch|(?:bug|hot)?fix(?:es)?|feat(?:ure)?|chore|release|misc"
_SAYS_NOTHING = rf"(?i)(?:{_TRUNKS}|{_SORTING}|v)?[\W\d_]*x?"

_PREFIXES = "|".join(
    re.escape(agent.branch_prefix) for agent in catalog.AGENTS.values() if agent.branch_prefix
)
_AGENTS_PREFIX = rf"^(?:{_PREFIXES}|worktree-(?:agent-\w+$)?)"
# Agents end their branches in an id. Unlike a word such as ed25519, it goes from digits back to letters.
_ID = r"-(?=[^\W_]*\d[A-Za-z])(?:[0-9a-f]{4,}|(?=.+[A-Z])[^\W_]{5,})$"


def is_trunk(branch: str) -> bool:
    return bool(re.fullmatch(_TRUNKS, branch))


def unsquashed(subject: str) -> str:
    """Without the number of the pull request, which a branch's squash merge adds."""
    return re.sub(r" \([#!]\d+\)$", "", subject)


def telling(branch: str) -> str:
    """The name without an agent's marks; "" if it says nothing."""
    name = re.sub(_ID, "", re.sub(_AGENTS_PREFIX, "", branch))
    return "" if re.fullmatch(_SAYS_NOTHING, name) else name


def words(branch: str, ticket: str) -> list[str]:
    """Without its ticket, and without the folders that only sort it, such as `feature/` or a user's name."""
    folders = telling(branch).split("/")
    name = " ".join(folder for folder in folders[1:] or folders if not re.fullmatch(_SORTING, folder))
    if ticket:
        name = re.sub(re.escape(ticket), "", name, flags=re.IGNORECASE)
    return [] if re.fullmatch(_SAYS_NOTHING, name.strip("-_ ")) else re.findall(r"[^-_ ]+", name)
