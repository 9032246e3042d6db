import random
import re
import string

import pytest

from support.history import configure, rollout, turn
from support.run import cli_json, collect
from worklog.masking import MASK, SECRETS, Masker


def test_each_pattern_has_a_name_of_its_own():
    assert len({secret.name for secret in SECRETS}) == len(SECRETS)


@pytest.mark.parametrize("secret", SECRETS, ids=lambda secret: secret.name)
def test_each_pattern_masks_its_sample_and_not_its_counter_sample(secret):
    assert any(hint in secret.sample.lower() for hint in secret.hints)
    assert secret.hide(secret.sample) != secret.sample
    masked = Masker().text(f"first\n{secret.sample}\nlast")
    assert not re.search("(?i)hunter|x7kq|6jpy|7e2b", masked)
    assert masked.startswith("first\n") and masked.endswith("\nlast") and MASK in masked
    assert Masker().text(masked) == masked
    assert Masker().text(secret.counter_sample) == secret.counter_sample


ORDINARY = """\
Refresh token: handle expiry
Refresh token: 401 on expiry
Refresh token: OAuth2 support
Refresh token: PROJ-123
Reset password: validation
Forgot password: link to the login page
password: reset link expires early
Second pass: 3 more fixes
First pass: 2026-09-29
All tests pass: 1532 ok
Set pad_token=eos_token for Llama
The --token flag is ignored
CLI --token precedence
sk-77-fix-getUserById-in-ios17
sk-9-internationalization-of-emails
API key: rotate every 90d
auth: fix 2FA on iOS17
Authorization: check roles in v2
Fix the password reset form
Hash the password with argon2id
Move the password to 1Password
Add --password option
Support --api-key everywhere
Make --token optional
Deploy script ignores --token silently
feat(cli): --token overrides config
cli: let --secret take precedence
--token overrides the environment
Document `--password` behaviour
PROJ-12 Remove --client-secret logging
Pass --token through to the workers
Set API_TOKEN before running
Use sort_key=name and cache_key=user_id
Default to password=None
Raise token_limit=4096 and PASSWORD_MIN_LENGTH=12
Send credentials: 'include' with fetch
Fix token => session mapping
Replace Token::new with Token::parse
Fix redis-cli -a handling
Add Authorization: Bearer header
Add bearer authentication/authorization
Add GET /api/webhooks/stripe/events
Users are identified by email
Revert refresh token 02a8873fb0d8f23b1425890000efd08a768d2dad
Retry with idempotency_key=01a2ac6f-471d-7c71-b878-d56df08316be
task-runner-for-the-nightly-build
sk-learn-experiments-2026
sk-1234-Fix-login-redirect-loop
feature/sk-42-add-OAuth2-to-S3-uploads
xapp-redesign-of-settings
sk_test_helpers_for_checkout
/home/dev/secret-santa/token_store/password_reset.py
Set the token in the header, bypass=1, max_tokens=5
PWD=/home/dev set -x; docker run -p 80:80
export GITHUB_TOKEN=$(gh auth token)
docker build --secret id=npm,src=.npmrc .
curl --key ./client.pem --token-file token.txt
kubectl get secret postgres-credentials-v2 -o yaml
token = get_token()
if token == other
01a2ac6f-471d-7c71-b878-d56df08316be 02a8873fb0d8f23b1425890000efd08a768d2dad
修正 café 👩‍💻""".splitlines()


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_text_is_left_alone(text):
    assert Masker().text(text) == text


