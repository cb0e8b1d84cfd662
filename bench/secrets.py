"""Redaction against detect-secrets, in both directions: `python -m bench.secrets`.

Every value is made up from a seed at run time. Needs `pip install detect-secrets`, which is never asked to verify.
With folders of conversations as arguments, it only counts the prompts that are masked by their context.
"""

import base64
import json
import random
import re
import string
import sys
import tempfile
import uuid
from collections.abc import Callable
from importlib import import_module, metadata
from pathlib import Path
from typing import NamedTuple

from bench.results import percent, save
from bench.scenario import Json
from memory_skills.capture.discretion import Discretion
from memory_skills.text.secrets import redact

SEED = 1
PER_FORM = 20
_PROSE = Path(__file__).parent.parent / "training" / "sentences"
_ALNUM = string.ascii_letters + string.digits
_ALPHABETS = {
    "a": _ALNUM,
    "u": _ALNUM + "-_",
    "b": _ALNUM + "+/",
    "h": "0123456789abcdef",
    "C": string.ascii_uppercase + "234567",
    "d": string.digits,
}
_WORDS = "amber basil cobalt dingo ember fjord ginger heron indigo juniper kelp lotus mango nutmeg otter".split()

# In a form, {a20} is 20 characters of alphabet "a", and «…» marks the value that must go.
TOKENS = {
    "OpenAI": "sk-proj-{u74}T3Blbk{u0}FJ{u74}",
    "OpenAI, older": "sk-{a20}T3Blbk{u0}FJ{a20}",
    "Anthropic": "sk-ant-api03-{u93}AA",
    "GitHub": "ghp_{a36}",
    "GitHub, fine-grained": "github_pat_{a22}_{a59}",
    "GitLab": "glpat-{u20}",
    "AWS key id": "AKIA{C16}",
    "Google": "AIza{u35}",
    "Slack": "xoxb-{d12}-{d13}-{a24}",
    "Stripe": "sk_live_{a24}",
    "SendGrid": "SG.{u22}.{u43}",
    "Twilio": "SK{h32}",
    "npm": "npm_{a36}",
    "PyPI": "pypi-AgEIcHlwaS5vcmc{u70}",
    "Hugging Face": "hf_{a34}",
    "DigitalOcean": "dop_v1_{h64}",
    "Vault": "hvs.{u90}",
    "Telegram": "{d10}:AA{u33}",
    "Discord": "M{a23}.{u6}.{u27}",
    "Mailchimp": "{h32}-us12",
    "JWT": "{jwt}",
}
_AROUND_A_TOKEN = ("Use «%s» for staging.", "why is «%s» refused?", 'client = Client("«%s»")', "Новый: «%s», проверь")
SECRETS = {
    "private key": "-----BEGIN RSA PRIVATE{a0} KEY-----\n«{b64}»\n{b64}\n{b22}==\n-----END RSA PRIVATE KEY-----",
    "private key in JSON": '"private_key": "-----BEGIN PRIVATE{a0} KEY-----\\n«{b64}»\\n-----END PRIVATE KEY-----\\n"',
    "database URL": "DATABASE_URL=postgres://app:«{password}»@db.example.com:5432/shop",
    "URL without a user": "redis://:«{a16}»@cache.example.com:6379/0",
    "token as a URL's user": "git clone https://«{h40}»@git.example.com/shop.git",
    "query string": "GET https://api.example.com/v1/items?access_token=«{a32}»&page=2",
    "signed URL": "https://files.example.com/a.zip?sv=2024-01-01&sig=«{a43}»%3D",
    "Slack webhook": "https://hooks.slack.com/services/T{C8}/B{C8}/«{a24}»",
    "bearer header": 'curl -H "Authorization: Bearer «{u40}»" https://api.example.com',
    "basic header": "Authorization: Basic «{b27}»=",
    "key header": "curl -H 'X-Api-Key: «{h32}»' https://api.example.com",
    "cookie": "Cookie: theme=dark; sessionid=«{a32}»",
    "curl -u": "curl -u deploy:«{password}» https://ci.example.com",
    "mysql -p": "mysql -u root -p«{password}» shop",
    "docker login": "docker login -u ci -p «{password}» registry.example.com",
    "--password": "./import --user ops --password «{password}» --all",
    "--token": "kubectl --token «{a32}» get pods",
    "config set": "aws configure set aws_secret_access_key «{b40}»",
    "export": "export DEPLOY_TOKEN=«{a24}» && make deploy",
    "AWS secret": "AWS_SECRET_ACCESS_KEY=«{b40}»",
    ".env password": "DB_PASSWORD=«{password}»",
    ".env plain word": "SMTP_PASS=«{word}{word}»",
    "UUID as a key": "HEROKU_API_KEY=«{uuid}»",
    "JSON": '{"user": "app", "password": "«{password}»"}',
    "JSON, camel case": '{"clientId": "shop", "clientSecret": "«{u32}»"}',
    "YAML": "database:\n  user: app\n  password: «{password}»\n  pool: 5",
    "YAML key": "api_key: «{h32}»",
    "code": "SECRET_KEY = '«{u50}»'",
    "log, nested": "10:02:11 INFO connect auth:{{a0}authToken:'«tg_auth_{a16}»'}",
    "log, printed value": "DEBUG headers=[('token', '«{a32}»')] retry=0",
    "XML": "<server><password>«{password}»</password></server>",
    "connection string": "Server=db;User Id=sa;Password=«{password}»;Encrypt=true",
    "Azure storage": "AccountName=shop;AccountKey=«{b86}»==;EndpointSuffix=core.windows.net",
    ".npmrc": "//registry.example.com/:_authToken=«{uuid}»",
    ".netrc": "machine example.com login ops password «{password}»",
    "SQL": "CREATE USER app WITH PASSWORD '«{password}»';",
    "prose": "the admin password is «{password}» and the user is root",
    "prose, plain word": "The password for the staging box is «{word}{word}».",
    "prose, passphrase": "the wifi passphrase is «{word}-{word}-{word}» by the way",
    "prose, key": "Our API key for the maps service is «{a32}».",
    "prose, login": "log in with admin / «{password}» on staging",
    "prose, German": "Das Passwort für den Server ist «{password}».",
    "prose, Russian": "пароль от базы: «{password}»",
    "prose, Japanese": "管理者のパスワードは«{password}»です。",
}
HARMLESS = {
    "commit": "The bug came in with {h40}, so revert it.",
    "short commit": "The key commit is {h12}.",
    "pinned commit": 'rev = "{h40}"',
    "image digest": "image: registry.example.com/shop@sha256:{h64}",
    "lock file hash": '"integrity": "sha512-{b86}=="',
    "UUID": "Order {uuid} is stuck.",
    "UUID in JSON": '{"request_id": "{uuid}", "idempotency_key": "{uuid}"}',
    "path": "The token is in /var/run/secrets/{word}/token-{d2}.json",
    "key file": "SSH_KEY=~/.ssh/id_ed25519_{word}",
    "password file": "password_file: /run/secrets/{word}",
    "version": "Bump jsonwebtoken: {d1}.{d2}.{d1}-rc.{d1} and next-auth=={d1}.{d2}.{d1}",
    "URL": "See https://example.com:8443/@{word}/pull/{d4}?tab=files",
    "git remote": "Clone ssh://git@example.com:2222/{word}/shop.git",
    "variable": 'curl -H "Authorization: Bearer $API_TOKEN" -u "ci:${CI_PASSWORD}" https://example.com/{word}',
    "placeholder": "Set API_KEY=<your-key> and DB_PASSWORD=******** in {word}.env",
    "template": "password: ${{ secrets.DB_PASSWORD }} # {word}",
    "lookup": 'password = os.environ["DB_PASSWORD"]; token = get_token({word})',
    "signature": "def login(user: str, password: str, token: Optional[str] = None) -> {word}:",
    "setting": "max_tokens={d4}, token_ttl: {d4}, PASSWORD_MIN_LENGTH={d2}",
    "column": "primary_key: {word}_id, cache_key = {word}_v{d1}",
    "ports and flags": "mysql -u {word} -p shop; docker run -u 1000:1000 -p {d4}:80 shop",
    "about passwords": "The password is stored in Vault, and the {word} password is rotated monthly.",
    "about hashing": "Each password is bcrypt-hashed; the {word} token is valid for {d2} minutes.",
    "about a manager": "The {word} password is in 1Password. Forgot the password: ask the help desk.",
}


