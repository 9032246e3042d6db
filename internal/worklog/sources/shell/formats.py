"""The three shells' history files. Each parser yields a command's epoch seconds, or None, and its bytes."""

import re
from collections.abc import Callable, Iterable, Iterator

Entry = tuple[int | None, bytes]
Format = Callable[[Iterable[bytes]], Iterator[Entry]]

_ZSH_HEADER = re.compile(rb": *(\d{1,12}):\d+;")
_BASH_STAMP = re.compile(rb"#(\d{9,12})")
_FISH_COMMAND, _FISH_TIME = b"- cmd: ", re.compile(rb"  when: (\d{1,12})")


def zsh(lines: Iterable[bytes]) -> Iterator[Entry]:
    parts: list[bytes] = []
    for line in lines:
        if line.endswith(b"\\"):
            parts.append(line[:-1])
            continue
        entry, parts = b"\n".join([*parts, line]), []
        entry = re.sub(rb"(?s)\x83(.)", lambda found: bytes([found[1][0] ^ 0x20]), entry)
        # zsh adds a space after a final backslash, so that it is not taken for a continuation.
        entry = entry[:-1] if entry.endswith(b" ") and entry.rstrip(b" ").endswith(b"\\") else entry
        header = _ZSH_HEADER.match(entry)
        yield (int(header[1]), entry[header.end() :]) if header else (None, entry)


def bash(lines: Iterable[bytes]) -> Iterator[Entry]:
    at: int | None = None
    parts: list[bytes] = []
    for line in lines:
        if stamp := _BASH_STAMP.fullmatch(line):
            yield at, b"\n".join(parts).rstrip(b"\n")
            at, parts = int(stamp[1]), []
        elif at is None:
            yield None, line
        else:
            parts.append(line)
    yield at, b"\n".join(parts).rstrip(b"\n")


def fish(lines: Iterable[bytes]) -> Iterator[Entry]:
    command = None
    for line in lines:
        if line.startswith(_FISH_COMMAND):
            command = line[len(_FISH_COMMAND) :]
        elif command is not None and (when := _FISH_TIME.fullmatch(line)):
            yield (
                int(when[1]),
                re.sub(rb"\\([\\n])", lambda found: b"\n" if found[1] == b"n" else b"\\", command),
            )
            command = None


def recognise(name: str, lines: Iterable[bytes]) -> Format:
    """By the first dated entry, as a file can have any name; else by its name."""
    for line in lines:
        if _ZSH_HEADER.match(line):
            return zsh
        if _BASH_STAMP.fullmatch(line):
            return bash
        if line.startswith(_FISH_COMMAND):
            return fish
    return bash if "bash" in name else zsh
