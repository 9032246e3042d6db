"""Secrets that follow a name such as `password` or `api_key`: in assignments, headers, options and sentences."""

import re

from worklog.core.patterns import compiled
from worklog.masking import prose
from worklog.masking.secret import FILLER, VALUE, WORD, Secret
from worklog.masking.shapes import Shape, bare, is_hash_or_uuid, is_path, is_quoted, shape

_HINTS = ("pass", "secret", "token", "key", "cred", "pw", "auth", "_pat", "psk")
_NAME = (
    r"(?=[acdkmprst])(?P<name>pass(?:word|wd|phrase|code)|secret|token|credentials?|key"
    r"|(?:store|key|db|ssh|require|master|admin|root|(?<![a-z]))pass"
    r"|(?<![a-z])(?:pwd?|auth|creds|psk)|(?<=_)pat|masterauth)"
    r"(?P<suffix>\d{1,3}+|_(?!\w{0,20}?(?:pass|secret|token|key))\w{1,30}+|-(?:string|value)|(?-i:(?!Pass|Secret|Token|Key)[A-Z][a-z]{1,12}+))?"
)
_SPACE = r"[ \t]{0,8}+"

# What stands before `key` or `token` tells which kind it is: `api_key` is a secret, and `sort_key` is none.
_SECRET_KEYS = r"(?:api|access|account|app|secret|private|auth|signing|encryption|license|master)[_ -]?\Z"
_OTHER_KEYS = (
    r"(?:primary|foreign|sort|cache|partition|unique|idempotency|public|pub|hash|row|object|s3|hot|mon|host|gpg|"
    r"issue|project|ticket|translation|routing)[_ -]?\Z"
)
_OTHER_TOKENS = r"(?<![a-z])(?:pad|eos|bos|unk|sep|cls|mask|max|next|page|design|cancellation)_?\Z"
# `token_limit` and `passwordFile` say something about a secret.
_ABOUT_A_SECRET = (
    r"(?:file|path|dir|url|uri|endpoint|name|id|type|kind|len|length|size|count|limit|max|min|ttl|timeout|expiry|"
    r"expires|lifetime|age|days|seconds|field|header|prefix|policy|mode|method|provider|store|helper|command|env|"
    r"enabled|required|reset|format|version|usage|budget|algorithm|encryption|authentication|code|at|in)s?\Z"
)


def _least_shape(match: re.Match[str]) -> Shape | None:
    """Return the least shape that a value needs to be a secret under the matched name; None if no value is one."""
    name, suffix = match["name"].lower(), (match["suffix"] or "").lower()
    start = match.start("name")
    before = match.string[max(0, start - 16) : start].lower()
    if name == "key" and compiled(_OTHER_KEYS).search(before):
        return None
    if compiled(_ABOUT_A_SECRET).fullmatch(suffix.rpartition("_")[2]):
        is_location = suffix.endswith(("file", "path", "dir", "url", "uri", "endpoint"))
        return None if is_location or name in ("key", "auth") else Shape.RANDOM
    if name == "token" and compiled(_OTHER_TOKENS).search(before):
        return Shape.RANDOM
    if name == "key" and not compiled(_SECRET_KEYS).search(before):
        if before.endswith("_") and match["name"].isupper():
            return Shape.WORDS
        return Shape.WEAK if before.endswith(("_", "?", "&")) and not suffix else Shape.RANDOM
    if name in ("auth", "creds", "pat"):
        ends_a_variable = match["name"].isupper() and before.endswith("_") and not suffix  # `GITHUB_PAT`
        return Shape.WORDS if ends_a_variable else Shape.RANDOM
    return Shape.WEAK if suffix and not suffix.isupper() and suffix[0].isalpha() else Shape.WORDS


