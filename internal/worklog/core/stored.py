"""Types for the fields of worklog's own small files. Decoding refuses a value that is out of range."""

from typing import Annotated

from msgspec import Meta

from worklog.core import clock

Instant = Annotated[int, Meta(ge=0, le=clock.LATEST)]
