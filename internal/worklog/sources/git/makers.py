"""Tells from a commit's own marks that a machine made it. docs/hours.md lists them."""

import re

from worklog.core.patterns import compiled
from worklog.sources.git.program import TRAILER_SEPARATOR, CommitRow

# Agents are known by their addresses, as people are called Claude and Devin too.
_AGENT = r"""(?ix)
      <(?: (?:noreply|codex|claude) @ (?:anthropic|openai)\.com
         | (?:\d+\+)? (?:copilot|gemini-cli|kiro-agent) @ users\.noreply\.github\.com
         | copilot@github\.com | noreply@google\.com
         | [^<>@]* @ (?:aider\.chat|opencode\.ai)
         | cursoragent@cursor\.com | qwen-coder@alibabacloud\.com | amp@ampcode\.com | junie@jetbrains\.com
         | openhands@all-hands\.dev | crush@charm\.land | agent@warp\.dev
      )>
    | \[bot\] | \(aider\)
    """
_AGENTS_OWN_TRAILERS = ("made-with: cursor", "amp-thread-id:", "claude-session:")
_FORGE_ADDRESS = re.compile(r"(?i)(?:commits-)?no-?reply@")
_AT_ONCE = 60  # seconds between the author's date and the committer's


def is_by_machine(row: CommitRow) -> bool:
    """Tell whether a commit has an agent's trailer, or was made by a forge or a bot."""
    # With no blank line before it, a trailer is a part of the subject.
    trailers = [
        *row.trailers.split(TRAILER_SEPARATOR),
        *re.split(r"(?i) (?=(?:co-authored|assisted)-by: )", row.subject)[1:],
    ]
    return any(map(_is_agents, trailers)) or _is_made_by_committer(row)


def _is_agents(trailer: str) -> bool:
    lower = trailer.lower()
    return lower.startswith(_AGENTS_OWN_TRAILERS) or (
        lower.startswith(("co-author", "assisted-by")) and bool(compiled(_AGENT).search(lower))
    )


def _is_made_by_committer(row: CommitRow) -> bool:
    """Tell whether a machine made the commit, as in a squash. One that it only rebased keeps the person's time."""
    is_forge = bool(_FORGE_ADDRESS.match(row.committer_email)) and row.committer_email != row.email
    is_machine = is_forge or bool(compiled(_AGENT).search(f"{row.committer_name} <{row.committer_email}>"))
    return is_machine and row.committed.isdigit() and abs(int(row.committed) - int(row.authored)) <= _AT_ONCE