def _is_secret_under_name(match: re.Match[str], least: Shape = Shape.WORDS) -> bool:
    """Return whether the value looks secret enough for its name, and has at least the shape `least`.

    Paths, counts, and a commit's hash in a sentence about a change are let through where the name leaves doubt.
    """
    needed, value = _least_shape(match), match["secret"]
    if needed is None or shape(value) < max(needed, least):
        return False
    if match["name"].lower() in ("pwd", "key", "credentials", "secret") and is_path(bare(value)):
        return False
    if match["name"] in ("pass", "token", "Token") and compiled(r"\d{1,5}(?:/\d+)?").fullmatch(bare(value)):
        return False  # `All tests pass: 1532`
    is_doubtful = max(needed, least) > Shape.WORDS
    return not (is_doubtful and is_hash_or_uuid(value) and prose.describes_change(match))


def _is_assigned_secret(match: re.Match[str]) -> bool:
    """Judge `name=value`. The shell's `PWD` holds a directory, and `name = word` may be prose."""
    if match["name"].lower() == "pwd" and match["secret"].startswith(("/", "~", "$", "`")):
        return False
    is_spaced = match.string[match.start("secret") - 1] in " \t"
    may_be_prose = is_spaced and not is_quoted(match["secret"]) and prose.describes_change(match)
    return _is_secret_under_name(match, Shape.WEAK if may_be_prose else Shape.WORDS)


def _is_secret_after_colon(match: re.Match[str]) -> bool:
    """Judge `name: value`. A plain word there is more often prose, as in `Refresh token: handle expiry`."""
    if match["secret"].startswith(":"):
        return False  # `Token::new`
    if is_quoted(match["secret"]):
        return _is_secret_under_name(match, Shape.WEAK if prose.describes_change(match) else Shape.WORDS)
    name = match.string[max(0, match.start() - 4) : match.start("secret")]
    is_clear_name = compiled(r"(?i:passw|passphrase|api[_-]?key|secret_)|_[A-Z]{3}").search(name)
    sentence_goes_on = prose.word_after(match) not in ("", "and", "then", "please", "is", "for", "on")
    is_prose = sentence_goes_on or prose.is_common_word(match["secret"]) or prose.describes_change(match)
    return _is_secret_under_name(match, Shape.WORDS if is_clear_name and not is_prose else Shape.WEAK)


def _is_secret_option_value(match: re.Match[str]) -> bool:
    """Judge `--name value`. A plain word is no secret in a sentence about the option, or after a switch."""
    if match["secret"].startswith("id="):
        return False  # `docker build --secret id=...` only names a secret
    if match[0].startswith(("--no-", "--ask-", "--with-")):
        return _is_secret_under_name(match, Shape.RANDOM)
    is_prose = not is_quoted(match["secret"]) and prose.is_about_option(match)
    return _is_secret_under_name(match, Shape.WEAK if is_prose else Shape.WORDS)


def _is_secret_setting(match: re.Match[str]) -> bool:
    """Judge `set name value` and its like. A plain word is no secret if the line reads as a sentence."""
    value = match["secret"]
    is_topic = prose.is_common_word(value) or compiled(_ABOUT_A_SECRET).fullmatch(value)
    is_bare_verb = compiled(r"set [a-z]+ ").match(match[0]) and not prose.words_before(match)
    is_prose = is_topic or is_bare_verb or prose.word_after(match) or prose.describes_change(match)
    return _is_secret_under_name(match, Shape.WEAK if is_prose else Shape.WORDS)


