"""Judging whether the text that stands where a credential might is one."""

import re

_PLACEHOLDER = (
    r"(?i)\W{0,3}redacted.*|\$[{(].*|\$(?-i:[A-Z_]+\d?|[a-z_]+|\d)|[{<(\[][\W_]*[a-z][a-z_ .:|-]*\W*|[{<(\[\d|>+-]{1,3}"
    r"|\([\d-]+\W*|%\w+%|%\(\w+\)s|[*x.…•_-]+|\w{1,4}[-_][*x.…]*|(?:\w+[_-])?your[\w-]*"
    r"|true|false|none|null|nil|undefined|yes|off|str|string|int|bool|required|optional|bearer|basic"
)
_CODE_OR_PATH = (
    r"(?i)(?:os|process|self|this|config|settings|env|var|secrets|args|request|req)\.[a-z_].*|[a-z_.]+[(\[](?!\d\d).*"
    r"|[a-z_.]*(?:password|passwd|token|secret|_key)(?:\).*)?|(?-i:[a-z_][a-z\d_.]*\([a-z_.]*\).*|_[a-z_]+)"
    r"|(?:~|\.{1,2}|[a-z]:)?(?:[/\\](?:(?-i:[A-Z]?[a-z\d_.-]+)|\w+\.\w{1,4})){2,}+[/\\]?"
)
_ORDINARY = (
    r"v?[\d.:/-]+(?:[a-z]{1,5}[.\d]*)?|[A-Z]+(?:_[A-Z0-9]+)+|\d+-[a-z]+|\w+://.*|[a-z]+[_.][a-z_.]+(?:v?\d)?"
    r"|(?i:1password|base64|argon2\w*|pbkdf2|sha-?\d+|md5|aes-?\d+|utf-?8)(?:-[a-z]+)?"
)
_STATES = (
    r"(?i)[\w-]+(?:ed|ing|ly|able|ible|less)|wrong|right|correct|incorrect|invalid|valid|empty|blank|weak|strong|long"
    r"|short|fine|okay|different|same|secret|private|public|unknown|gone|lost|good|there|here|what|mandatory|necessary"
    r"|case-\w+|\w+-only|sensitive|safe|secure|insecure|hidden|stale|broken|default|this|that|reset|sent|kept|shown"
    r"|given|known|taken|forgotten|unset|absent|present|unique|random|plain\w*|temporary|enough|ready|mine|yours|below"
    r"|above|elsewhere|important|simple|complex|obsolete|falsch|richtig|abgelaufen|leer|неверный|другой|тот"
)


def is_value(value: str) -> bool:
    """False for a placeholder, a reference to a variable, code or a path."""
    return len(value) > 2 and not re.fullmatch(_PLACEHOLDER, value) and not re.fullmatch(_CODE_OR_PATH, value)


def is_mixed(value: str) -> bool:
    """Not an ordinary word, number, date or version."""
    has_mixture = re.search(r"[\d!@#$%^&*+=?~_]", value.strip("*?!")) or len(re.findall("[a-z][A-Z]", value)) > 1
    return bool(has_mixture) and is_value(value) and not re.fullmatch(_ORDINARY, value)


def is_key(value: str) -> bool:
    """After a name that often holds something else, such as `token` or `key`."""
    return len(value) >= 8 and (is_mixed(value) or (len(value) >= 16 and value.isalnum() and is_value(value)))


def mixture(value: str) -> int:
    """How often it changes between letters and digits or from small to capital, and how many odd signs it has."""
    return len(re.findall(r"(?=\d[^\W\d_]|[^\W\d_]\d|[a-z][A-Z]|[!#$%&*@^+~])", value))


def is_random(value: str) -> bool:
    """In running prose, where only the look of a value sets it apart."""
    changes = len(re.findall(r"\d[^\W\d]|[^\W\d]\d|[a-z][A-Z]", value))
    return len(value) >= 12 and (changes > 2 or bool(re.search(r"\d{3}", value))) and is_key(value)


def is_plainly_a_password(value: str) -> bool:
    """In the middle of a sentence, which may just as well go on with "stored in Vault"."""
    is_passphrase = value.count("-") > 1 and not re.search(r"-(?:of|to|in|on|by|the|and|a)-|(?:ed|ing)$", value)
    return is_mixed(value) or (len(value) > 3 and value.isdigit()) or (is_passphrase and is_value(value))


def is_last_word_a_password(value: str) -> bool:
    """At the end of a clause: "is swordfish", but not "is wrong"."""
    is_word = len(value) > 3 and is_value(value) and not re.fullmatch(f"{_STATES}|{_ORDINARY}", value.strip("*?!"))
    return is_word or is_plainly_a_password(value)
