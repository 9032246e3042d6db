"""Passwords that a program takes by position, by a one-letter option or from a pipe."""

import re

from worklog.masking import prose
from worklog.masking.secret import FILLER, QUOTED, VALUE, WORD, Secret
from worklog.masking.shapes import Shape, is_given, is_quoted, shape

_ARGUMENTS = r"(?:[^\n|;&]|(?<=\\)\n){0,200}?"
_PIPED = rf"(?P<secret>{QUOTED}|[^\s|]{{1,4096}}+)"
# Options and commands that read a secret from their standard input.
_READERS = (
    r"(?:--(?:password|token|passphrase)-(?:stdin|fd)|--with-(?:token|api-key)|sudo -\w{0,3}S|chpasswd"
    r"|passwd --stdin|secrets? (?:set|put|create)|kinit)\b"
)
_READER_HINTS = ("stdin", "-fd", "--with-", "sudo -", "chpasswd", "secret", "kinit")


def _is_secret_argument(match: re.Match[str]) -> bool:
    """Return whether the matched argument is a secret.

    A plain word is none in prose: `Fix redis-cli -a handling`.
    """
    value = match["secret"]
    is_prose = not is_quoted(value) and (prose.is_common_word(value) or prose.describes_change(match))
    return shape(value) >= (Shape.WEAK if is_prose else Shape.WORDS)


def _is_sql_password(match: re.Match[str]) -> bool:
    """Return whether the match is a password in an SQL statement, and not prose such as `Fix password 'reset' link`."""
    words = {word.lower().strip("\"'") for word in prose.words_before(match)}
    follows_sql_word = not words.isdisjoint(("user", "role", "with", "set", "login", "encrypted"))
    is_statement = follows_sql_word or not match[0].startswith(("password", "Password"))
    return _is_secret_argument(match) and (is_statement or shape(match["secret"]) >= Shape.WEAK)


def _option(programs: str, option: str, *, sample: str, counter_sample: str) -> Secret:
    """Describe the secret after `option`, a pattern, in any program whose name starts with one of `programs`."""
    names = programs.split("|")
    return Secret(
        f"{names[0]} argument",
        tuple(name.lower() for name in names),
        rf"(?<![\w-])(?:{programs})[\w.-]{{0,16}}+(?= ){_ARGUMENTS} {option}(?![-<>|]){VALUE}",
        sample=sample.format(WORD),
        counter_sample=counter_sample,
        judge=_is_secret_argument,
        sign=" " + option[0] if option[0] == "-" else " ",
    )


