"""Keeping the agent from putting on record what the user kept off it."""

import re
from collections.abc import Iterable

from memory_skills.text.plain import digest
from memory_skills.text.secrets import MASK, redact

_TOKEN = r"""[^\s"'`=:,;()<>*“”]{4,200}(?<![.!?])"""
_MAX_CHARS = 110_000


class Discretion:
    """Follows one session. Its two fields outlive a hook as JSON."""

    def __init__(self, is_private: bool = False, marks: Iterable[str] = ()) -> None:
        self.is_private = is_private
        self.marks = list(marks)

    def hear(self, prompt: str) -> None:
        if not prompt:
            return
        self.is_private = "<private" in prompt.lower()
        prompt = prompt[:_MAX_CHARS]
        if (masked := redact(prompt)) != prompt:
            secrets = set(re.findall(_TOKEN, prompt)) - set(re.findall(_TOKEN, masked))
            self.marks = [*self.marks, *map(_mark, sorted(secrets))][-50:]

    def filter(self, said: str) -> str:
        """A reply to private text may paraphrase it, so all of it goes. A repeated secret needs no label to be masked."""
        if self.is_private:
            return ""
        if not self.marks:
            return said
        return re.sub(_TOKEN, lambda token: MASK if _mark(token[0]) in self.marks else token[0], said[:_MAX_CHARS])


def _mark(token: str) -> str:
    """Enough to know a secret again, and far too little to work it out."""
    return f"{len(token)}:{digest(token)[:4]}"
