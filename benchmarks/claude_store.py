"""Write a large synthetic Claude Code store whose right counts are known.

    python claude_store.py DIR [--gb 2] [--days 120] [--seed 1]

It has the layout and last day of codex_store.py. Lines have the keys and key order of Claude Code 2.1:
one line per block of a reply, tool results written twice, context attachments, titles and snapshots.
Some sessions are resumed weeks later, some start subagents, and one is used every day.

The kinds of lines have about the shares and sizes that they have in sessions that people published:
3.1 KB a line, of which the assistant's are 36% (22% of the bytes), progress 33% (19%) and the user's,
mostly tool results, 21% (57%).
"""

import json
import os
import uuid
from datetime import datetime, timedelta
from pathlib import Path

from codex_store import LAST_DAY, Store, arguments, stamp

BYTES_PER_SESSION = 1_750_000
USAGE = {
    "input_tokens": 120,
    "cache_creation_input_tokens": 300,
    "cache_read_input_tokens": 2000,
    "cache_creation": {"ephemeral_5m_input_tokens": 0, "ephemeral_1h_input_tokens": 300},
    "output_tokens": 50,
    "service_tier": "standard",
}


class Session:
    def __init__(self, store: Store, root: Path, at: datetime, parent: "Session | None" = None) -> None:
        self.store, self.now, self.parent = store, at, parent
        self.id = self.key(17) if parent else self.uuid()
        self.cwd = parent.cwd if parent else store.rng.choice(store.projects)
        folder = root / "home/.claude/projects" / self.cwd.replace("/", "-")
        self.path = folder / (
            f"{parent.id}/subagents/agent-{self.id}.jsonl" if parent else f"{self.id}.jsonl"
        )
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.last: str | None = None
        self.pending: list[dict[str, object]] = []

    def uuid(self) -> str:
        return str(uuid.UUID(int=self.store.rng.getrandbits(128), version=4))

    def key(self, length: int) -> str:
        return self.store.rng.randbytes(length).hex()[:length]

    def line(self, head: dict[str, object], tail: dict[str, object] | None = None, count: str = "") -> None:
        own = self.uuid()
        agent = {"agentId": self.id} if self.parent else {}
        self.pending.append(
            {"parentUuid": self.last, "isSidechain": bool(self.parent), **agent, **head}
            | {
                "uuid": own,
                "timestamp": stamp(self.now),
                **(tail or {}),
                "userType": "external",
                "entrypoint": "cli",
            }
            | {
                "cwd": self.cwd,
                "sessionId": (self.parent or self).id,
                "version": "2.1.200",
                "gitBranch": "main",
            }
        )
        self.last = own
        if count:
            self.store.counts[self.id, f"{self.now:%Y-%m-%d}"][count] += 1

    def respond(self, blocks: list[dict[str, object]]) -> None:
        message = {
            "id": "msg_" + self.key(24),
            "type": "message",
            "role": "assistant",
            "model": "claude-sonnet-4-5",
        }
        request = "req_" + self.key(24)
        for block in blocks:
            body = message | {"content": [block], "stop_reason": None, "stop_sequence": None, "usage": USAGE}
            count = "agent_messages" if block["type"] == "text" else ""
            self.line({"message": body, "requestId": request, "type": "assistant"}, count=count)

    def progress(self, call: str) -> None:
        """Of a hook, or of a subagent, whose message it repeats."""
        data: dict[str, object] = {"type": "hook_progress", "hookEvent": "PostToolUse", "command": "callback"}
        if self.store.rng.random() < 0.3:
            result = {"tool_use_id": call, "type": "tool_result", "content": self.store.text(3600)}
            message = {"type": "user", "message": {"role": "user", "content": [result]}, "uuid": self.uuid()}
            data = {"message": message, "type": "agent_progress", "agentId": self.key(17)}
        self.line({"type": "progress", "data": data, "parentToolUseID": call, "toolUseID": call})

    def tool_call(self) -> None:
        store, rng = self.store, self.store.rng
        self.now += timedelta(seconds=rng.uniform(2, 25))
        call, blocks = "toolu_" + self.key(24), list[dict[str, object]]()
        if rng.random() < 0.35:
            blocks.append({"type": "thinking", "thinking": store.text(900), "signature": self.key(1600)})
        if rng.random() < 0.42:
            blocks.append({"type": "text", "text": store.text(200) + "."})
        tool = {"name": "Bash", "input": {"command": store.text(300)}}
        if rng.random() < 0.15:
            path = f"{self.cwd}/src/module_{rng.randrange(40)}.py"
            change = {"file_path": path, "old_string": store.text(900), "new_string": store.text(1400)}
            tool = {"name": "Edit", "input": change}
        self.respond([*blocks, {"type": "tool_use", "id": call, **tool}])
        for _ in range(rng.choice((0, 1, 1, 2, 2, 2, 4))):
            self.progress(call)
        output = store.text(4_000_000 if rng.random() < 0.0001 else int(rng.lognormvariate(7.25, 1.3)))
        result = {"tool_use_id": call, "type": "tool_result", "content": output, "is_error": False}
        echo = {"toolUseResult": {"stdout": output, "stderr": "", "interrupted": False, "isImage": False}}
        self.line(
            {"promptId": self.uuid(), "type": "user", "message": {"role": "user", "content": [result]}}, echo
        )
        if rng.random() < 0.15:
            self.line(
                {"attachment": {"type": "todo_reminder", "content": store.text(700)}, "type": "attachment"}
            )

    def work(self, turns: int, at: datetime) -> None:
        store, rng = self.store, self.store.rng
        self.now = max(self.now, at)
        for turn in range(turns):
            self.now += timedelta(seconds=rng.uniform(5, 400))
            if not self.parent:
                snapshot = {"messageId": self.uuid(), "trackedFileBackups": {}, "timestamp": stamp(self.now)}
                self.pending.append(
                    {"type": "file-history-snapshot", "snapshot": snapshot, "isSnapshotUpdate": False}
                )
            prompt = {"role": "user", "content": "Please " + store.text(rng.randint(30, 400))}
            self.line({"promptId": self.uuid(), "type": "user", "message": prompt}, count="user_messages")
            context = {"type": "skill_listing", "content": store.text(400 if turn else 6000)}
            self.line({"attachment": context, "type": "attachment"})
            for _ in range(rng.randint(1, 24)):
                self.tool_call()
            self.respond([{"type": "text", "text": store.text(900) + "."}])
            if not self.parent:
                self.line({"type": "system", "subtype": "turn_duration", "durationMs": 1000})
                self.pending.append(
                    {"type": "ai-title", "aiTitle": f"Task {self.id[:4]}", "sessionId": self.id}
                )
        with self.path.open("a", encoding="utf-8", newline="") as file:
            file.writelines(
                json.dumps(line, separators=(",", ":"), ensure_ascii=False) + "\n" for line in self.pending
            )
        self.pending.clear()
        os.utime(self.path, (self.now.timestamp(),) * 2)


