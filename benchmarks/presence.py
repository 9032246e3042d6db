"""Time a daily report with and without 5,000 files in Local History and a year of ActivityWatch.

    python benchmarks/presence.py [--runs 15]

Both homes have the same sessions and no settings, so each run saves to the ledger. Needs git.
"""

import argparse
import json
import os
import random
import shutil
import sqlite3
import subprocess
import tempfile
import time
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from run import WORKLOG
from timing import HEADER, Case, Command

FILES, SAVES_PER_FILE, PROJECTS, DAYS = 5000, 10, 10, 365
DAY = 86400
TODAY = int(time.time()) // DAY * DAY
WORKDAY = range(9 * 3600, 17 * 3600)


def write_sessions(home: Path, projects: list[Path]) -> None:
    for number, project in enumerate(projects):
        start = datetime.fromtimestamp(TODAY - DAY + WORKDAY.start + number * 2000, UTC)
        thread, at = f"{number:08x}-0000-4000-8000-000000000000", start.isoformat()
        lines = [
            {"timestamp": at, "type": "session_meta", "payload": {"id": thread, "cwd": str(project)}},
            {"timestamp": at, "type": "event_msg", "payload": {"type": "user_message", "message": "Fix it"}},
        ]
        path = home / f".codex/sessions/{start:%Y/%m/%d}/rollout-{start:%Y-%m-%dT%H-%M-%S}-{thread}.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(json.dumps(line) + "\n" for line in lines))


def write_local_history(home: Path, projects: list[Path], rng: random.Random) -> None:
    """Each file was saved within a week of the past year, and its list was last written then."""
    for number in range(FILES):
        last_day = rng.randrange(1, DAYS)
        days = (last_day + rng.randrange(7) for _ in range(SAVES_PER_FILE))
        times = sorted(TODAY - day * DAY + rng.choice(WORKDAY) for day in days)
        entries = [{"id": f"{at % 9973}.py", "timestamp": at * 1000} for at in times]
        resource = (rng.choice(projects) / f"src/file{number}.py").as_uri()
        path = home / f".config/Code/User/History/{number:x}/entries.json"
        path.parent.mkdir(parents=True)
        path.write_text(json.dumps({"version": 1, "resource": resource, "entries": entries}))
        os.utime(path, (times[-1], times[-1]))


def write_activitywatch(home: Path, projects: list[Path], rng: random.Random) -> None:
    """Each day has 48 changes of presence, 240 events of the editor and 1,440 of windows, in the default store."""
    path = home / ".local/share/activitywatch/aw-server/peewee-sqlite.v2.db"
    path.parent.mkdir(parents=True)
    with closing(sqlite3.connect(path)) as store, store:
        store.executescript("""
            pragma journal_mode = wal;
            create table bucketmodel (key integer primary key, type, hostname);
            create table eventmodel (id integer primary key, bucket_id integer, timestamp, duration, datastr);
            create index by_time on eventmodel (bucket_id, timestamp);
            insert into bucketmodel values
                (1, 'afkstatus', 'desk'), (2, 'app.editor.activity', 'desk'), (3, 'currentwindow', 'desk');""")

        def add(bucket: int, at: int, seconds: int, **data: str) -> None:
            row = bucket, str(datetime.fromtimestamp(at, UTC)), seconds, json.dumps(data)
            store.execute("insert into eventmodel values (null, ?, ?, ?, ?)", row)

        for midnight in range(TODAY - DAYS * DAY, TODAY, DAY):
            for second in WORKDAY[::20]:
                add(3, midnight + second, 20, app="editor", title="A window's title")
                if second % 120 == 0:
                    project = projects[second // 3600 % PROJECTS]
                    file = f"{project}/src/file{rng.randrange(40)}.py"
                    add(2, midnight + second, 60, project=str(project), file=file, branch="main")
                if second % 1200 == 0:
                    add(1, midnight + second, 900, status="not-afk")
                    add(1, midnight + second + 900, 300, status="afk")


def measure(folder: Path, runs: int) -> None:
    rng, projects = random.Random(0), [folder / f"code/project{number}" for number in range(PROJECTS)]
    for project in projects:
        subprocess.run(["git", "init", "-q", project], check=True, env={"PATH": os.environ["PATH"]})
        (project / "src").mkdir()
    write_sessions(folder / "without", projects)
    home = Path(shutil.copytree(folder / "without", folder / "with"))
    write_local_history(home, projects, rng)
    write_activitywatch(home, projects, rng)
    command = [WORKLOG, "report", "--since", "yesterday"]
    ours, plain = (Command(each, command, stores=each) for each in (home, folder / "without"))
    assert b"saves" in ours.output() and b"At the keyboard: 6h" in ours.output()
    print(HEADER, Case("A daily report with both sources", ours, "neither", plain).compare(runs), sep="\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--runs", type=int, default=15)
    with tempfile.TemporaryDirectory() as scratch:
        measure(Path(scratch).resolve(), parser.parse_args().runs)
