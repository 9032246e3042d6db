"""What one rollout says about other rollouts."""

from msgspec import Struct


class RolloutLinks(Struct, frozen=True):
    """What is needed, once all rollouts are read, to join this one to the files that it continues."""

    base: str  # the rollout whose history this one continues
    base_end: int | None  # the first ordinal of that rollout that it leaves out
    stranger: str  # the id of another thread whose session_meta came after this one's turns began