def _is_secret_in_sentence(match: re.Match[str]) -> bool:
    """Judge a value that follows its name with no sign between them, as in `the password is hunter2`.

    A weak value is a secret only after a name such as `password`. After any other name it must look random.
    """
    value = match["secret"]
    if compiled(r"://|\.[a-z]{1,4}\Z").search(bare(value)):
        return False  # an address or a file
    is_password = match["name"].lower().startswith(("passw", "passphrase", "requirepass"))
    if is_password and not match["suffix"] and not prose.describes_change(match):
        is_one_word = compiled(r"[^\W\d_][\w@!#$%*]*+|\d{4,}").fullmatch(bare(value))
        if is_one_word and (match["link"] or not prose.word_after(match)):
            return _is_secret_under_name(match, Shape.WEAK)
    # A bare key may be a fingerprint or an id.
    is_vague = _least_shape(match) != Shape.WORDS or match["name"].lower() == "pass"
    if is_vague and not compiled(r"(?=.*[a-z])(?=.*[A-Z])(?=.*\d)[\w+/=-]{20}").match(bare(value)):
        return False
    has_long_run = bool(compiled(r"[A-Za-z0-9+/]{12}|[0-9a-fA-F-]{36}").search(bare(value)))
    return has_long_run and _is_secret_under_name(match, Shape.RANDOM)


SECRETS = (
    Secret(
        "assignment",
        _HINTS,
        rf"""(?i){_NAME}(?:["']\]?|:{_SPACE}\w{{1,12}}+(?= ))?{_SPACE}(?::=|=>|=(?!=)){_SPACE}{VALUE}""",
        sample=f"DB_PASSWORD={WORD}",
        counter_sample="Make primary_key=True the default",
        judge=_is_assigned_secret,
        sign="=",
    ),
    Secret(
        "quoted field",
        _HINTS,
        rf"""(?i){_NAME}\\?["']{_SPACE}:{_SPACE}{VALUE}""",
        sample=f'{{"api_key": "{WORD}"}}',
        counter_sample='{"token_type": "bearer", "password": null}',
        judge=_is_secret_under_name,
        sign=":",
    ),
    Secret(
        "field or header",
        _HINTS,
        rf"(?i){_NAME}:{_SPACE}(?!\w{{1,12}}+ = ){VALUE}",
        sample=f"password: {WORD}",
        counter_sample="Fix password: reset link expires early",
        judge=_is_secret_after_colon,
        sign=":",
    ),
    Secret(
        "XML element or attribute",
        _HINTS,
        rf"""(?i){_NAME}(?:>(?=[^<\s]{{1,256}}+</)|" value=")(?P<secret>[^<"\s]++)""",
        sample=f"<password>{WORD}</password>",
        counter_sample="<password>${PASSWORD}</password> <key>name</key>",
        judge=_is_secret_under_name,
        sign="<",
    ),
    Secret(
        "option",
        _HINTS,
        rf"(?i)(?<![\w-])(?:--[\w.-]{{0,30}}?|-[a-z]{{0,12}}?){_NAME} {{1,8}}+(?![-|<>]){VALUE}",
        sample=f"login --client-secret {WORD}",
        counter_sample="Add --token flag to the CLI",
        judge=_is_secret_option_value,
        sign=r"(?<![\w-])-\S",
    ),
    Secret(
        "setting",
        ("set", "config", "env "),
        r"\b(?:set(?:env|x)?|config(?::set)?|ENV|(?i:config set))(?: -[\w-]{1,12}+){0,3} "
        rf"""["']?[\w./:@-]{{0,80}}?(?i:{_NAME})["']? {{1,8}}+(?![-|<>=]){VALUE}""",
        sample=f"npm config set //registry.example.com/:_authToken {WORD}",
        counter_sample="set api_token before the first request",
        judge=_is_secret_setting,
        sign=r"(?:set|env|setx|config|SET|ENV) ",
    ),
    Secret(
        "name and value",
        _HINTS,
        rf"""(?i){_NAME}["']?(?P<link> is:?| was| to|,)?[ \t]{{1,8}}+(?!-){VALUE}""",
        sample=f"ngrok config add-authtoken {FILLER}",
        counter_sample="Refresh the token before-it-expires",
        judge=_is_secret_in_sentence,
        sign=r"\s(?=\S{4})\S{0,40}?(?:[\d@!#$%*]|[a-z][A-Z]|[A-Za-z+/]{12})",
    ),
)
