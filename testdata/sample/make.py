"""Write the invented week in this folder again: PYTHONPATH=tests python testdata/sample/make.py"""

import hashlib
import random
import shutil
import uuid
from datetime import date, timedelta
from pathlib import Path

from support import history
from worklog.history.format import encode_day
from worklog.model.activity import Activity
from worklog.model.evidence import Commit

HERE = Path(__file__).parent
# Day of September 2026, agent, project, start, end, title, branch, changed files, commit subject.
WEEK = [
    (21, "codex", "acme-api", "09:05", "11:20", "Readiness probe and tests", "main", "health.py test_health.py", "Add a readiness endpoint"),
    (21, "claude", "shop", "11:40", "12:35", "Cart rounding for café orders", "main", "cart.ts money.ts", ""),
    (21, "codex", "acme-web", "14:00", "16:45", "Status page layout", "ACME-138-status-page", "Status.tsx status.css api.ts", "Show the last incident"),
    (22, "codex", "acme-api", "08:50", "10:40", "Retry configuration", "ACME-142-retries", "retry.py config.py", "Cap retries at five"),
    (22, "claude", "acme-api", "11:00", "12:15", "Flaky test hunt", "main", "conftest.py", ""),
    (22, "codex", "shop", "13:30", "16:10", "SHOP-57 Checkout tax rules", "main", "tax.ts tax.test.ts checkout.ts", "Apply tax after discounts"),
    (23, "claude", "shop", "09:15", "12:00", "Import of the product catalogue", "shop-61-import", "import.ts schema.sql", "Import variants with their stock"),
    (23, "codex", "dotfiles", "17:20", "17:50", "Faster shell start", "main", "zshrc", ""),
    (24, "codex", "acme-api", "09:00", "12:10", "Rate limits per customer", "ACME-150-limits", "limits.py middleware.py README.md", "Limit requests per API key"),
    (24, "claude", "acme-web", "11:30", "12:30", "Usage chart", "main", "Usage.tsx", ""),
    (24, "codex", "shop", "14:10", "16:30", "Order confirmation mails", "main", "mail.ts order.html", "Send mails from a queue"),
    (25, "claude", "acme-web", "09:20", "11:50", "Keyboard access for the dashboard", "ACME-155-a11y", "Nav.tsx Table.tsx", "Keep focus inside dialogs"),
    (25, "codex", "acme-api", "13:15", "14:45", "Release notes for 2.4", "main", "CHANGELOG.md", "Release 2.4"),
]  # fmt: skip


def main():
    rng, commits = random.Random(1), {}
    for name in ("codex", "claude", "ledger"):
        shutil.rmtree(HERE / name, ignore_errors=True)
    for day, agent, project, start, end, title, branch, names, subject in WEEK:
        cwd, at, stop = (
            f"/home/dev/projects/{project}",
            *(history.when(f"2026-09-{day}T{t}Z") for t in (start, end)),
        )
        files, records = [f"{cwd}/{name}" for name in names.split()], []
        while at < stop:
            done = at + timedelta(minutes=rng.randint(1, 6))
            changed, files = files[:1], files[1:]
            if agent == "codex":
                records += history.turn(at, done, f"Go on with: {title}", changed)
            else:
                edits = [
                    {"type": "tool_use", "id": path, "name": "Edit", "input": {"file_path": path}}
                    for path in changed
                ]
                records.append(history.claude_line(at, "user", f"Go on with: {title}", cwd, gitBranch=branch))
                records.append(
                    history.claude_line(done, "assistant", [{"type": "text", "text": "Done"}, *edits], cwd)
                )
            at = done + timedelta(minutes=rng.randint(3, 13))
        if agent == "codex":
            history.rollout(records, cwd=cwd, title=title, root=HERE / "codex", git={"branch": branch})
        else:
            id = uuid.UUID(int=rng.getrandbits(128), version=4)
            history.transcript([*records, {"type": "ai-title", "aiTitle": title}], id, HERE / "claude")
        if subject:
            made = Commit(
                history.ms(done + timedelta(minutes=3)),
                hashlib.sha1(subject.encode()).hexdigest(),
                subject,
                cwd,
                branch=branch,
            )
            commits.setdefault(date(2026, 9, day), []).append(made)
    for day in (22, 24):
        run = history.turn(f"2026-09-{day}T03:00Z", f"2026-09-{day}T03:12Z", "Check for stale dependencies")
        history.rollout(
            run, cwd="/home/dev/projects/infra", root=HERE / "codex", originator="codex_exec", source="exec"
        )
    # The repositories do not exist, so their commits come from a ledger.
    (HERE / "ledger/laptop").mkdir(parents=True)
    for day, made in commits.items():
        (HERE / f"ledger/laptop/{day}.jsonl").write_bytes(encode_day(Activity(commits=made)))


if __name__ == "__main__":
    main()
