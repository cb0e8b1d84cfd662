"""Masking credentials.

Every pattern runs in linear time: repeats are bounded, or possessive and entered once per word. A pattern is compiled
only when one of its hints is in the text, because compiling them all would double a hook's time.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

MASK = "[redacted]"


class _Rule(NamedTuple):
    hints: tuple[str, ...]  # lower case
    pattern: str  # the last group that matched is the secret
    is_secret: Callable[[str], bool] = bool


def _is_value(value: str) -> bool:
    """False for a placeholder, a reference to a variable, or code."""
    harmless = (
        r"(?i)\[redacted.*|[$%<{(].*[>})%]|\$[A-Z_]\w*|[*x.…_-]+|true|false|none|null|nil|yes|no|on|off|str|string|int"
        r"|bool|required|optional|bearer|basic|your[\w-]*|(?:os|process|self|this|config|settings|env|var|secrets)\..*"
        r"|[a-z_.]+[(\[].*|(?:~|\.{1,2}|[a-z]:)?[/\\][\w.-]{1,20}(?:[/\\][\w.-]{1,30})+"
    )
    return len(value) > 2 and not re.fullmatch(harmless, value)


def _is_key(value: str) -> bool:
    """After a name that often holds something else, such as `token` or `key`."""
    return _is_value(value) and len(value) >= 8 and (_is_mixed(value) or (len(value) >= 16 and value.isalnum()))


def _is_mixed(value: str) -> bool:
    """Not an ordinary word, number, date or version."""
    if re.fullmatch(r"v?[\d.:/-]+[a-z]{0,3}|[A-Z]+(?:_[A-Z0-9]+)+|\d+-[a-z]+|\w+://.*|[a-z]+[_.][a-z_.]+", value):
        return False
    return bool(re.search(r"\d|[!@#$%^&*+=?~_]|[a-z][A-Z].*[a-z][A-Z]", value))


def _is_spoken_password(value: str) -> bool:
    """`value` ends with whatever follows the word, so that "is swordfish." differs from "is stored in Vault"."""
    word = value.rstrip(".,;)")
    states = (
        r"(?i)\w+(?:ed|ing|ly)|wrong|right|correct|incorrect|invalid|valid|empty|blank|weak|strong|long|short|fine|ok|set"
        r"|different|same|secret|private|unknown|gone|lost|bad|good|new|old|there|here|too|not|now|in|on|at|the|what"
        r"|mandatory|necessary|case-\w+|sensitive|safe|secure|insecure|visible|hidden|stale|broken|default|it|this|that"
    )
    return _is_value(word) and (_is_mixed(word) or (len(word) > 3 and not re.fullmatch(states, word)))


_EDGE = r"(?<![A-Za-z0-9_-])"
_VENDORS = {
    ("sk-",): r"sk-(?=[\w-]{0,200}[\dA-Z])[\w-]{16,}+",
    ("k_live_", "k_test_", "whsec_"): r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9+/=]{10,}+",
    ("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"): r"(?:gh[pousr]|github_pat)_\w{16,}+",
    ("glpat-", "glrt-", "gldt-", "glptt-", "glcbt-"): r"gl(?:pat|rt|dt|ptt|cbt)-[\w-]{16,}+(?:\.\w++){0,2}",
    ("akia", "asia", "abia", "acca"): r"(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}\b",
    ("xox", "xapp-"): r"(?:xox[a-z]|xapp)-[\w-]{10,}+",
    ("aiza", "ya29.", "gocspx-"): r"(?:AIza|ya29\.|GOCSPX-)[\w-]{20,}+",
    ("npm_", "hf_", "gsk_", "r8_", "sbp_", "ntn_", "pul-", "xai-", "pplx-", "shpat_", "shpss_", "shpca_", "dapi"): (
        r"(?:(?:npm|hf|gsk|r8|sbp|ntn|shp(?:at|ss|ca))_|(?:pul|xai|pplx)-|dapi)[A-Za-z0-9]{28,}+"
    ),
    ("pypi-", "_v1_", "lin_api_", "hvs.", "hvb.", "dckr_pat_", "sq0", "tskey-", "glsa_", "glc_", "sntry", "pmak-"): (
        r"(?:pypi-|do[opr]_v1_|lin_api_|hv[sb]\.|dckr_pat_|sq0(?:atp|csp)-|tskey-|gl(?:sa|c)_|sntry[su]_|PMAK-)"
        r"(?=[\w-]{0,100}\d)[\w+/=-]{20,}+"
    ),
    ("atatt", "age-secret-key-", "nrak-", "dp.pt.", "dp.st.", "figd_", "akcp", "key-"): (
        r"(?:ATATT|AGE-SECRET-KEY-|NRAK-|dp\.[ps]t\.|figd_|AKCp)[\w=.-]{20,}+|key-[0-9a-f]{32}\b"
    ),
    ("sg.",): r"SG\.[\w-]{16,}+\.[\w-]{16,}+",
    ("eyj",): r"eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*+",
    (":aa",): r"(?:bot)?\d{8,10}:AA[\w-]{30,}+",
    ("-us",): r"[0-9a-f]{32}-us\d\d?\b",
}
_PASSWORD = r"pass(?:word|wd|phrase|code)|(?<![a-z])(?:pwd|pw)|_pass(?![a-z])"
_PASSWORD_HINTS = ("passw", "passphrase", "passcode", "pw", "_pass")
_KEY = r"secret|token|credentials?|(?<![a-z])auth|(?:api|access|private|secret|account|signing|encryption|master|app|license|auth|client)[_ -]?key(?:[_-](?:base|data))?|_key"
_KEY_HINTS = ("secret", "token", "credential", "key", "auth")
_QUOTED = r"""\\?"([^"\n]{1,500}?)\\?"|'([^'\n]{1,500})'|`([^`\n]{1,500})`|[“«「]([^”»」\n]{1,500})[”»」]"""
_VALUE = rf"""(?:{_QUOTED}|([^\s"'`]{{1,4000}}?)(?=[.,;)}}]{{0,3}}(?:[\s"'`]|$)|[&;]\w+=))"""
_ASSIGNED = r"""\\?["']?[ \t]{0,8}(?::=|=>|=(?!=)|:(?!:))[ \t]{0,8}"""
_SPOKEN_PASSWORD = (
    r"(?:pass(?:word|phrase|code)|\bpwd?\b|\bpin(?: code)?\b|passwort|kennwort|mot de passe|contraseña|senha|парол[ья])"
    r"(?: (?:for|to|of|on|für|du|de|para|от|для|к)(?: [^\s:]{1,40}){1,5}?)?"
    r"(?:'s| (?:is|was|will be|(?:(?:has |is |was )?(?:been )?(?:changed|set|reset) )?to|ist|lautet|est|es|é|è|это|теперь|[—–-])|:)"
    r"(?: (?:now|still|just|currently|actually))?:? "
)
_SPOKEN_HINTS = ("pass", "pw", "pin", "kennwort", "contraseña", "senha", "парол")

