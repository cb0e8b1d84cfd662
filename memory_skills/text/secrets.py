"""Masking credentials.

Every pattern runs in linear time: repeats are bounded, or possessive and entered once per word. A pattern is compiled
only when one of its hints is in the text, because compiling them all would double a hook's time.
"""

import re
from collections.abc import Callable
from functools import lru_cache

from memory_skills.lean import NamedTuple
from memory_skills.text.plain import visible
from memory_skills.text.secret_values import (
    is_key,
    is_last_word_a_password,
    is_mixed,
    is_plainly_a_password,
    is_random,
    is_value,
    mixture,
)

MASK = "[redacted]"
_NAME_CHARS = 40


class _Rule(NamedTuple):
    hints: tuple[str, ...]  # one in lower case is looked for in any case
    pattern: str  # the last group that matched is the secret
    is_secret: Callable[[str], bool] = bool
    needs: tuple[str, ...] = ("",)  # one of these has to be in the text too
    gate: str = ""  # a short pattern, for the lower-cased text, that has to match before the long one is compiled


# The start of a word, also after an escaped newline or a percent-encoded character.
_EDGE = r"(?:(?<![A-Za-z0-9_-])|(?<=\\[nt])|(?<=%[0-9A-F]{2}))"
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
    ("SK",): r"SK[0-9a-f]{32}\b",
    ("-us",): r"[0-9a-f]{32}-us\d\d?\b",
}

_QUOTED = r"""\\?"([^"\n]{1,500}?)\\?"|'([^'\n]{1,500})'|`([^`\n]{1,500})`|[“«「]([^“«「”»」\n]{1,500})[”»」]"""
# A word without its closing punctuation. It also ends before the next field of a query or connection string.
_BARE = r"""(?>((?:[^\s"'`&;,]|[&;,](?![\w ]{1,30}=))+(?<![.,;)}\\])))"""
_VALUE = rf"""(?:{_QUOTED}|["']?{_BARE})"""
_AFTER_NAME = r"""\\?["'`*\]]{0,2}[ \t]{0,40}"""
_EQUALS = rf"{_AFTER_NAME}(?::=|=>|=(?!=))[ \t]{{0,8}}"
_COLON = rf"{_AFTER_NAME}:(?![:=])\*{{0,2}}[ \t]{{0,40}}"
_ASSIGNED = f"(?:{_EQUALS}|{_COLON})"
_MAY_ASSIGN = r"""(?:pass|word|wd|phrase|code|pw|secret|token|credentials?|auth|key|base|data)[\\"'`*\] \t]{0,44}[=:]"""
_CLAUSE_END = r"(?=[.,;)]{1,2}(?:\s|$)|[ \t\r]{0,9}$| (?:and|but|so|if|btw|by the way|for now)\b| [(#])"

