"""Examples for the classifier that judges a sentence within its message."""

import random
import re
from collections import Counter
from collections.abc import Iterator

from bench.field_table import Conversation, bears_out
from memory_skills.capture.messages import AGENT, USER, Message
from memory_skills.learn.interface import Turn
from memory_skills.learn.notes import Note
from memory_skills.learn.offline.extract import candidates
from memory_skills.learn.offline.judging import is_ruled_out, worth_features
from memory_skills.store.layout import CATEGORIES
from memory_skills.text.words import terms
from training.corpus import FOLDER, rows
from training.examples import Example

_LEAST_CONVERSATIONS = 3  # a feature of fewer could give someone's words away
_MARKED = r"⟦\w:(.*?)⟧"
_PLAIN_WEIGHT = 0.15


def written() -> list[Example]:
    return [*_marked_messages(), *_plain_statements()]


def from_field(conversations: list[Conversation]) -> list[Example]:
    examples = [list(_labelled_turns(conversation)) for conversation in conversations]
    seen = Counter(name for some in examples for name in {name for example in some for name in example.features})
    return [
        example._replace(features={k: v for k, v in example.features.items() if seen[k] >= _LEAST_CONVERSATIONS})
        for some in examples
        for example in some
    ]


def _marked_messages() -> Iterator[Example]:
    lines = (line for path in sorted(FOLDER.glob("messages/*.txt")) for line in path.read_text("utf-8").splitlines())
    for line in (line.replace("\\n", "\n") for line in lines if line.strip()):
        lasting = set(terms(" ".join(re.findall(_MARKED, line, re.S))))
        for note in _candidates(re.sub(_MARKED, r"\1", line, flags=re.S)):
            own = set(terms(note.text))
            yield _example(note, len(own & lasting) >= 0.6 * len(own))


def _plain_statements() -> Iterator[Example]:
    """Tidy facts and corrections, which real talk has too few of to learn from, and what only looks like them."""
    chance = random.Random(0)
    others = [text for label, text in rows("sentences/*.tsv") if label not in CATEGORIES]
    beside = {is_ascii: [text for text in others if text.isascii() == is_ascii] for is_ascii in (True, False)}
    for text in [row[-1] for row in rows("histories-*.tsv")] + [row[-1] for row in rows("pairs*.tsv")]:
        other = chance.choice(beside[text.isascii()])
        message = chance.choice([text, text, f"{text}\n{other}".replace(".\n", ". "), f"{other} {text}"])
        lasting = set(terms(text))
        for note in _candidates(message):
            own = set(terms(note.text))
            yield _example(note, len(own & lasting) >= 0.5 * len(own), _PLAIN_WEIGHT)
    yield from (_example(note, False, 3 * _PLAIN_WEIGHT) for text in others for note in _candidates(text))


def _labelled_turns(conversation: Conversation) -> Iterator[Example]:
    before: dict[str, Message] = {}
    for row in conversation.messages:
        message = Message(row["session"], row["time"], row["role"], row["content"])
        if message.role == USER:
            labels = [label for label in conversation.labels if row["turn"] in label["turns"]]
            for note in candidates(message, Turn(message, None, before.get(USER), before.get(AGENT))):
                if not is_ruled_out(note):
                    yield _example(note, any(bears_out(note.text, label) for label in labels))
        before[message.role] = message


def _candidates(text: str) -> list[Note]:
    message = Message("", "", USER, text)
    return [note for note in candidates(message, Turn(message)) if not is_ruled_out(note)]


def _example(note: Note, is_kept: bool, weight: float = 1) -> Example:
    return Example(worth_features(note), "keep" if is_kept else "drop", weight)