SECRETS = (
    _option("mysql|mariadb", "-p", sample="mysql -u root -p{}", counter_sample="mysql -u root -p shop"),
    _option("7z|unrar|rar", "-p", sample="7z a -p{} a.7z", counter_sample="7z a -p a.7z"),
    _option(
        "redis-cli|valkey-cli",
        "(?:-a|AUTH|auth) ",
        sample="redis-cli -a {}",
        counter_sample="Fix redis-cli -a use",
    ),
    _option("mongo", "-p ?(?![0-9:]+ )", sample="mongosh -u me -p {}", counter_sample="mongosh -p --quiet"),
    _option(
        "sqlcmd|bcp|ipmitool|mosquitto_|zip|unzip",
        "-P ?",
        sample="sqlcmd -U sa -P {}",
        counter_sample="unzip -p a.zip notes",
    ),
    _option(
        "ldap|add-generic-password|add-internet-password",
        "-w ",
        sample="ldapsearch -D cn=me -w {}",
        counter_sample="ldapsearch -W uid=me",
    ),
    _option("ssh-keygen", "-[NP] ", sample="ssh-keygen -N {}", counter_sample="ssh-keygen -N '' -f id"),
    _option(
        "openssl",
        r"(?:-k |-pass\w{0,3} pass:)",
        sample="openssl enc -k {}",
        counter_sample="openssl req -key a",
    ),
    _option(
        "smbclient|rpcclient",
        r"-U ?[^\s%]{1,64}+%",
        sample="smbclient -U me%{} //host/a",
        counter_sample="smbclient -U me //host/a",
    ),
    _option(
        "htpasswd",
        # An atomic group: Python before 3.11.5 loses its place when a possessive one fails part of the way.
        r"-[a-zA-Z]{0,4}b[a-zA-Z]{0,4}+(?>(?: [^\s|;&>]{1,256}+(?= [^\s|;&>])){1,4}) ",
        sample="htpasswd -bc users me {} > log",
        counter_sample="htpasswd -c users me",
    ),
    _option(
        "twine", "-p ", sample="twine upload -u me -p {} dist/*", counter_sample="twine upload -u me dist/*"
    ),
    _option("lftp", r"-u [^\s,]{1,64}+,", sample="lftp -u me,{} host", counter_sample="lftp -u me host"),
    _option(
        "poetry",
        r"(?:pypi-token\.\S{1,64}+|http-basic\.\S{1,64}+ \S{1,64}+) ",
        sample="poetry config http-basic.pypi me {}",
        counter_sample="poetry config http-basic.pypi me",
    ),
    _option(
        "rabbitmqctl",
        r"(?:add_user|change_password) \S{1,64}+ ",
        sample="rabbitmqctl add_user me {}",
        counter_sample="rabbitmqctl delete_user me now",
    ),
    _option(
        "nmcli|mysqladmin|machine",
        r"(?:login \S{1,64}+ password|(?<!machine )password(?= \S{1,256}+(?:$| [-|;&>]| ifname))|wifi-sec\.psk) ",
        sample="machine example.com login me password {}",
        counter_sample="machine asks for a password twice a day",
    ),
    _option(
        "secret set|secrets set|put-parameter",
        "(?:-b|--body|--value)[ =]",
        sample="gh secret set DEPLOY --body {}",
        counter_sample="gh secret set DEPLOY --body $DEPLOY",
    ),
    _option(
        "create secret",
        r"--from-literal[ =][\w.-]{1,64}+=(?!\x00)",
        sample="kubectl create secret generic db --from-literal=url={}",
        counter_sample="kubectl create secret generic db --from-file=url=notes",
    ),
    Secret(
        "login -p",
        ("sshpass", " login ", " auth "),
        r"\b(?:sshpass|(?:docker|podman|buildah|skopeo|nerdctl|crane|oras|registry|az|oc|cf) (?:auth )?login"
        rf"(?= ){_ARGUMENTS}) -p ?{VALUE}",
        sample=f"sshpass -p {WORD} ssh host",
        counter_sample="docker run -p 80:80 login",
        judge=_is_secret_argument,
        sign=" -p",
    ),
    Secret(
        "token after login",
        ("login", "doctl", "auth"),
        r"\b(?:login|auth|doctl)(?:(?: [a-z]{1,20}+){0,4} -t)?[ =](?P<secret>[\w.=+-]{20,}+)",
        sample=f"vault login {FILLER}",
        counter_sample="Fix login 02a8873fb0d8f23b1425890000efd08a768d2dad",
        judge=lambda match: shape(match["secret"]) == Shape.RANDOM and not prose.describes_change(match),
    ),
    Secret(
        "random argument",
        (" -a ", " -k ", " -p ", " -t ", " -w "),
        r""" -[akKpPtw] ["']?(?=[\w+=-]{0,40}?[A-Za-z0-9]{16})(?P<secret>[\w+=-]{20,}+)(?![/:.])""",
        sample=f"dotnet nuget push a.nupkg -k {FILLER}",
        counter_sample="git log -p 02a8873fb0d8f23b1425890000efd08a768d2dad",
        judge=lambda match: shape(match["secret"]) == Shape.RANDOM and not match["secret"].islower(),
    ),
    Secret(
        "user and password",
        ("curl", "http ", "https "),
        r"""\s(?:-[a-zA-Z]{0,4}u ?|-[aU] |--(?:proxy-user|user|auth)[ =])"""
        r"""["']?[^\s:]{0,256}+:(?!//)(?P<secret>[^\s"']++)""",
        sample=f"curl -u me:{WORD} host",
        counter_sample="curl -u me:$TOKEN host",
        judge=is_given,
        sign=" -",
    ),
    Secret(
        "key as the user",
        ("curl",),
        r"""\s(?:-u ?|--user[ =])["']?(?P<secret>[\w-]{16,}+):""",
        sample=f"curl -u {FILLER}: host",
        counter_sample="curl -u deployment-service-account: host",
        judge=lambda match: shape(match["secret"]) == Shape.RANDOM,
        sign=" -",
    ),
    Secret(
        "SQL password",
        ("password", "identified"),
        rf"""(?i)\b(?:password(?: for \S{{1,80}}+ ?= ?| ?\(| (?!["'][ ,)]))"""
        r"""|identified (?:with \w{1,40}+ )?(?:by|as) )[NE]?"""
        rf"""(?P<secret>\\'[^'\n]{{1,256}}+'|{QUOTED}|(?-i:(?<=IDENTIFIED BY )(?!PASSWORD|RANDOM))[^\s;"']++)""",
        sample=f"ALTER USER a WITH PASSWORD '{WORD}'",
        counter_sample="Fix the password 'reset' link",
        judge=_is_sql_password,
    ),
    Secret(
        "Oracle login",
        ("sqlplus", "expdp", "impdp"),
        r"\b(?:sqlplus|expdp|impdp)(?: -\w{1,8}+){0,3} \w{1,64}+/(?P<secret>[^\s@]++)",
        sample=f"sqlplus me/{WORD}@db",
        counter_sample="sqlplus / as sysdba",
        judge=_is_secret_argument,
    ),
    Secret(
        "PowerShell secure string",
        ("convertto-securestring",),
        rf"(?i)ConvertTo-SecureString (?:-(?:String|AsPlainText|Force) ){{0,3}}+{VALUE}",
        sample=f"ConvertTo-SecureString '{WORD}' -AsPlainText",
        counter_sample="ConvertTo-SecureString $PLAIN -AsPlainText",
        judge=_is_secret_argument,
    ),
    Secret(
        "piped password",
        _READER_HINTS,
        rf"""\b(?:echo(?: -[ne]{{1,2}})?|printf(?: ["']?%s(?:\\n)?["']?)?) {_PIPED} ?\|{_ARGUMENTS}{_READERS}""",
        sample=f"echo {WORD} | docker login -u me --password-stdin",
        counter_sample='echo "$TOKEN" | docker login -u me --password-stdin',
        judge=is_given,
        sign=r"\|",
    ),
    Secret(
        "password in a here-string",
        _READER_HINTS,
        rf"{_READERS}{_ARGUMENTS}<<< ?{VALUE}",
        sample=f"gh auth login --with-token <<< {WORD}",
        counter_sample="gh auth login --with-token <<< $TOKEN",
        judge=is_given,
        sign="<<<",
    ),
)