# Each opens with the letters that it can start with, which passes over other text several times faster.
_PASSWORD = r"(?=[p_.])(?:pass(?:word|wd|phrase|code)|(?<![a-z])(?:pwd|pw)|[_.]pass|(?<![\w-])pass(?=[\"']?=|[\"']:))"
_PASSWORD_HINTS = ("passw", "passphrase", "passcode", "pw", "_pass", ".pass", "pass=", 'pass"', "pass'")
_KEY = (
    r"(?=[stcapeml_])(?:secret|(?<!web)token|credentials?|(?<![a-z])auth"
    r"|(?:api|access|private|secret|account|signing|encryption"
    r"|master|app|license|auth|client|subscription)[_ .-]?key(?:[_-](?:base|data))?"
    r"|(?<!cache|group|order|shard)(?<!primary|foreign|routing)(?<!partition)(?<!idempotency)(?<!public)(?<!sort)_key)"
)
_KEY_HINTS = ("secret", "token", "credential", "key", "auth")
_LOGGED_NAME = (
    r"(?=[stpajb])(?:secret|(?<!web)token|passw(?:or)?d|api[_-]?key|auth_code|jwt|bearer|sessid)"
    r"(?![_-]?(?:id|name|file|path|ur[il]|hash|type|ref|arn|iz|is))(?:[_-]?[a-z\d]{1,10})?"
)
_LOGGED_JOINT = r"""(?:[ \t"'`\\:=>(\[{,|]|->|&quot;|%3[AD]|%22|value\b|Some\(|b(?=["'])){1,12}+"""
_OF_SOMETHING = r"(?: (?:for|to|of|on|für|du|de|para|от|для|к)(?: [^\s:]{1,40}){1,5}?)?"
_SPOKEN_PASSWORD = (
    r"(?im)(?=[pkmcsп])(?:pass(?:word|phrase|code)|\bpwd?\b|\bpin(?: code)?(?= is \d)|passwort|kennwort|mot de passe"
    rf"|contraseña|senha|парол[ья]){_OF_SOMETHING}"
    r"(?:'s| (?:is|was|will be|(?:(?:has |is |was )?(?:been )?(?:changed|set|reset) )|ist|lautet|est|es|é|è|это"
    r"|теперь|[—–-]|to(?= \S{0,40}\d))(?:(?<=\s)to)?|:)(?: (?:now|still|just|currently|actually|always))?:? "
).replace(" ", r"\s{1,8}")  # a line may wrap anywhere
_SPOKEN_HINTS = (
    "passw",
    "passphrase",
    "passcode",
    "pw",
    "pin is",
    "pin code",
    "kennwort",
    "de passe",
    "contraseña",
    "senha",
    "парол",
)
# These tokens have no prefix to serve as a hint, only their length.
_DISCORD = _Rule((), r"(?<![\w-])([MNO][A-Za-z0-9]{23,25}\.[\w-]{6}\.[\w-]{27,}+)")

