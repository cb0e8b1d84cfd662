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
    "[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u034f\u061c\u115f\u1160\u180e\u200b\u200e\u200f\u202a-\u202e\u2060-\u206f"
    "\u3164\ufeff\uffa0\ufff9-\ufffb\ud800-\udfff\U000e0000-\U000e0fff]"
)
# Joiners shape emoji, Persian and Indic scripts; next to ASCII they only hide something.
_STRAY_JOINER = "(?<![^\x00-\x7f])[\u200c\u200d\ufe00-\ufe0e]+|[\u200c\u200d]+(?![^\x00-\x7f])"


def visible(text: str) -> str:
    """Without the characters that a person cannot see, but a terminal or a model obeys."""
    if text.replace("\n", "").isprintable() and (text.isascii() or not _has_hidden_marks(text)):
        return text
    return re.sub(_STRAY_JOINER, "", re.sub(_INVISIBLE, "", re.sub(_ESCAPE_SEQUENCE, "", text)))


def _has_hidden_marks(text: str) -> bool:
    """Python counts these as printable."""
    return any(char in "\u034f\u115f\u1160\u3164\uffa0" or char >= "\U000e0000" for char in set(text))


def one_line(text: str) -> str:
    return " ".join(visible(text).split())


def shorten(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    head = text[: max(limit - 1, 0)]
    return (head.rpartition(" ")[0] if " " in head[limit // 2 :] else head) + "…"


def digest(*parts: str) -> str:
    return blake2s("\0".join(parts).encode("utf-8", "replace"), digest_size=8).hexdigest()