_RULES = (
    _Rule(
        ("private key",),
        r"(-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
        r"(?:(?:\s|\\[nr])++(?:[A-Za-z-]{4,12}: [^\n\\]*+|[A-Za-z0-9+/=]{16,}+|[A-Za-z0-9+/=]++(?=\s*+(?:\\n|-----|=|$))))*+"
        r"(?:(?:\s|\\[nr])*+-----END [A-Z ]{1,50}-----)?)",
    ),
    *(_Rule(hints, f"{_EDGE}({pattern})") for hints, pattern in _VENDORS.items()),
    _Rule(
        ("/webhook", "hooks.slack"), r"(?:hooks\.slack\.com/\w{1,12}|discord(?:app)?\.com/api/webhooks)/([\w/-]{16,}+)"
    ),
    _Rule(("@",), r"://[^\s/:@]{0,100}:([^\s/]{1,200}|[^\s@\d][^\s@]{1,200})@(?=[\w\[])", _is_value),
    _Rule(("@",), r"://([\w-]{20,200})@", _is_key),
    _Rule(("sig=", "signature=", "?key=", "&key="), r"(?i)[?&](?:sig|(?:x-amz-)?signature|key)=([\w%+/=-]{12,}+)"),
    _Rule(("authorization",), rf"(?i)authorization{_ASSIGNED}[\"']?(?:\w{{3,10}} )?([\w.~+/=-]{{8,}}+)", _is_key),
    _Rule(("bearer ",), r"(?i)\bbearer ([\w.~+/=-]{12,}+)", _is_key),
    _Rule(("cookie:",), r"(?i)\bcookie: ?([\w.-]{1,60}=[^\s\"']++(?: [\w.-]{1,60}=[^\s\"']++)*+)"),
    _Rule(
        (" -u", "--user"),
        r"(?:curl|wget|http)\b[^\n]{0,300}? (?:-u ?|--user[ =])[\"']?[^\s:]{1,100}:([^\s\"']++)",
        _is_value,
    ),
    _Rule(("mysql", "mariadb"), rf"(?:mysql|mariadb)\w{{0,8}} [^\n]{{0,200}}?(?<= )-p{_VALUE}", _is_value),
    _Rule(
        ("sshpass", " login ", "mongo"),
        rf"(?:sshpass|(?:docker|podman|az|helm registry) login|mongo\w{{0,8}})(?: [^\n]{{0,200}}?)? -p ?{_VALUE}",
        _is_value,
    ),
    _Rule(("redis-cli",), rf"redis-cli(?: [^\n]{{0,200}}?)? -a {_VALUE}", _is_value),
    _Rule(("--pass",), rf"--pass(?:word|phrase)?[ =](?!-){_VALUE}", _is_value),
    _Rule(("-token ", "-secret ", "-key "), rf"--[\w-]{{0,30}}(?:token|secret|key) (?!-){_VALUE}", _is_key),
    _Rule(("identified by", "password '"), rf"(?i)(?:identified by|password) (?:{_QUOTED})", _is_value),
    _Rule(("</",), r"(?i)<\w{0,30}(?:password|secret|token|apikey)>([^<\n]{1,500})</", _is_value),
    _Rule(_PASSWORD_HINTS, rf"(?i)(?:{_PASSWORD}){_ASSIGNED}{_VALUE}", _is_value),
    _Rule(
        ("SECRET", "TOKEN", "_KEY", "secret"),
        rf"(?:SECRET|TOKEN|(?:API|ACCESS|SECRET|PRIVATE)_?KEY|secret)={_VALUE}",
        _is_value,
    ),
    _Rule(_KEY_HINTS, rf"(?i)(?:{_KEY}){_ASSIGNED}{_VALUE}", _is_key),
    _Rule(_SPOKEN_HINTS, rf"(?i){_SPOKEN_PASSWORD}(?:{_QUOTED})", _is_value),
    _Rule(
        _SPOKEN_HINTS,
        rf"(?i){_SPOKEN_PASSWORD}([^\s\"'`]{{3,200}}?)(?=[.,;)]?(?:\s|$))",
        lambda value: _is_value(value) and (_is_mixed(value) or value.isdigit()),
    ),
    _Rule(
        _SPOKEN_HINTS,
        rf"(?im){_SPOKEN_PASSWORD}([^\s\"'`]{{3,200}}?)(?=[.,;)](?:\s|$)|$| (?:and|but|so|if|btw)\b)",
        _is_spoken_password,
    ),
    _Rule(
        ("passw", "парол"),
        r"(?i)(?:password|пароль|паролем) ([^\s\"'`]{6,200}?)(?=[.,;)]?(?:\s|$))",
        lambda value: _is_value(value) and _is_mixed(value),
    ),
    _Rule(
        ("secret", "token", "key", "токен", "ключ"),
        rf"(?i)(?:secret|token|key|токен|ключ)(?: (?:for|to|of|от|для)(?: \S{{1,40}}){{1,5}}?)?(?: (?:is|was|это|[—–-])(?: now)?:?)? {_VALUE}",
        lambda value: len(value) >= 12 and _is_key(value) and bool(re.search(r"\d[^\W\d]|[^\W\d]\d\d", value)),
    ),
    _Rule(
        ("パスワード", "密码", "密碼", "비밀번호", "トークン", "密钥", "キー"),
        r"(?:パスワード|密[码碼钥]|비밀번호|トークン|(?:API|シークレット) ?キー)[はを是为為는:：]{1,2} ?[「\"']?([!#-&(-~]{6,200})",
        _is_value,
    ),
)


def redact(text: str) -> str:
    lowered = text.lower()
    for rule in _RULES:
        if any(hint in (lowered if hint == hint.lower() else text) for hint in rule.hints):
            text = _apply(rule, text)
    return text


def _apply(rule: _Rule, text: str) -> str:
    def mask(found: re.Match[str]) -> str:
        start, end = found.span(found.lastindex or 0)
        if not rule.is_secret(text[start:end]):
            return found[0]
        return text[found.start() : start] + MASK + text[end : found.end()]

    return re.sub(rule.pattern, mask, text)