class Sample(NamedTuple):
    form: str
    text: str
    secret: str = ""


def secret_samples(seed: int = SEED, per_form: int = PER_FORM) -> list[Sample]:
    chance = random.Random(seed)
    forms = [(name, chance.choice(_AROUND_A_TOKEN) % form) for name, form in TOKENS.items() for _ in range(per_form)]
    return [_sample(name, form, chance) for name, form in forms + list(SECRETS.items()) * per_form]


def harmless_samples(seed: int = SEED, per_form: int = PER_FORM) -> list[Sample]:
    chance = random.Random(seed)
    return [_sample(name, form, chance) for name, form in list(HARMLESS.items()) * per_form]


def _sample(name: str, form: str, chance: random.Random) -> Sample:
    text = re.sub(r"\{([a-zC]+)(\d*)\}", lambda slot: _made_up(slot[1], slot[2], chance), form)
    return Sample(name, re.sub("[«»]", "", text), text.partition("«")[2].partition("»")[0])


def _made_up(kind: str, length: str, chance: random.Random) -> str:
    if length:
        return "".join(chance.choices(_ALPHABETS[kind], k=int(length)))
    if kind == "uuid":
        return str(uuid.UUID(int=chance.getrandbits(128), version=4))
    if kind == "jwt":
        parts = [b'{"alg":"HS256"}', json.dumps({"sub": chance.getrandbits(30)}).encode(), chance.randbytes(32)]
        return ".".join(base64.urlsafe_b64encode(part).decode().rstrip("=") for part in parts)
    word, number = chance.choice(_WORDS), chance.randrange(10, 9999)
    passwords = [f"{word}{number}", f"{word.title()}{number}!", f"{word}-{number}#Q", _made_up("a", "14", chance)]
    return word if kind == "word" else chance.choice(passwords)


