"""What only the course of a session shows: that an answer is a secret, or that a reply may give one away."""

import re
from collections.abc import Sequence

from memory_skills.store.files import Json
from memory_skills.store.journal import AGENT, USER
from memory_skills.text.cleaning import clean, without_private
from memory_skills.text.plain import digest, visible
from memory_skills.text.secret_requests import UNSURE, bare, requested, secrets_in
from memory_skills.text.secret_values import is_mixed
from memory_skills.text.secrets import MASK, redact

_WORD = r"[^\s\u3000-\ud7a3\uff00-\uffef]{3,}"
_TOKEN = r"""[^\s"'`=:,;()<>\[\]|*“”@/\u3000-\ud7a3\uff00-\uffef]{4,200}(?<![.!?])"""
_MAX_CHARS = 110_000
_MAX_MARKS = 200
_PATIENCE = 3  # replies after a request, in which the user may still be looking the secret up


class Discretion:
    """Follows one session. `state` outlives a call as JSON, and holds no text."""

    def __init__(self, saved: Json | None = None, *, is_paused: bool = False) -> None:
        saved = saved or {}
        self._is_private: bool = saved.get("is_private", False)  # this turn
        self._is_confided: bool = saved.get("is_confided", False)  # the agent has read private prose
        self._marks: list[str] = saved.get("marks", [])
        self._wanted: str = saved.get("wanted", "")
        self._patience: int = saved.get("patience", 0)
        self._is_paused = is_paused

    @property
    def state(self) -> Json:
        names = ("is_private", "is_confided", "marks", "wanted", "patience")
        return {name: value for name in names if (value := getattr(self, f"_{name}"))}

    def prompt(self, said: str) -> str:
        """The user's words, without a secret that was asked for or given before."""
        if not said:
            return said
        head = visible(said[:_MAX_CHARS])
        public = without_private(head) if "<" in head else head
        self._is_private = self._is_paused or public != head
        # One word, such as a key, can be repeated but not paraphrased.
        self._is_confided |= public != head and _is_prose(head, public)
        if (masked := redact(public)) != head:
            withheld = _tokens(head) - _tokens(masked)
            self._note((withheld & _tokens(public)) | {token for token in withheld if is_mixed(token)})
        if not self._wanted and not self._marks:
            return said
        answer = self._answer(typed := clean(said))
        return said if answer == typed else answer

    def reply(self, said: str) -> str:
        """The agent's words to the user, which may ask for a secret."""
        if said.strip():
            wanted = requested(said)
            self._patience = _PATIENCE if wanted not in ("", UNSURE) else max(self._patience - 1, 0)
            self._wanted = wanted or (UNSURE if self._patience else "")
        return self.filter(said)

    def exchange(self, answers: Sequence[tuple[str, str]]) -> list[tuple[str, str]]:
        """The roles and texts of the agent's questions within a turn, each followed by the user's answer."""
        said, was_private = [], self._is_private
        for asked, answer in answers:
            question = self.reply(asked)
            # One of the agent's options is no secret, but may paraphrase private text.
            chosen, newline, remark = answer.partition("\n")
            is_option = re.search(rf"(?m)^\d+\. {re.escape(chosen[:200])}(?::|$)", asked)
            answer = self.filter(chosen) + newline + self.prompt(remark) if is_option else self.prompt(answer)
            self._is_private |= was_private
            said += [(AGENT, question), (USER, answer)]
        return [] if was_private else said

    def filter(self, said: str) -> str:
        """Whatever the agent writes. No test of words finds a paraphrase, so after private text all of it goes."""
        if self._is_private or self._is_confided:
            return ""
        # Whole secrets go first: with a piece of it masked, a token would no longer be known by its form.
        return self._without_known(redact(visible(said[:_MAX_CHARS]))) if self._marks else said

    def _answer(self, said: str) -> str:
        for secret in sorted(secrets_in(said, self._wanted), key=len, reverse=True) if self._wanted else ():
            self._note({secret.rstrip("!?"), *secret.split(), re.sub("[ -]", "", secret)})
            said = re.sub(rf"(?<![A-Za-z\d]){re.escape(secret)}(?![A-Za-z\d])", MASK, said)
        # A password such as "postgres" is also a word, which the user's later sentences may need.
        return self._without_known(said, spares_words=len(said.split()) > 3) if self._marks else said

    def _note(self, secrets: set[str]) -> None:
        self._marks = list(dict.fromkeys([*self._marks, *map(_mark, sorted(secrets))]))[-_MAX_MARKS:]

    def _without_known(self, said: str, *, spares_words: bool = False) -> str:
        lengths = {int(mark.partition(":")[0]) for mark in self._marks}

        def mask(found: re.Match[str]) -> str:
            word = bare(found[0])
            # Markup may open before one group of a code, and close after another.
            for value in (word, word.rstrip("!?"), word.strip("*_~()[]{}<>|!?.,;:`\"'")):
                if len(value) in lengths and _mark(value) in self._marks and not (spares_words and value.isalpha()):
                    return found[0].replace(value, MASK)
            return found[0]

        return re.sub(_TOKEN, mask, re.sub(_WORD, mask, said))


def _is_prose(whole: str, public: str) -> bool:
    """Whether the private part is more than values such as keys."""
    words = set(re.sub(r"(?i)< ?/? ?private[^<>]{0,300}>", " ", whole).split()) - set(public.split())
    return any(not (word.isascii() and is_mixed(bare(word))) for word in words if bare(word) and word not in public)


def _tokens(text: str) -> set[str]:
    return set(re.findall(_TOKEN, text))


def _mark(token: str) -> str:
    """Enough to know a secret again, and too little to work it out. There are few PINs, so theirs is shorter."""
    return f"{len(token)}:{digest(token)[: 2 if token.isdigit() and len(token) < 6 else 4]}"