_RULES = (
    _Rule(
        ("private key",),
        r"(-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?:(?:[\s>\"',]|\\[nr])*+"
        r"(?:[A-Za-z-]{4,12}: [^\n\\]*+|[A-Za-z0-9+/=]{16,}+|[A-Za-z0-9+/=]++(?=\s*+(?:\\n|-----|=|$))))*+"
        r"(?:(?:[\s>\"',]|\\[nr])*+-----END [A-Z0-9 ]{1,50}-----)?)",
    ),
    *(_Rule(hints, f"{_EDGE}({pattern})") for hints, pattern in _VENDORS.items()),
    _Rule(
        ("/webhook", "hooks.slack"), r"(?:hooks\.slack\.com/\w{1,12}|discord(?:app)?\.com/api/webhooks)/([\w/-]{16,}+)"
    ),
    _Rule(("://",), r"://[^\s/:]{0,100}:([^\s/]{1,200}|(?!\d+/)[^\s@]{1,200})@(?=[\w\[$])", is_value, ("@",)),
    _Rule(("://",), r"://([\w-]{20,200})@", is_key, ("@",)),
    _Rule(("sig=", "signature=", "?key=", "&key="), r"(?i)[?&](?:sig|(?:x-amz-)?signature|key)=([\w%+/=-]{12,}+)"),
    _Rule(("authorization",), rf"(?i)authorization{_ASSIGNED}[\"']?(?:\w{{3,10}} )?([\w.~+/=-]{{8,}}+)", is_key),
    _Rule(("bearer ",), r"(?i)\bbearer ([\w.~+/=-]{12,}+)", is_key),
    _Rule(("cookie:",), r"(?i)\bcookie: ?([\w.-]{1,60}=[^\s\"']++(?: [\w.-]{1,60}=[^\s\"']++)*+)"),
    _Rule(
        ("curl ", "wget ", "http "),
        r"(?:curl|wget|http)\b(?s:.){0,300}?\s(?:-u ?|--user[ =])[\"']?[^\s:]{1,100}:([^\s\"'`]++)",
        is_value,
        ("-u", "--user"),
    ),
    _Rule(("mysql", "mariadb"), rf"(?:mysql|mariadb)\w{{0,8}} [^\n]{{0,200}}?(?<= )-p{_VALUE}", is_value, (" -p",)),
    _Rule(
        ("sshpass", " login ", "mongo"),
        r"(?:sshpass|(?:docker|podman|az|oc|helm registry) login|mongo(?:sh|dump|restore)?)(?: [^\n]{0,200}?)?"
        rf" -p ?(?!\d+:\d){_VALUE}",
        is_value,
        (" -p",),
    ),
    _Rule(("redis-cli",), rf"redis-cli(?: [^\n]{{0,200}}?)? -a {_VALUE}", is_value),
    _Rule(
        ("--",),
        rf"--[\w-]{{0,20}}pass(?:word|phrase)? (?!-|(?:flag|option|is|and|or|to|requires)\b){_VALUE}",
        is_value,
        ("pass",),
    ),
    _Rule(("-token ", "-secret ", "-key "), rf"--[\w-]{{0,30}}(?:token|secret|key) (?!-){_VALUE}", is_key),
    _Rule(("identified by '", "password '"), r"(?i)(?:identified by|password) '([^'\n]{1,500})'", is_value),
    _Rule(("</",), r"(?i)<\w{0,30}(?:password|secret|token|apikey)>([^<\n]{1,500})</", is_value),
    # The name is itself a value: Kubernetes' `name:` and `value:`, or XML's `key="…" value="…"`.
    _Rule(
        (*_PASSWORD_HINTS, *_KEY_HINTS),
        rf"(?i)(?:{_PASSWORD}|{_KEY})[\"']?\s{{1,40}}value ?[:=] ?{_VALUE}",
        is_mixed,
        ("value",),
        gate=r"\svalue ?[:=]",
    ),
    _Rule(_PASSWORD_HINTS, rf"(?i){_PASSWORD}(?:{_EQUALS}{_VALUE}|{_COLON}(?:{_QUOTED}))", is_value, gate=_MAY_ASSIGN),
    _Rule(_PASSWORD_HINTS, rf"(?i){_PASSWORD}{_COLON}{_BARE}", is_plainly_a_password, gate=_MAY_ASSIGN),
    _Rule(
        _PASSWORD_HINTS,
        rf"(?im){_PASSWORD}{_COLON}(\S{{1,200}}+)(?<![,.])(?=[ \t\r]{{0,9}}(?:$|#))",
        is_value,
        gate=_MAY_ASSIGN,
    ),
    _Rule(
        ("SECRET", "TOKEN", "KEY", "secret"),
        rf"(?:SECRET|TOKEN|(?:API|ACCESS|SECRET|PRIVATE)_?KEY|secret)={_VALUE}",
        is_value,
        ("=",),
    ),
    _Rule(_KEY_HINTS, rf"(?i){_KEY}{_ASSIGNED}{_VALUE}", is_key, gate=_MAY_ASSIGN),
    # Logs print a name and its value in any syntax, so here the value's look has to make up for the loose form.
    _Rule(
        ("secret", "token", "passw", "apikey", "api_key", "api-key", "auth_code", "jwt", "bearer", "sessid"),
        rf"(?i){_LOGGED_NAME}{_LOGGED_JOINT}((?:[\w.~+/-]|%2[BF]){{12,2000}}+=*+)",
        lambda value: mixture(value) > 4 and is_key(value) and not re.search(r"\.[a-z]{2,4}$", value),
        gate=r"\d[a-z]|[a-z]\d",
    ),
    *(
        _Rule(_SPOKEN_HINTS, _SPOKEN_PASSWORD + value, is_secret, gate=_SPOKEN_PASSWORD)
        for value, is_secret in (
            (f"(?:{_QUOTED})", is_value),
            (rf"(?=\S{{1,200}}+(?!\S)){_BARE}", is_plainly_a_password),
            (rf"(?=\S{{1,200}}+(?!\S)){_BARE}{_CLAUSE_END}", is_last_word_a_password),
        )
    ),
    _Rule(
        ("password ", "passwd ", "пароль ", "паролем "),
        rf"(?i)(?:password|passwd|пароль|паролем) {_VALUE}",
        lambda value: len(value) > 5 and " " not in value and is_mixed(value),
    ),
    _Rule(
        ("log in", "login", "sign in", "cred"),
        r"(?i)\b(?:(?:log|sign) ?in(?: with| as| is|:)|cred(?:ential)?s(?: are|:))"
        rf" [\w.@-]{{1,60}}(?: / |:|/(?=\S{{0,40}}[!#@])){_BARE}",
        lambda value: len(value) > 5 and is_mixed(value),
        gate=r"(?:in(?: with| as| is|:)|s(?: are|:)) \S+ ?[/:]",
    ),
    _Rule(
        ("secret", "token", "key", "токен", "ключ"),
        rf"(?i)(?:secret|token|(?<!public )(?<!primary )(?<!idempotency )key|токен|ключ)"
        rf"(?:{_OF_SOMETHING}(?: (?:is|was|это|[—–-])(?: now)?:?|:))?\s{{1,8}}{_VALUE}",
        lambda value: " " not in value and is_random(value),
        gate=r"(?:secret|token|key|токен|ключ)[\s:](?s:.){0,260}?\S{12}",
    ),
    _Rule(
        ("パスワード", "密码", "密碼", "비밀번호", "トークン", "密钥", "キー"),
        r"(?:パスワード|密[码碼钥]|비밀번호|トークン|(?:API|シークレット) ?キー)[はを是为為는:：]{1,2} ?"
        r"[「\"']?([!#-&(-~]{6,200})",
        is_last_word_a_password,
    ),
)
_COLUMNS = ("password", "passwd", "pwd", "secret", "client secret", "token", "access token", "api key", "apikey")
_COLUMN_HINTS = ("passw", "pw", "secret", "token", "key")
_HINTS = {hint for rule in _RULES for hint in rule.hints}
_CAPITAL_HINTS = {hint for hint in _HINTS if hint != hint.lower()}
_ASCII_HINTS = [hint for hint in _HINTS if hint.isascii()]


