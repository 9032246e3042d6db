"""Secrets that are recognised by their own shape. Most prefixes and lengths are those in gitleaks' rules."""

import re

from worklog.masking.secret import FILLER, Secret
from worklog.masking.shapes import is_random, reads_as_words

_ALPHANUMERIC, _URL_SAFE, _DOTTED, _BASE64 = "A-Za-z0-9", "A-Za-z0-9_=-", "A-Za-z0-9_=.-", "A-Za-z0-9_=+/-"
# The start of a word, which may follow an escape such as `\n` or `%3D`.
_EDGE = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2}))"
_BRANCH = "-PROJ-1234-Fix-the-login-redirect-loop"


def _has_random_body(match: re.Match[str]) -> bool:
    return not reads_as_words(match["body"])


def _prefixed(name: str, prefixes: str, shortest: int, alphabet: str = _ALPHANUMERIC) -> Secret:
    """Describe a token that is one of the `prefixes`, then `shortest` or more characters of the alphabet.

    Those characters must not read as words, unless they are a long run of only letters and digits.
    """
    starts = prefixes.split()
    choices = "|".join(starts).replace(".", r"\.")
    # A short prefix can be the end of an ordinary word, as `sk-` is of `task-`.
    edge = _EDGE if min(map(len, starts)) < 4 or alphabet == _BASE64 else ""
    is_long_run = alphabet == _ALPHANUMERIC and shortest >= 30
    return Secret(
        name,
        tuple(prefixes.lower().split()),
        rf"{edge}(?P<secret>(?:{choices})(?P<body>[{alphabet}]{{{shortest},}})(?<!\.))",
        sample=starts[0] + FILLER * (shortest // len(FILLER) + 1),
        counter_sample=starts[0] + _BRANCH[1:] + _BRANCH * (shortest // len(_BRANCH)),
        judge=None if is_long_run else _has_random_body,
    )


def _shaped(name: str, hints: str, pattern: str, *, sample: str, counter_sample: str) -> Secret:
    """Describe a token whose pattern is proof enough, so that every match is masked."""
    whole = rf"{_EDGE}(?P<secret>(?:{pattern})[A-Za-z0-9]*+)"
    return Secret(name, tuple(hints.split()), whole, sample=sample, counter_sample=counter_sample)


_HEX = "7e2b" + "9c4d" + "60af" + "35d1"

PRIVATE_KEY = Secret(
    "private key",
    ("private key",),
    r"(?s)(?P<secret>-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----.*?(?:-----END [A-Z0-9 ]{1,50}-----|\Z))",
    sample="-----BEGIN RSA PRIVATE" + f" KEY-----\n{FILLER}\n-----END RSA PRIVATE KEY-----",
    counter_sample="-----BEGIN PUBLIC KEY----- is no private key",
    sign="-----",
)

SECRETS = (
    _prefixed("1Password service account", "ops_eyJ", 40, _BASE64),
    _prefixed("Adobe", "p8e-", 32),
    _prefixed("age", "AGE-SECRET-KEY-1", 50),
    _prefixed("Alibaba", "LTAI", 16),
    _prefixed("Amazon Bedrock", "ABSK bedrock-api-key-", 60, _BASE64),
    _prefixed("Artifactory", "AKCp cmVmd", 56),
    _prefixed("Atlassian", "ATATT3 ATCTT3 ATBB", 28, _URL_SAFE),
    _prefixed("Brevo", "xkeysib- xsmtpsib-", 60, _URL_SAFE),
    _prefixed("Buildkite", "bkua_", 40),
    _prefixed("CircleCI", "CCIPAT_ CCIPRJ_", 40, _URL_SAFE),
    _prefixed("Clojars", "CLOJARS_", 60),
    _prefixed("Cloudflare tunnel", "eyJhIjoi", 60, _BASE64),
    _prefixed("Databricks", "dapi", 32),
    _prefixed("Defined Networking", "dnkey-", 60, _URL_SAFE),
    _prefixed("DigitalOcean", "dop_v1_ doo_v1_ dor_v1_", 32),
    _prefixed("Docker Hub", "dckr_pat_ dckr_oat_", 20, _URL_SAFE),
    _prefixed("Doppler", "dp.pt. dp.st. dp.sa. dp.ct.", 40, _DOTTED),
    _prefixed("Duffel and Shippo", "duffel_live_ duffel_test_ shippo_live_ shippo_test_", 40, _URL_SAFE),
    _prefixed("Dynatrace", "dt0c01.", 60, _DOTTED),
    _prefixed("EasyPost", "EZAK EZTK", 50),
    _prefixed("Facebook", "EAAM EAAC EAAG EAAB", 80),
    _prefixed("Figma", "figd_", 36, _URL_SAFE),
    _prefixed("Flutterwave", "FLWSECK_TEST- FLWSECK-", 12, _URL_SAFE),
    _prefixed("Fly.io", "fo1_ fm1a_ fm1r_ fm2_", 40, _BASE64),
    _prefixed("Frame.io", "fio-u-", 60, _URL_SAFE),
    _prefixed("GitHub", "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", 16, "A-Za-z0-9_"),
    _prefixed(
        "GitLab",
        "glpat- glcbt- gldt- glffct- glft- glimt- glagent- gloas- glptt- glrt- glsoat- GR1348941",
        16,
        _DOTTED,
    ),
    _prefixed("Google", "AIza ya29. GOCSPX- 1//0", 28, _DOTTED),
    _prefixed("Grafana", "glc_ glsa_ eyJrIjoi", 32, _BASE64),
    _prefixed("Groq", "gsk_", 30),
    _prefixed("HashiCorp Vault", "hvs. hvb. hvr.", 24, _URL_SAFE),
    _prefixed("Heroku", "HRKU-", 36, _URL_SAFE),
    _prefixed("HubSpot", "pat-na1- pat-eu1-", 36, _URL_SAFE),
    _prefixed("Hugging Face", "hf_ api_org_", 30),
    _prefixed("Infracost", "ico-", 32),
    _prefixed("LangSmith", "lsv2_pt_ lsv2_sk_", 32, _URL_SAFE),
    _prefixed("Linear", "lin_api_ lin_oauth_", 32),
    _prefixed("Netlify", "nfp_", 36),
    _prefixed("New Relic", "NRAK- NRII- NRJS-", 19, _URL_SAFE),
    _prefixed("Notion", "ntn_ secret_", 40),
    _prefixed("npm", "npm_", 30),
    _prefixed("NVIDIA", "nvapi-", 40, _URL_SAFE),
    _prefixed("OpenAI and others", "sk-", 16, _URL_SAFE),
    _prefixed("OpenShift", "sha256~", 40, _URL_SAFE),
    _prefixed("Perplexity", "pplx-", 40),
    _prefixed("Pinecone", "pcsk_", 40, _URL_SAFE),
    _prefixed("PlanetScale", "pscale_tkn_ pscale_oauth_ pscale_pw_", 32, _DOTTED),
    _prefixed("Postman", "PMAK-", 50, _URL_SAFE),
    _prefixed("Prefect", "pnu_ pnb_", 36),
    _prefixed("Pulumi", "pul-", 40),
    _prefixed("PyPI", "pypi-Ag", 16, _URL_SAFE),
    _prefixed("ReadMe", "rdme_", 60),
    _prefixed("Replicate", "r8_", 36),
    _prefixed("RubyGems", "rubygems_", 40),
    _prefixed("Scalingo", "tk-us-", 48, _URL_SAFE),
    _prefixed("SendGrid", "SG.", 60, _DOTTED),
    _prefixed("Sentry", "sntrys_ sntryu_", 40, _BASE64),
    _prefixed("SettleMint", "sm_aat_ sm_pat_ sm_sat_", 16),
    _prefixed("Shopify", "shpat_ shpca_ shppa_ shpss_", 32),
    _prefixed("Slack", "xoxb- xoxa- xoxc- xoxe- xoxe.xox xoxo- xoxp- xoxr- xoxs- xapp-", 10, _URL_SAFE),
    _prefixed("Sonar", "squ_ sqp_ sqa_", 40),
    _prefixed("Sourcegraph", "sgp_", 40, _URL_SAFE),
    _prefixed("Square", "sq0atp- sq0csp-", 22, _URL_SAFE),
    _prefixed("Square, new", "EAAA", 56, _BASE64),
    _prefixed("Stripe", "sk_live_ sk_test_ sk_prod_ rk_live_ rk_test_ rk_prod_ whsec_", 10, "A-Za-z0-9_"),
    _prefixed("Supabase", "sbp_ sb_secret_", 30, _URL_SAFE),
    _prefixed("Tailscale", "tskey-", 24, _URL_SAFE),
    _prefixed("Typeform", "tfp_", 50, _DOTTED),
    _prefixed("xAI", "xai-", 30),
    _shaped(
        "1Password secret key",
        "a3-",
        r"A3-[A-Z0-9]{6}-[A-Z0-9]{6}-?[A-Z0-9]{5}(?:-[A-Z0-9]{5}){3}",
        sample="A3-" + "X7KQ2M-X7KQ2M" + "-X7KQ2" * 4,
        counter_sample="A3-POSTER-LAYOUT",
    ),
    _shaped(
        "Airtable",
        "pat",
        r"pat[A-Za-z0-9]{14}\.[0-9a-f]{64}",
        sample=f"pat{FILLER[:14]}.{_HEX * 4}",
        counter_sample="patternsOfLoading.md",
    ),
    _shaped(
        "AWS",
        "akia asia abia acca",
        r"(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}(?![A-Za-z0-9])",
        sample="AKIA" + FILLER[:16].upper(),
        counter_sample="ASIA-1234",
    ),
    _shaped(
        "Azure client secret",
        "q~",
        r"[\w~.-]{3}\dQ~[\w~.-]{31,}+",
        sample="x7K8" + "Q~" + FILLER * 2,
        counter_sample="FAQ8Q~1.TXT",
    ),
    _shaped(
        "Discord bot",
        ".g .x .y",
        r"[MNO][A-Za-z0-9]{22,27}+\.[GXY][\w-]{5}\.[\w-]{27,}+",
        sample=f"MTIz{FILLER}.G{FILLER[:5]}.{FILLER * 2}",
        counter_sample="MyCompanyBillingServices.Graphs.Tests",
    ),
    _shaped(
        "JWT",
        "eyj",
        r"(?<!-)(?<!_)eyJ[\w-]{6,}+\.[\w-]{6,}+\.[\w-]*+|(?:sk|pk)\.eyJ[\w-]{20,256}+\.[\w-]{20,}+",
        sample=f"eyJ{FILLER}.eyJ{FILLER}.{FILLER}",
        counter_sample="eyJafjallajokull.txt",
    ),
    _shaped(
        "Mailchimp and Mailgun",
        "-us key-",
        r"[0-9a-f]{32}-us\d{1,2}|(?<!-)key-[0-9a-f]{32}(?![0-9a-f])",
        sample=_HEX * 2 + "-us12",
        counter_sample=f"{_HEX * 2}-users",
    ),
    Secret(
        "Telegram bot",
        (":a",),
        r"(?<!\d)(?P<secret>\d{5,16}+:A[\w-]{30,}+)",
        sample="https://api.telegram.org/bot" + "123456789" + f":AA{FILLER * 2}/getMe",
        counter_sample=f"1234567:Add{_BRANCH}",
        judge=is_random,
    ),
    _shaped(
        "Terraform Cloud",
        ".atlasv1.",
        r"[A-Za-z0-9]{14}\.atlasv1\.[\w=-]{60,}+",
        sample=FILLER[:14] + ".atlasv1." + FILLER * 3,
        counter_sample="infrastructure.atlasv1.tf",
    ),
    _shaped("Twilio", "sk", r"SK[0-9a-f]{32}", sample="SK" + _HEX * 2, counter_sample="SK-1234"),
)
