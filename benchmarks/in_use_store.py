"""Write the home of someone who bills from worklog.

    python in_use_store.py DIR [--gb 2] [--days 120] [--seed 1]

It has the Codex store of codex_store.py, spread over 30 git repositories. Each has a rule and a client, and a
commit on most days, on branches that name tickets. The benchmarks save its ledger.
"""

import os
import random
import subprocess
from datetime import timedelta
from pathlib import Path

import codex_store
from codex_store import LAST_DAY

REPOSITORIES = 30
CLIENTS = {"Acme": "ACME", "Corner Shop": "SHOP", "Harbour": "HAR"}  # with their tickets' prefixes
AUTHOR = "Dev <dev@example.com>"


def repository(path: Path, prefix: str, days: int, rng: random.Random) -> None:
    """Its reflog shows a new branch every week."""
    environment = {"HOME": str(path), "PATH": os.environ["PATH"]}
    commits, branch, reflog = [], "main", []
    for offset in range(days):
        at = int((LAST_DAY - timedelta(days=days - 1 - offset, hours=-rng.uniform(9, 19))).timestamp())
        if offset % 7 == 0:
            earlier, branch = branch, f"{prefix}-{rng.randrange(1, 900)}-work"
            reflog.append(f"{AUTHOR} {at - 3600} +0000\tcheckout: moving from {earlier} to {branch}")
        if rng.random() < 0.6:
            subject = f"{branch.removesuffix('-work')} Change module {rng.randrange(40)}"
            commits.append(
                f"commit refs/heads/main\ncommitter {AUTHOR} {at} +0000\ndata {len(subject)}\n{subject}\n"
            )

    def git(*arguments: str, given: str = "") -> str:
        command = ["git", "-C", str(path), *arguments]
        return subprocess.run(
            command, input=given, env=environment, text=True, check=True, capture_output=True
        ).stdout

    path.mkdir(parents=True)
    git("init", "-b", "main")
    git("config", "user.email", "dev@example.com")
    git("fast-import", given="".join(commits))
    git("checkout", "-b", branch)
    tip = git("rev-parse", "HEAD").strip()
    (path / ".git/logs/HEAD").write_text("".join(f"{tip} {tip} {entry}\n" for entry in reflog))


def build(root: Path, gigabytes: float, days: int, seed: int) -> None:
    home, rng = root.resolve() / "home", random.Random(seed)
    settings = [f"[ledger]\nenabled = true\n[tickets]\nprefixes = {list(CLIENTS.values())}"]
    settings += [f'[clients."{client}"]\nrate = 100' for client in CLIENTS]
    projects = []
    for number in range(REPOSITORIES):
        client, prefix = list(CLIENTS.items())[number % len(CLIENTS)]
        projects.append(str(home / f"projects/{prefix.lower()}-{number}"))
        repository(Path(projects[-1]), prefix, days, rng)
        settings.append(f'[[projects]]\nmatch = ["{projects[-1]}"]\nclient = "{client}"')
    (home / ".config/worklog").mkdir(parents=True)
    (home / ".config/worklog/config.toml").write_text("\n".join(settings) + "\n")
    codex_store.build(root, gigabytes, days, seed, projects)


if __name__ == "__main__":
    build(*codex_store.arguments(__doc__))