@lru_cache(maxsize=1)  # a hook asks twice about the same prompt
def redact(text: str) -> str:
    masked = _masked(text)
    # In a hand edit, an invisible character may split a secret that is whole again when it is loaded.
    if (plain := visible(masked)) != masked and (again := _masked(plain)) != plain:
        return again
    return masked


def _masked(text: str) -> str:
    lowered = text.lower()
    hints = {hint for hint in (_ASCII_HINTS if text.isascii() else _HINTS) if hint in lowered}
    hints.update(filter(text.__contains__, _CAPITAL_HINTS))
    hinted = [rule for rule in _RULES if not hints.isdisjoint(rule.hints)] if hints else []
    hinted = [rule for rule in hinted if any(needed in lowered for needed in rule.needs)]
    closed = {gate for gate in {rule.gate for rule in hinted} if gate and not re.search(gate, lowered)}
    for rule in hinted:
        if rule.gate not in closed:
            text = _apply(rule, text)
    text = _without_secret_columns(text) if "\n" in text and not hints.isdisjoint(_COLUMN_HINTS) else text
    return _apply(_DISCORD, text) if max(map(len, text.split()), default=0) > 58 else text


def _without_secret_columns(text: str) -> str:
    """In a markdown table, CSV or tab-separated rows whose header names one."""
    lines, joint, width, columns = text.split("\n"), "", 0, list[int]()
    for number, line in enumerate(lines):
        if columns and len(cells := line.split(joint)) == width:
            for place in (
                place for place in columns if is_mixed(value := cells[place].strip(' `"\r')) and " " not in value
            ):
                cells[place] = cells[place].replace(cells[place].strip(' `"\r'), MASK)
            lines[number] = joint.join(cells)
        else:
            joint = next((each for each in "|\t,;" if each in line), "\n")
            names = [cell.strip(' *`"\r').lower().replace("_", " ") for cell in line.split(joint)]
            width, columns = len(names), [n for n, name in enumerate(names) if name in _COLUMNS and len(names) > 1]
    return "\n".join(lines)


def _apply(rule: _Rule, text: str) -> str:
    pattern, kept, done, position = re.compile(rule.pattern), [], 0, 0
    while found := pattern.search(text, position):
        start, end = found.span(found.lastindex or 0)
        if rule.is_secret(text[start:end]):
            kept += [text[done:start], MASK]
            done, position = end, found.end()
        else:
            # What is no secret may end in the name of one: `auth:{token: "…"}`.
            position = max(start, end - _NAME_CHARS, found.start() + 1)
    return "".join(kept) + text[done:]