def build(root: Path, gigabytes: float, days: int, seed: int) -> None:
    store = Store(root, seed)
    rng, first_day = store.rng, LAST_DAY - timedelta(days=days - 1)
    per_day = max(1, round(gigabytes * 1e9 / days / BYTES_PER_SESSION))
    everyday = Session(store, root, first_day)
    sessions = [everyday]
    for offset in range(days):
        day = first_day + timedelta(days=offset)
        everyday.work(per_day, day + timedelta(hours=7))
        for _ in range(per_day):
            at, roll = day + timedelta(hours=rng.uniform(8, 20 if day == LAST_DAY else 23.9)), rng.random()
            session = rng.choice(sessions)
            if roll > 0.08 or session.parent or session is everyday or session.now > at:
                sessions.append(session := Session(store, root, at))
            session.work(rng.randint(1, 14), at)
            if roll > 0.8:
                sessions.append(Session(store, root, at, parent=session))
                sessions[-1].work(1, at + timedelta(minutes=1))
    (root / "home/.claude/settings.json").write_text('{"cleanupPeriodDays": 36500}')
    by_id = {session.id: session for session in sessions}
    rows = [
        {"id": key, "date": date, "project": by_id[key].cwd, "agent_messages": counts["agent_messages"]}
        | (
            {"parent": by_id[key].parent.id}
            if by_id[key].parent
            else {"user_messages": counts["user_messages"]}
        )
        | ({} if by_id[key].parent else {"title": f"Task {key[:4]}"})
        for (key, date), counts in sorted(store.counts.items())
        if counts["agent_messages"] or not by_id[key].parent
    ]
    (root / "expected.json").write_text(json.dumps({"source": "claude-code", "sessions": rows}))
    size = sum(session.path.stat().st_size for session in sessions)
    print(f"{len(sessions)} transcripts, {size / 1e9:.2f} GB, {first_day:%F} to {LAST_DAY:%F}")


if __name__ == "__main__":
    build(*arguments(__doc__))
