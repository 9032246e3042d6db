"""Makes the homes that the benchmark runs in, and the variants of them that its cases need."""

import json
import os
import re
import shutil
import subprocess
import sys
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

LAST_DAY = "2026-09-30"
_DATE = re.compile(r"\d{4}-\d\d-\d\d")


def generated(folder: Path, kind: str, gigabytes: float, days: int = 120) -> Path:
    """Return the home that `KIND_store.py` writes. One from an earlier run is used again."""
    root = folder / f"{kind}-{gigabytes:g}"
    if not (root / "expected.json").exists():
        shutil.rmtree(root, ignore_errors=True)
        script = Path(__file__).with_name(f"{kind}_store.py")
        command = [sys.executable, script, root, "--gb", str(gigabytes), "--days", str(days)]
        subprocess.run(command, check=True, stdout=sys.stderr)
    return root / "home"


def crowded(home: Path) -> Path:
    """Return a copy of a Codex home, among ten times as many rollouts from the 1,200 days before it."""
    copy = home.parent / "crowded"
    if copy.exists():
        return copy
    draft = shutil.copytree(home, home.parent / "draft", copy_function=os.link, dirs_exist_ok=True)
    count = 10 * len(list(home.rglob("rollout-*")))
    for number in range(count):
        at = datetime(2026, 6, 2, tzinfo=UTC) - timedelta(days=1200 * number / count)
        thread = f"{number:08x}-0000-4000-8000-000000000000"
        path = draft / f".codex/sessions/{at:%Y/%m/%d}/rollout-{at:%Y-%m-%dT%H-%M-%S}-{thread}.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        line = {
            "timestamp": f"{at:%Y-%m-%dT%H:%M:%S}.000Z",
            "type": "session_meta",
            "payload": {"id": thread},
        }
        path.write_text(json.dumps(line) + "\n")
        os.utime(path, (at.timestamp(),) * 2)
    return draft.rename(copy)


def grow_last_day(home: Path) -> None:
    """Add a line, a second after its last, to each rollout that was last written on the store's last day."""
    for path in (home / ".codex/sessions").rglob("rollout-*.jsonl"):
        at = datetime.fromtimestamp(path.stat().st_mtime + 1, UTC)
        if f"{at:%F}" == LAST_DAY:
            stamp = at.isoformat(timespec="milliseconds").replace("+00:00", "Z")
            line = {"timestamp": stamp, "type": "event_msg", "payload": {"type": "token_count"}}
            with path.open("a") as file:
                file.write(json.dumps(line, separators=(",", ":")) + "\n")
            os.utime(path, (at.timestamp(),) * 2)


def lengthen_ledger(stores: Path, years: int) -> None:
    """Repeat a ledger's saved days into the past, until it reaches back so many years."""
    saved = sorted(stores.glob(".local/share/worklog/ledger/*/????-??-??.jsonl"))
    for days_back in range(len(saved), 365 * years, len(saved)):

        def earlier(day: re.Match[str], by: timedelta = timedelta(days=days_back)) -> str:
            return str(date.fromisoformat(day[0]) - by)

        for path in saved:
            text = _DATE.sub(earlier, path.read_text()).replace('"id":"', f'"id":"{days_back}-')
            path.with_name(_DATE.sub(earlier, path.name)).write_text(text)
