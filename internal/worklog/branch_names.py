"""What a branch's name, or its merge, says of the work on it."""

import re

from worklog import catalog

TRUNKS = ("main", "master", "trunk", "develop", "development", "dev", "next", "staging", "production", "HEAD")

_PREFIXES = "|".join(
    re.escape(agent.branch_prefix) for agent in catalog.AGENTS.values() if agent.branch_prefix
)
# Agents put their name and an id into the branches that they make.
_AGENTS_MARKS = re.compile(
    rf"^(?:{_PREFIXES}|worktree-(?:agent-\w+$)?)|-(?=[a-zA-Z]*\d)\w{{12,}}$|-(?=\d*[a-f]+\d)[0-9a-f]{{6,}}$"
)
_SAYS_NOTHING = re.compile(
    r"(?i)(?:wip|te?mp|tests?|scratch|work|patch|fix(?:es)?|feature|misc|stable|v)?[\W\d_]*x?"
)


def unsquashed(subject: str) -> str:
    """Without the number of the pull request, which a branch's squash merge adds."""
    return re.sub(r" \([#!]\d+\)$", "", subject)


def telling(branch: str) -> str:
    """The name without an agent's marks; "" if it says nothing."""
    name = _AGENTS_MARKS.sub("", branch)
    return "" if name in TRUNKS or _SAYS_NOTHING.fullmatch(name) else name


def words(branch: str, ticket: str) -> list[str]:
    """Without its ticket, and without the folders that only sort it, such as `feature/`."""
    name = telling(branch)
    if ticket:
        name = re.sub(rf"(?i)^(?:.*/)?{re.escape(ticket)}|{re.escape(ticket)}", "", name)
    return [word for word in re.split(r"[-_]+", telling(name.rpartition("/")[2].strip("-_"))) if word]
