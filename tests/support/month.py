"""An invented, messy stretch of work: parallel agents, ticket branches, squash merges and unnamed sessions."""

import random
from datetime import timedelta
from pathlib import Path

from support.history import claude_turn, later, manual, rollout, transcript, turn, when
from support.run import git, repository

SETTINGS = """
[tickets]
prefixes = ["ACME", "SHOP"]
[[projects]]
match = ["~/acme-api"]
client = "Acme"
[[projects]]
match = ["~/corner-shop-storefront"]
client = "Corner Shop"
[clients.Beta]
[clients.Acme]
rate = 120
currency = "EUR"
round_to = "15m"
"""
TOPICS = [
    "retry limit", "CSV export", "rate limits per key", "invoice numbering", "password reset mails", "search index",
    "audit log", "webhook signatures", "cart rounding", "gift cards", "stock reservations", "order history paging",
]  # fmt: skip
STEPS = [
    "feat({}): add {}",
    "test({}): cover {}",
    "fix({}): handle empty input in {}",
    "refactor({}): simplify {}",
]
STEPS += ["docs({}): describe {}", "feat({}): log failures of {}", "perf({}): cache lookups for {}"]
CHORES = [
    "wip",
    "fix typo",
    "chore: lint",
    "Address review feedback",
    "fixup! earlier",
    "chore(deps): bump zod to 4.1.2",
]


def messy(first, days, seed=0):
    """Workdays from the day `first` on, and a little on Sundays."""
    rng, home, numbers, rows = random.Random(seed), Path.home(), iter(range(100, 10_000)), []
    start = when(f"{first}T00:00Z")
    api, shop = (repository(home / name) for name in ("acme-api", "corner-shop-storefront"))
    for root in (api, shop):
        _commit(root, start - timedelta(days=9), "Start")
    for midnight in (start + timedelta(days=offset) for offset in range(days)):
        if midnight.weekday() == 6:
            rollout(
                turn(later(midnight, 1200), later(midnight, 1210)),
                cwd="/r/dotfiles",
                title="Faster shell start",
            )
        if midnight.weekday() >= 5:
            continue
        at = later(midnight, 530 + rng.random() * 20)
        for _ in range(3):
            at = _task(rng, api, f"ACME-{next(numbers)}", at)
        _task(rng, api, f"ACME-{next(numbers)}", later(midnight, 600), in_worktree=True)
        _task(rng, shop, rng.choice([f"SHOP-{next(numbers)}", ""]), later(midnight, 700 + rng.random() * 200))
        rollout(turn(later(midnight, 180), later(midnight, 190)), cwd=api, source="exec")
        rows.append(
            f"{midnight.date()},17:30,18:00,Meetings,{rng.choice(['Acme', 'Beta', 'Corner Shop'])},Weekly call"
        )
    manual(*rows, settings=SETTINGS)


def _commit(tree, at, subject):
    git(tree, "commit", "-q", "--allow-empty", "-m", subject, at=at)


def _task(rng, root, ticket, at, in_worktree=False):
    topic = rng.choice(TOPICS)
    words = topic.lower().replace(" ", "-")
    branch = f"feature/{rng.choice([ticket, ticket.lower()])}-{words}" if ticket else "main"
    tree = root.with_name(f"tree-{ticket}") if in_worktree else root
    if in_worktree:
        git(root, "worktree", "add", "-q", "-b", branch, tree, "main", at=at)
    elif ticket:
        git(root, "checkout", "-q", "-b", branch, at=at)
    is_codex, title = rng.random() < 0.5, rng.choice([None, f"Implement {topic}"])
    records = []
    for _ in range(rng.randint(6, 10)):
        end = later(at := later(at, 1 + rng.random() * 8), 1 + rng.random() * 5)
        files = [f"{tree}/src/{words}.py"]
        records += (
            turn(at, end, files=files) if is_codex else claude_turn(at, end, cwd=tree, gitBranch=branch)
        )
        _commit(tree, at := end, rng.choice(CHORES if rng.random() < 0.4 else STEPS).format("core", topic))
    if is_codex:
        rollout(records, cwd=tree, title=title, git={"branch": branch})
    else:
        named = [{"type": "ai-title", "aiTitle": title}] if title else []
        transcript([*records, *named], f"{rng.getrandbits(64):016x}")
    if ticket and not in_worktree:
        git(root, "checkout", "-q", "main", at=(at := later(at, 3)))
        _commit(root, at, f"feat(core): add {topic} (#{rng.randint(1, 999)})")
    return at
