"""What one transcript says about other transcripts."""

from msgspec import Struct


class TranscriptLinks(Struct, frozen=True):
    """What is needed, once all transcripts are read, to drop copied lines and to find titles in other files."""

    keys: dict[str, int]  # the time of each prompt and reply, by the id that its copies share
    summaries: list[tuple[str, str]]  # the line that each describes, perhaps in another file, and its text
    lines: set[str]  # the ids of its lines, if it has no title yet and a summary may give it one
    is_warmup: bool  # it is a subagent that the program starts at each launch, and no session