# Here even a plain word is a password.
PLACES = """\
DB_PASSWORD=%s make
Use PGPASSWORD=%s for staging
STRIPE_KEY=%s
KEY_PASSWORD=%s
set -x AUTH_TOKEN %s
REDISCLI_AUTH=%s redis-cli
password = %s
sort_key=a,password=%s
my password: %s
user: bob password: %s and then log in
POSTGRES_PASSWORD: %s
mysql -p%s shop
mariadb-dump -u root -p%s shop
mysqladmin -u root password %s
psql --password %s shop
vault login --token %s
Connect with psql --password %s please
Fix what `tool --password %s` prints
redis-cli -h db -a %s ping
redis-cli CONFIG SET requirepass %s
redis-server --requirepass %s
keytool -list -storepass %s
openssl pkcs12 -passin pass:%s -in a.p12
helm registry login -u me -p %s host
http -a me:%s example.com
curl -su me:%s example.com
yarn config set npmAuthToken %s
git config --global github.token %s
setx API_KEY %s
create role a login password '%s';
CREATE USER a IDENTIFIED BY '%s';
alter user a identified with mysql_native_password by '%s';
CREATE USER a IDENTIFIED BY %s;
SET PASSWORD FOR a = '%s';
CREATE LOGIN a WITH PASSWORD = N'%s';
echo -n '%s' | podman login --password-stdin
printf '%%s' "%s" | docker login --username me --password-stdin
echo %s | sudo -S make install
echo me:%s | sudo chpasswd
aws secretsmanager create-secret --secret-string %s
nmcli dev wifi connect home password %s
<add key="ClearTextPassword" value="%s" />""".splitlines()

# Here only a value that looks like a secret is one.
DOUBTFUL_PLACES = """\
Add --token %s to the job
Refresh token: %s on expiry
the api key is %s, try again
use this token %s for now
ngrok authtoken %s
curl -H 'X-Auth-Key: %s'
curl -H 'Ocp-Apim-Subscription-Key: %s'
curl -H 'PRIVATE-TOKEN: %s'
curl -b 'session=%s' host
{"auth": "%s"}
//registry.example.com/:_auth=%s
tailscale up --authkey %s
az storage blob list --account-key %s
stripe_key=%s
define('DB_PASSWORD', '%s');
https://b.s3.amazonaws.com/a?X-Amz-Signature=%s&b=1
https://a.azurewebsites.net/api/run?code=%s""".splitlines()

MIXED = "Qw3r" + "T8yU" + "i5oP" + "a1Sd" + "F6gH"
PASSWORDS = [(place, value) for place in PLACES for value in ("hunter", "hunter2", MIXED)]


@pytest.mark.parametrize(("place", "value"), PASSWORDS + [(place, MIXED) for place in DOUBTFUL_PLACES])
def test_a_value_in_a_telling_place_is_masked(place, value):
    masked = Masker().text(place % value)
    assert value not in masked and masked.startswith(place[:4])


ALPHABETS = {
    "h": "0123456789abcdef",
    "d": string.digits,
    "a": string.ascii_letters + string.digits,
    "l": string.ascii_letters,
    "u": string.ascii_letters + string.digits + "_-",
    "b": string.ascii_letters + string.digits + "+/",
}
# As the vendors issue them: <a36> is 36 characters of the alphabet `a`.
TOKENS = """
    ghp_<a36> github_pat_<a22>_<a59> glpat-<u20> glrt-t1_<u27>.<h9> glptt-<h40> sk-ant-api03-<u93>AA sk-<h32>
    sk-proj-<u120> AIza<u35> hf_<l34> npm_<a36> dop_v1_<h64> hvs.<u95> SG.<u22>.<u43> shpat_<h32> dapi<h32>
    dp.pt.<a43> lin_api_<a40> PMAK-<h24>-<h34> pul-<h40> glsa_<a32>_<h8> glc_<b60>== fm2_<b120> ATATT3<u186>
    xoxb-<d12>-<d12>-<a24> sk_live_<a24> sntryu_<h64> <d10>:AA<u33> <a14>.atlasv1.<a67> pscale_pw_<u43>
    ntn_<d11><a35> rubygems_<h48> sq0atp-<u22> SK<h32> key-<h32> sha256~<u43> eyJ<u30>.eyJ<u60>.<u43>
""".split()  # noqa: SIM905


@pytest.mark.parametrize("layout", TOKENS)
def test_a_vendors_token_is_masked_whole(layout):
    chance = random.Random(layout)
    for _ in range(50):
        token = re.sub(
            r"<(\w)(\d+)>", lambda part: "".join(chance.choices(ALPHABETS[part[1]], k=int(part[2]))), layout
        )
        assert Masker().text(f"see {token}, then") == "see [masked], then"