def _prose() -> list[Sample]:
    """The training sentences that speak of credentials."""
    lines = [line for path in sorted(_PROSE.glob("*.tsv")) for line in path.read_text("utf-8").splitlines()]
    about = r"(?i)passw|token|secret|\bkeys?\b|credential|парол|токен|パスワード|密码|contraseña|senha|mot de passe"
    return [Sample("prose", line.partition("\t")[2]) for line in lines if re.search(about, line)]


def _memskills(sample: Sample) -> bool:
    """A secret counts only if no six characters of it in a row are left."""
    masked, secret = redact(sample.text), sample.secret
    pieces = [secret[start : start + 6] for start in range(max(len(secret) - 5, 1))]
    rest = sample.text.replace(secret, "")
    return not any(piece in masked and piece not in rest for piece in pieces) if secret else masked != sample.text


def _detect_secrets(sample: Sample) -> bool:
    """Any finding counts. Without the filter that verifies, it makes no request."""
    peer, settings = import_module("detect_secrets"), import_module("detect_secrets.settings")
    with tempfile.TemporaryDirectory() as folder, settings.default_settings() as chosen:
        chosen.disable_filters("detect_secrets.filters.common.is_ignored_due_to_verification_policies")
        path = Path(folder, "turn.txt")
        path.write_text(sample.text + "\n", "utf-8")
        findings = peer.SecretsCollection()
        findings.scan_file(str(path))
        return bool(findings)


def _figures(flags: Callable[[Sample], bool], samples: list[Sample]) -> Json:
    by_form: dict[str, list[bool]] = {}
    for sample in samples:
        by_form.setdefault(sample.form, []).append(flags(sample))
    outcomes = [flag for form in by_form.values() for flag in form]
    return {
        "flagged": sum(outcomes),
        "of": len(outcomes),
        "percent": percent(outcomes),
        "by_form": {name: percent(form) for name, form in by_form.items()},
    }


def _masked_answers(turns: Path) -> Json:
    """Of a conversation's prompts, how many lose something because of what was said before them."""
    sessions: dict[str, Discretion] = {}
    flags = []
    for row in map(json.loads, turns.read_text("utf-8").splitlines()):
        discretion = sessions.setdefault(row["session"], Discretion())
        if row["role"] == "user":
            flags.append(discretion.prompt(row["content"]) != row["content"])
        else:
            discretion.reply(row["content"])
    return {"flagged": sum(flags), "of": len(flags)}


def main() -> None:
    if folders := sys.argv[1:]:
        counts = [_masked_answers(path) for folder in folders for path in Path(folder).rglob("turns.jsonl")]
        print(f"{sum(c['flagged'] for c in counts)} of {sum(c['of'] for c in counts)} prompts are masked by context")
        return
    sets = {"secrets": secret_samples(), "harmless": harmless_samples(), "prose": _prose()}
    systems = {"memskills": _memskills, f"detect-secrets {metadata.version('detect-secrets')}": _detect_secrets}
    figures = {
        system: {name: _figures(flags, samples) for name, samples in sets.items()} for system, flags in systems.items()
    }
    save("secrets", {"seed": SEED, **figures})


if __name__ == "__main__":
    main()
