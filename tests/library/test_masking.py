import pytest

from support.history import configure, rollout, turn
from support.run import cli_json, collect
from worklog.masking import SECRETS, Masker


@pytest.mark.parametrize("secret", SECRETS, ids=lambda secret: secret.hints[0])
def test_each_pattern_masks_its_sample(secret):
    masked = Masker().text(f"use {secret.sample} here")
    assert "SAMPLE" not in masked and masked.startswith("use ") and masked.endswith(" here")
    assert Masker().text(masked) == masked


@pytest.mark.parametrize(
    "text",
    [
        "Refresh token: handle expiry",
        "Fix the password reset form",
        "task-runner-for-the-nightly-build",
        "sk-learn-experiments-2026",
        "Set the token in the header, bypass=1, max_tokens=5",
        "PWD=/home/dev set -x; docker run -p 80:80",
        "https://example.com:8080/a@b",
        "if token == other",
        "01a2ac6f-471d-7c71-b878-d56df08316be 02a8873fb0d8f23b1425890000efd08a768d2dad",
        "修正 café 👩‍💻",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert Masker().text(text) == text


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
]


def test_a_prompt_made_to_slow_the_patterns_is_shown():
    """Quadratic patterns would take hours here, far past the time that `cli` allows."""
    rollout(
        turn("09:00", text="curl " + " ".join(bait * (300_000 // len(bait)) for bait in BAIT) + " end"), "a"
    )
    assert cli_json("show", "a", "--prompts")["messages"][0]["text"].startswith("curl eyJ")