SPELLINGS = [
    r'curl -d "{\"password\":\"hunter2\"}"',
    *('const apiKey: string = "hunter2"', "'password' => 'hunter2'", 'os.environ["API_KEY"] = "hunter2"'),
    *(
        'password := "hunter2"',
        "PASS=hunter2",
        "PASSWORD2=hunter2",
        "Uid=a;Pwd=hunter2;",
        "AccountKey=hunter2",
    ),
    *("SECRET_KEY_BASE: hunter2", "token\t= hunter2", "DB_PASSWORD=ab&hunter2", r'PASSWORD="ab\"hunter2"'),
    *("smtp://me@x.com:hunter2@host", "postgres://u:ab/hunter2@h", "https://h/?key=hunter2&q=1"),
    *(
        "set -x API_TOKEN hunter2",
        "aws configure set aws_secret_access_key hunter2",
        "docker login -u a -p hunter2",
    ),
    *("curl -ume:hunter2", "Authorization: hunter2", "sk-test-hunter2-1234567890"),
]


@pytest.mark.parametrize("text", SPELLINGS)
def test_common_spellings(text):
    assert "hunter2" not in Masker().text(text)


def test_quoted_values_and_at_signs_are_masked_whole():
    assert Masker().text('PASSWORD="a b" x://u:p@ss@host') == "PASSWORD=[masked] x://u:[masked]@host"


def test_escapes_go_and_lines_stay():
    assert Masker().text("a\x1b[1;31mb\x1b]8;;http://x\x1b\\c\x07\u202ed\r\ne\x9b2Jf") == "abcd\nef"


def test_the_users_own_patterns():
    configure("[redact]\npatterns = ['ACME-\\d+', 'x*']")
    rollout(turn("09:00"), title="Fiq ACME-42")
    assert collect().events[0].title == "Fiq [masked]"


AGAIN = {
    "a pattern that is part of the mask": (["ask"], "a task", "a t[masked]"),
    "a pattern that fits the mask's word": ([r"\w+ed"], "fixed PASS=x1", "[masked] PASS=[masked]"),
    "a pattern for brackets": ([r"[\[\]]"], "[a]", "[masked]a[masked]"),
    "a new pattern reaches around an old mask": (["Acme.*"], "for Acme [masked] Ltd", "for [masked]"),
    "a mask makes a word's edge": ([r"\bAcme", "X"], "XAcme", "[masked][masked]"),
    "a name and its value on two lines": ([], "login --token\nhunter2", "login --token [masked]"),
    "what follows a masked value stays": ([], 'f(password="a",b)', "f(password=[masked],b)"),
    "a seal becomes a plain mask": (["abc"], "/a/[masked:abcdefghijkl]/b", "/a/[masked]/b"),
    "eleven letters are no seal": ([], "[masked:abcdefghijk]", "[masked:abcdefghijk]"),
}


@pytest.mark.parametrize(("patterns", "text", "expected"), AGAIN.values(), ids=list(AGAIN))
def test_masking_twice_is_masking_once(patterns, text, expected):
    mask = Masker(patterns)
    assert (mask.line(text), mask.line(expected), mask.text(expected)) == (expected,) * 3


BAIT = [
    "eyJ",
    "eyJaaaaaaaa.",
    "://a:",
    "token",
    'token="',
    "-----BEGIN PRIVATE ",
    "\x1b]",
    "sk-",
    "mysql ",
    " -u a",
    "<ide_a>",
    "sort_key=",
    "sk-a-",
    "echo a|",
]


def test_a_prompt_made_to_slow_the_patterns_is_shown():
    """Quadratic patterns would take many minutes here, past the time that `cli` allows."""
    rollout(
        turn("09:00", text="curl " + " ".join(bait * (100_000 // len(bait)) for bait in BAIT) + " end"), "a"
    )
    assert cli_json("show", "a", "--prompts")["messages"][0]["text"].startswith("curl eyJ")
