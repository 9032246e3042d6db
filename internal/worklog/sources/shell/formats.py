"""Parses the history files of zsh, bash and fish.

Each parser takes a file's lines, and yields each command's time in seconds since 1970, or None, and its bytes.
"""

import re
from collections.abc import Callable, Iterable, Iterator

RawCommand = tuple[int | None, bytes]
Format = Callable[[Iterable[bytes]], Iterator[RawCommand]]

_ZSH_HEADER = re.compile(rb": *(\d{1,12}):\d+;")
_BASH_STAMP = re.compile(rb"#(\d{9,12})")
_FISH_COMMAND, _FISH_TIME = b"- cmd: ", re.compile(rb"  when: (\d{1,12})")


def zsh(lines: Iterable[bytes]) -> Iterator[RawCommand]:
    """Parse zsh's history, where `: SECONDS:DURATION;` starts a dated command and a backslash continues a line."""
    continued: list[bytes] = []
    for line in lines:
        if line.endswith(b"\\"):
            continued.append(line[:-1])
            continue
        record, continued = b"\n".join([*continued, line]), []
        # zsh writes a special byte as 0x83, followed by that byte with one bit flipped.
        record = re.sub(rb"(?s)\x83(.)", lambda match: bytes([match[1][0] ^ 0x20]), record)
        # zsh adds a space after a final backslash, so that it is not taken for a continuation.
        if record.endswith(b" ") and record.rstrip(b" ").endswith(b"\\"):
            record = record[:-1]
        header = _ZSH_HEADER.match(record)
        yield (int(header[1]), record[header.end() :]) if header else (None, record)


def bash(lines: Iterable[bytes]) -> Iterator[RawCommand]:
    """Parse bash's history, where a line `#SECONDS` dates all lines up to the next such one."""
    at: int | None = None
    command_lines: list[bytes] = []
    for line in lines:
        if stamp := _BASH_STAMP.fullmatch(line):
            yield at, b"\n".join(command_lines).rstrip(b"\n")
            at, command_lines = int(stamp[1]), []
        elif at is None:
            yield None, line
        else:
            command_lines.append(line)
    yield at, b"\n".join(command_lines).rstrip(b"\n")


def fish(lines: Iterable[bytes]) -> Iterator[RawCommand]:
    """Parse fish's history, where a line `- cmd:` is followed by a line `when:`."""
    command = None
    for line in lines:
        if line.startswith(_FISH_COMMAND):
            command = line[len(_FISH_COMMAND) :]
        elif command is not None and (when := _FISH_TIME.fullmatch(line)):
            unescaped = re.sub(rb"\\([\\n])", lambda match: b"\n" if match[1] == b"n" else b"\\", command)
            yield int(when[1]), unescaped
            command = None


def recognise(name: str, lines: Iterable[bytes]) -> Format:
    """Return the parser for a history file.

    Its first dated command decides, as a file can have any name. The name decides only if there is none.
    """
    for line in lines:
        if _ZSH_HEADER.match(line):
            return zsh
        if _BASH_STAMP.fullmatch(line):
            return bash
        if line.startswith(_FISH_COMMAND):
            return fish
    return bash if "bash" in name else zsh
