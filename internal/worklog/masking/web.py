"""Secrets in URLs and in the headers of requests."""

import re

from worklog.masking import prose
from worklog.masking.secret import FILLER, WORD, Secret
from worklog.masking.shapes import Shape, is_random, shape


def _is_authorization(match: re.Match[str]) -> bool:
    """Return whether the value after `Authorization:` is a secret.

    A plain word is one only in a real header, and not in prose such as `Authorization: Bearer header is
    dropped`.
    """
    is_quoted = match.string.startswith(('"', "'", "\\"), match.end())
    ends_line = match.string[match.end() : match.end() + 1] in ("", "\n")
    is_header = match["scheme"] and (is_quoted or (ends_line and not prose.is_common_word(match["secret"])))
    return shape(match["secret"]) >= (Shape.WORDS if is_header else Shape.WEAK)


def _is_more_than_words(match: re.Match[str]) -> bool:
    """Tell whether the matched value looks like a password (`hunter2`) or a key, and not like prose (`reset-link`)."""
    return shape(match["secret"]) >= Shape.WEAK


SECRETS = (
    Secret(
        "password in an address",
        ("://",),
        r"://[^\s:/]{0,256}+:(?!\d{1,5}[/?])(?P<secret>[^\s/]{1,256}|[^\s@:]{1,256}+)@",
        sample=f"postgres://app:{WORD}@db/app",
        counter_sample="https://example.com:8080/a@b",
        sign="@",
    ),
    Secret(
        "token as an address's user",
        ("://",),
        r"https?://(?P<secret>[\w-]{20,256}+)(?::\x00?)?@",
        sample=f"https://{FILLER}@example.com",
        counter_sample="https://acme-platform-engineering@dev.azure.com/acme",
        judge=is_random,
        sign="@",
    ),
    Secret(
        "signed address",
        ("sig=", "signature=", "code=", "hmac=", "sessionid="),
        r"(?i)[?&;](?:sig|[\w-]{0,12}?signature|code|hmac|j?sessionid)=(?P<secret>[\w%+/=.~-]{12,}+)",
        sample=f"https://a.blob.core.windows.net/c?sv=1&sig={FILLER}%3D",
        counter_sample="https://example.com/?code=summer-sale-2026",
        judge=is_random,
    ),
    Secret(
        "webhook",
        ("hooks.", "/api/webhooks/", "webhook.office.com"),
        r"(?:hooks\.(?:slack|zapier)\.com/[a-z]{1,20}|/api/webhooks(?=/\d)|webhook\.office\.com/\w{1,20})"
        r"/(?P<secret>[\w/@-]{8,}+)",
        sample=f"https://discord.com/api/webhooks/1234/{FILLER}",
        counter_sample="Add POST /api/webhooks/payments",
        judge=lambda match: match[0].startswith("hooks.slack") or is_random(match),
    ),
    Secret(
        "authorization header",
        ("authorization",),
        r"""(?i)authorization\\?["']?\]?[ ]?[:=][ ]?\\?["']?"""
        r"""(?P<scheme>(?:bearer|basic|token|bot|api-?key|key|ssws|oauth|negotiate|ntlm) )?(?P<secret>[^\s"'\\]++)""",
        sample=f"-H 'Authorization: Basic {WORD}'",
        counter_sample="Authorization: Bearer header is dropped on redirects",
        judge=_is_authorization,
    ),
    Secret(
        "bearer token",
        ("bearer",),
        r"(?i)\bbearer (?P<secret>[\w.~+/=-]{16,}+)",
        sample=f"Bearer {FILLER}",
        counter_sample="Add bearer token-authentication",
        judge=_is_more_than_words,
    ),
    Secret(
        "cookie",
        ("cookie", "curl"),
        r"""(?:(?i:cookie): ?|(?:--cookie| -b) ["']?)[\w.-]{1,64}+="""
        r"""(?P<secret>[^\s"';]++(?:; ?[\w.-]{1,64}+=[^\s"';]*+)*+)""",
        sample=f"curl -H 'Cookie: theme=dark; sid={FILLER}'",
        counter_sample="Fix cookie: SameSite=Lax by default",
        judge=_is_more_than_words,
        sign="=",
    ),
)
