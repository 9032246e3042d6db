"""Removes terminal escapes and masks secrets in text that leaves the package."""

import re
from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING, NamedTuple, Self

if TYPE_CHECKING:
    from worklog.settings import Settings

MASK = "[masked]"
SEAL = r"\[masked:([a-z]{12})\]"  # the ledger's mask, whose letters keep two folders apart
_HIDDEN = "\x00"  # stands for a mask while patterns run, so that none can match a part of one


class Secret(NamedTuple):
    """A kind of secret. Only the group `secret` is masked, where the pattern has one."""

    hints: tuple[str, ...]  # lower-case; text that holds none of them is not searched
    pattern: str
    sample: str


_NAMES = ("pass", "secret", "token", "key", "credential", "pwd")
_WORD = (
    r"(?:pass(?:word|wd|phrase)|secret|token|credentials?|(?<![a-z])pass|(?<![a-z])pwd(?!=[/~$])"
    r"|(?:api|access|account|secret|private|auth|signing|encryption|license|master)[_-]?key|[_?&]key)"
)
_NAME = _WORD + r"(?:\d{1,3}+|_\w{1,30}+)?"
_SPACE = r"[ \t]{0,8}+"
_QUOTED = r"""\\"[^"\n]{0,4096}+"|"(?:[^"\\\n]|\\.){1,4096}+"|'[^'\n]{1,4096}+'"""
_VALUE = rf"""(?P<secret>\x00|{_QUOTED}|["']?(?:[^\s"'&;]++|&(?!&|\w{{1,40}}=|\s))++)"""

# Every pattern starts at a literal and never rescans, so that time is linear in the text's length.
SECRETS = (
    Secret(
        ("private key",),
        r"(?s)-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----.*?(?:-----END [A-Z0-9 ]{1,50}-----|\Z)",
        "-----BEGIN RSA PRIVATE KEY-----\nSAMPLE\n-----END RSA PRIVATE KEY-----",
    ),
    Secret(
        ("sk-",),
        r"(?<![A-Za-z0-9])sk-(?=[\w-]{0,40}?(?:[A-Z]|[a-z0-9]{16}|(?:\d[a-z]{0,9}){5}))[\w-]{16,}+",
        "sk-proj-" + "SAMPLE" * 4,
    ),
    Secret(
        ("xai-", "gsk_", "hf_", "npm_"), r"\b(?:xai-|gsk_|hf_|npm_)[A-Za-z0-9]{30,}+", "xai-" + "SAMPLE" * 6
    ),
    Secret(
        ("_live_", "_test_", "whsec_"), r"\b(?:[sr]k_(?:live|test)|whsec)_\w{16,}+", "sk_live_" + "SAMPLE" * 4
    ),
    Secret(
        ("gh", "github_pat_"), r"(?:gh[pousr]_[A-Za-z0-9]{16}|github_pat_\w{16})\w*+", "ghp_" + "SAMPLE" * 6
    ),
    Secret(("glpat-", "pypi-ag"), r"(?:glpat-|pypi-Ag)[\w-]{16,}+", "glpat-" + "SAMPLE" * 4),
    Secret(("xox", "xapp-"), r"(?:xox[abeoprs]|xapp)-[\w-]{10,}+", "xoxb-" + "SAMPLE" * 3),
    Secret(("akia", "asia"), r"\b(?:AKIA|ASIA)[A-Z0-9]{16}\b", "AKIA" + "SAMPLE00" * 2),
    Secret(("aiza", "ya29."), r"(?:AIza|ya29\.)[\w-]{30,}+", "AIza" + "SAMPLE0" * 5),
    Secret(("eyj",), r"(?<![\w-])eyJ[\w-]{6,}+\.[\w-]{6,}+\.[\w-]*+", "eyJSAMPLE00.eyJSAMPLE00.SAMPLE"),
    Secret(
        ("hooks.slack.com", "/api/webhooks/"),
        r"(?:hooks\.slack\.com/[a-z]{1,20}|/api/webhooks)/(?P<secret>[\w/-]{8,}+)",
        "https://hooks.slack.com/services/T0/B0/SAMPLE",
    ),
    Secret(
        ("://",),
        r"://[^\s:/]{0,256}+:(?!\d{1,5}[/?])(?P<secret>[^\s/]{1,256}|[^\s@:]{1,256}+)@",
        "postgres://app:SAMPLE@db/app",
    ),
    Secret(("://",), r"https?://(?P<secret>[\w-]{20,256}+)@", f"https://{'SAMPLE' * 4}@example.com"),
    Secret(
        ("authorization",),
        r"""(?i)authorization\\?["']?[ ]?[:=][ ]?\\?["']?(?:(?:bearer|basic|token) |(?=[a-z]{0,40}+\d|[\w-]{20}))"""
        r"""(?P<secret>[^\s"'\\]++)""",
        "Authorization: Basic SAMPLE",
    ),
    Secret(("bearer",), r"(?i)\bbearer (?P<secret>[\w.~+/=-]{16,}+)", "Bearer " + "SAMPLE" * 3),
    Secret(
        _NAMES,
        rf"""(?i){_NAME}(?:["']\]?|:{_SPACE}\w{{1,12}}+(?= ))?{_SPACE}(?::=|=>|=(?!=)){_SPACE}{_VALUE}""",
        "DB_PASSWORD=SAMPLE",
    ),
    Secret(_NAMES, rf"""(?i){_NAME}\\?["']{_SPACE}:{_SPACE}{_VALUE}""", '{"api_key": "SAMPLE"}'),
    # After a bare colon, a plain word is more often prose ("Refresh token: handle expiry") or a type.
    Secret(
        _NAMES,
        rf"""(?i)(?:(?:password|passwd|api[_-]?key|secret_\w{{1,30}}+):{_SPACE}(?!\w{{1,12}}+ = )"""
        rf"""|{_NAME}:{_SPACE}(?=["']|[a-z_-]{{0,40}}+\d|[\w-]{{20}})){_VALUE}""",
        "token: SAMPLE123",
    ),
    Secret(
        ("--", "set"),
        rf"(?i)(?:(?<![\w-])--[\w-]{{0,30}}?|\bset(?:env| -\w{{1,4}}| (?=[a-z.]{{1,20}}_)) ?[\w.]{{0,40}}?)"
        rf"{_WORD} {{1,8}}+(?!-){_VALUE}",
        "login --client-secret SAMPLE",
    ),
    Secret(
        ("curl",),
        r"""\s(?:-u ?|--user[ =])["']?[^\s:]{1,256}+:(?P<secret>[^\s"']++)""",
        "curl -u me:SAMPLE host",
    ),
    Secret(("mysql",), rf"\bmysql[a-z]{{0,8}} [^\n|;]{{0,120}}?(?<= )-p{_VALUE}", "mysql -u root -pSAMPLE"),
    Secret(
        ("sshpass", " login "),
        rf"\b(?:sshpass |(?:docker|podman|az) login [^\n|;]{{0,120}}?)(?<= )-p ?{_VALUE}",
        "sshpass -p SAMPLE ssh host",
    ),
)

