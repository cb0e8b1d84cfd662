"""Examples for the classifier that judges a sentence within its message."""

import random
import re
from collections import Counter
from collections.abc import Iterator

from bench.field_table import Conversation, bears_out
from memory_skills.learn.offline.judging import Judge
from memory_skills.learn.offline.summarize import wordings
from memory_skills.store.filenames import CATEGORIES
from memory_skills.store.journal import USER
from memory_skills.text.cleaning import clean
from memory_skills.text.plain import digest
from memory_skills.text.words import terms
from training.corpus import FOLDER, rows
from training.examples import Example

_LEAST_CONVERSATIONS = 3  # a feature of fewer could give someone's words away
_MARKED = r"(?s)⟦\w:(.*?)⟧"
_PLAIN_WEIGHT = 0.15
_MARKED_WEIGHT = 0.4


def written() -> list[Example]:
    lines = (line for path in sorted(FOLDER.glob("messages/*.txt")) for line in path.read_text("utf-8").splitlines())
    examples = (example for line in lines for example in _examples(line.replace("\\n", "\n")))
    marked = [example._replace(weight=_MARKED_WEIGHT) for example in examples]
    return marked + [each._replace(weight=_PLAIN_WEIGHT) for text in _plain_messages() for each in _examples(text)]


def from_field(conversations: list[Conversation]) -> list[Example]:
    examples = [list(_graded(conversation)) for conversation in conversations]
    seen = Counter(name for some in examples for name in {name for example in some for name in example.features})
    return [
        example._replace(features={k: v for k, v in example.features.items() if seen[k] >= _LEAST_CONVERSATIONS})
        for some in examples
        for example in some
    ]


def _plain_messages() -> Iterator[str]:
    """Tidy facts and corrections, which real talk has too few of to learn from, and passing talk in the same style."""
    chance = random.Random(0)
    others = [text for label, text in rows("sentences/*.tsv") if label not in CATEGORIES]
    beside = {is_ascii: [text for text in others if text.isascii() == is_ascii] for is_ascii in (True, False)}
    for *_, text in rows("histories-*.tsv") + rows("pairs*.tsv"):
        fact, other = f"⟦k:{text}⟧", chance.choice(beside[text.isascii()])
        yield chance.choice([fact, fact, f"{fact} {other}", f"{other} {fact}"])
    yield from others[::3]


def _examples(message: str) -> Iterator[Example]:
    lasting, judge = set(terms(" ".join(re.findall(_MARKED, message)))), Judge(re.sub(_MARKED, r"\1", message))
    for place, text in wordings(judge).items():
        if not judge.rules_out(text, place):
            share = len(set(terms(text)) & lasting) / len(set(terms(text)))
            yield Example(judge.features(text, place), "keep" if share >= 0.7 else "drop")


def _graded(conversation: Conversation) -> Iterator[Example]:
    """field.tsv grades the conversations' lasting sentences by a digest: 2 stands alone, 1 leans on its context."""
    grades, seen = {key: int(grade) for key, grade in rows("field.tsv")}, set()
    for row in (row for row in conversation.messages if row["role"] == USER):
        judge = Judge(clean(row["content"]))
        labels = [label for label in conversation.labels if row["turn"] in label["turns"]]
        for place, text in wordings(judge).items():
            if text not in seen and not judge.rules_out(text, place):
                seen.add(text)
                grade = grades.get(digest(judge.sentences[place]), 0)
                # Two judges that often disagree, so each has half a say. What must be kept counts double.
                fitting = [label for label in labels if bears_out(text, label)]
                share, features = (grade / 2 + bool(fitting)) / 2, judge.features(text, place)
                if share > 0:
                    yield Example(features, "keep", share * (1 + any(label["worth"] == "must" for label in fitting)))
                if share < 1:
                    yield Example(features, "drop", 1 - share)
