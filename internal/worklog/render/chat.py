"""Text for mail and chat: it pings no one, and is split to fit."""

import re

BREAK = "\u200b"  # invisible, yet no service reads a mention across it


def without_mentions(text: str) -> str:
    text = re.sub(r"(?i)(?<!\w)@(?=\S)|@(?=everyone|here|channel|room|all\b)", "@" + BREAK, text)
    return re.sub(r"(<|&lt;)(?=[!@#])", r"\1" + BREAK, text)


def split(text: str, limit: int) -> list[str]:
    """Parts of at most `limit` bytes, cut between lines where possible."""
    parts, part = [], b""
    for line in text.encode().splitlines(keepends=True):
        if part and len(part) + len(line) > limit:
            parts.append(part)
            part = b""
        while len(line) > limit:
            head = line[:limit].decode(errors="ignore").encode()
            if (space := head.rfind(b" ")) > limit // 2:
                head = head[: space + 1]
            parts.append(head)
            line = line[len(head) :]
        part += line
    return [stripped for part in (*parts, part) if (stripped := part.decode().strip("\n"))]