_ESCAPES = (
    r"(?:\x1b\[|\x9b)[0-?]*+[ -/]*+[@-~]"
    r"|\x1b[\]PX^_][^\x07\x1b\x9c\n]*+(?:\x07|\x1b\\|\x9c)"
    r"|\x1b[ -/]*+[0-~]"
    # Other controls, marks that reorder the text around them, and what XML forbids.
    r"|[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufffe\uffff]"
)


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern)


def _mask(found: re.Match[str]) -> str:
    if not found[0]:
        return ""
    if "secret" not in found.re.groupindex or found["secret"] is None:
        return _HIDDEN
    start, end = found.span("secret")
    return found.string[found.start() : start] + _HIDDEN + found.string[end : found.end()]


def printable(text: str) -> str:
    """The text without escapes, and with U+FFFD for whatever UTF-8 cannot hold."""
    if text.isprintable():
        return text
    text = _compiled(r"\r\n?").sub("\n", text)
    return _compiled(r"[\ud800-\udfff]").sub("\ufffd", _compiled(_ESCAPES).sub("", text))


def redacted_url(url: str) -> str:
    """Any part of a notification URL can be its secret, so only the scheme is kept."""
    scheme = re.match(r"\s*([A-Za-z][\w+.-]{0,20}://)", url)
    return (scheme[1] if scheme else "") + MASK


class Masker:
    """Masks the known kinds of secret and the user's own patterns. Only the gate and the ledger hold one."""

    def __init__(self, patterns: Iterable[str] = (), literals: Iterable[str] = ()) -> None:
        self._own = [*map(re.escape, filter(None, literals)), *patterns]
        self._lines: dict[str, str] = {}

    @classmethod
    def of(cls, settings: "Settings") -> Self:
        return cls(settings.redact.patterns, settings.digest.notify)

    def text(self, text: str) -> str:
        """The text with its secrets masked. Masking the answer again changes nothing."""
        # Escapes go first: a colour code inside a token would hide it from the patterns.
        text = printable(text)
        if "[masked:" in text:
            text = _compiled(SEAL).sub(MASK, text)
        text = text.replace(MASK, _HIDDEN)
        # One mask can bring another secret into a pattern's reach.
        while (masked := self._once(text)) != text:
            text = masked
        return text.replace(_HIDDEN, MASK)

    def _once(self, text: str) -> str:
        for pattern in self._own:
            text = _compiled(pattern).sub(_mask, text)
        folded = text.lower()
        for hints, pattern, _ in SECRETS:
            for hint in hints:
                if hint in folded:
                    text = _compiled(pattern).sub(_mask, text)
                    break
        return text

    def line(self, text: str) -> str:
        """Like `text`, on one line. For names and paths, which repeat, so answers are remembered."""
        if text not in self._lines:
            masked = self.text(text)
            if not masked.isprintable():
                masked = self.text(_compiled(r"[\n\t\u2028\u2029]+").sub(" ", masked))
            self._lines[text] = masked
        return self._lines[text]
