"""Small helpers for text that has to stay on one harmless line."""

import re

try:
    # hashlib would load OpenSSL as well, which costs a hook several milliseconds.
    from _blake2 import blake2s
except ImportError:
    from hashlib import blake2s

_ESCAPE_SEQUENCE = r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\))"
# Controls, direction overrides, zero-width and tag characters, stray surrogates.
_INVISIBLE = (
    "[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b\u200e\u200f\u202a-\u202e"
    "\u2060-\u206f\u3164\ufe00-\ufe0d\ufeff\uffa0\ufff0-\ufffb\ud800-\udfff"
    "\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff]"
)
# Joiners and selectors shape emoji, Persian and Indic scripts. Next to ASCII, or in a run, they only hide something.
_STRAY_JOINER = (
    "[\u200c\u200d\ufe0e\ufe0f]{3,}|(?<![^\x00-\x7f])[\u200c\u200d\ufe0e\ufe0f]{1,2}(?!\u20e3)"
    "|[\u200c\u200d]{1,2}(?![^\x00-\x7f])"
)
# Python counts these as printable.
_HIDDEN_MARKS = frozenset("\u034f\u115f\u1160\u17b4\u17b5\u180b\u180c\u180d\u180f\u3164\uffa0").union(
    map(chr, range(0xFE00, 0xFE10))
)


def visible(text: str) -> str:
    """Without the characters that a person cannot see, but a terminal or a model obeys."""
    if text.replace("\n", "").isprintable() and (text.isascii() or not _has_hidden_marks(text)):
        return text
    text = re.sub(_STRAY_JOINER, "", re.sub(_INVISIBLE, "", re.sub(_ESCAPE_SEQUENCE, "", text)))
    # A lone carriage return would let one line print over another.
    return re.sub("\r(?!\n)|[\v\f]", "\n", text)


def _has_hidden_marks(text: str) -> bool:
    return not _HIDDEN_MARKS.isdisjoint(text) or max(text) >= "\U000e0000"


def one_line(text: str) -> str:
    return " ".join(visible(text).split())


def shorten(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    head = text[: max(limit - 1, 0)]
    return (head.rpartition(" ")[0] if " " in head[limit // 2 :] else head) + "…"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def digest(*parts: str) -> str:
    return blake2s("\0".join(parts).encode("utf-8", "replace"), digest_size=8).hexdigest()
