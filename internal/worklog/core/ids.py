"""Short stand-ins for text. Stored files and other programs hold them, so none may ever change."""

from worklog.core.clock import Seconds

Key = tuple[str, str]  # a source and a raw id. It joins a touch to its event, and is never masked.

_LETTERS = "bcdfghjkmnpqrstv"
_SPANS = "6f0c1a52-8d3e-4b57-9a44-2c7e5d91b0f3"


def identifier(name: str) -> str:
    """A source's name as settings and notices' codes spell it."""
    return name.replace("-", "_")


def fingerprint(text: str) -> str:
    """Twelve letters that stand for text which need only be recognised."""
    import hashlib

    digest = hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()
    return "".join(_LETTERS[int(digit, 16)] for digit in digest[:12])


def client_key(name: str) -> str:
    """It stands for a client whose name may be masked."""
    return fingerprint(name.casefold())


def filter_key(flag: str, typed: str) -> str:
    """It stands for a masked project or ticket, so that the flag of that name still finds its rows on a bill."""
    return fingerprint(f"{flag} {typed.casefold()}")


def span_uid(start: Seconds, place: str) -> str:
    """What a calendar knows an exported span by. `place` is its project's path, or else its name."""
    import uuid

    return str(uuid.uuid5(uuid.UUID(_SPANS), f"{start} {place}"))
