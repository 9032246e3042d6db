"""What one transcript says of others."""

from msgspec import Struct


class TranscriptLinks(Struct, frozen=True):
    keys: dict[str, int]  # the time of each prompt and reply, by the id that its copies share
    summaries: list[tuple[str, str]]  # the line that each describes, perhaps in another file, and its text
    lines: set[str]  # of a version that names sessions by summaries
    is_warmup: bool
