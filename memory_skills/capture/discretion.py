"""Keeping the agent from putting on record what the user kept off it."""

import re
from collections.abc import Iterable, Sequence

from memory_skills.capture.messages import AGENT, USER, without_private
from memory_skills.text.plain import digest, visible
from memory_skills.text.secret_values import is_mixed
from memory_skills.text.secrets import MASK, redact

_TOKEN = r"""[^\s"'`=:,;()<>*“”@/]{4,200}(?<![.!?])"""
_MAX_CHARS = 110_000
_MAX_MARKS = 50


class Discretion:
    """Follows one session. `is_private` and `marks` outlive a hook as JSON."""

    def __init__(self, is_private: bool = False, marks: Iterable[str] = (), *, is_paused: bool = False) -> None:
        self.is_private = is_private
        self.marks = list(marks)
        self._is_paused = is_paused

    def hear(self, prompt: str) -> None:
        if not prompt:
            return
        prompt = visible(prompt[:_MAX_CHARS])
        public = without_private(prompt) if "<" in prompt else prompt
        self.is_private = self._is_paused or public != prompt
        if (masked := redact(public)) != prompt:
            withheld = _tokens(prompt) - _tokens(masked)
            # A private passage is mostly ordinary words, which a later reply may well need.
            secrets = (withheld & _tokens(public)) | {token for token in withheld if is_mixed(token)}
            self.marks = [*self.marks, *map(_mark, sorted(secrets))][-_MAX_MARKS:]

    def exchange(self, answers: Sequence[tuple[str, str]]) -> list[tuple[str, str]]:
        """The roles and texts of the agent's questions within a turn, each followed by the user's answer."""
        if self.is_private:
            return []  # an answer is mostly one of the agent's options, which may paraphrase the private text
        said = [
            each for asked, answer in answers for each in ((AGENT, self.filter(asked)), (USER, self.filter(answer)))
        ]
        self.hear("\n".join(answer for _, answer in answers))
        return said

    def filter(self, said: str) -> str:
        """A reply to private text may paraphrase it, so all of it goes. A repeated secret is masked unlabelled."""
        if self.is_private:
            return ""
        if not self.marks:
            return said
        # Whole secrets go first: with a piece of it masked, a token would no longer be known by its form.
        said = redact(visible(said[:_MAX_CHARS]))
        return re.sub(_TOKEN, lambda token: MASK if _mark(token[0]) in self.marks else token[0], said)


def _tokens(text: str) -> set[str]:
    return set(re.findall(_TOKEN, text))


def _mark(token: str) -> str:
    """Enough to know a secret again, and far too little to work it out."""
    return f"{len(token)}:{digest(token)[:4]}"
