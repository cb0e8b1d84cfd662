"""Write rarity.tsv, topics.tsv and related.tsv: `python -m training.build_word_lists`.

An embedding model suggests related words here, once. What ships is a plain word list.
"""

import math
import os
from collections import Counter, defaultdict
from itertools import permutations, product
from pathlib import Path

import numpy
from sentence_transformers import SentenceTransformer

from memory_skills.text.table import write_table
from memory_skills.text.words import is_unspaced, terms, words
from training.corpus import FOLDER, rows

MODEL = "sentence-transformers/all-mpnet-base-v2"
NEIGHBOURS = 40
MIN_SIMILARITY = 0.42
SYNONYM = 0.85
TOPIC_MEMBER = 0.5

Closeness = defaultdict[str, dict[str, float]]


def script_of(text: str) -> str:
    if any(map(is_unspaced, text)):
        return "unspaced"
    return "cyrillic" if any("\u0400" <= char <= "\u04ff" for char in text) else "latin"


def rarities(sentences: list[str]) -> dict[str, str]:
    """Inverse document frequency, scaled to end at 1, against the sentences in the term's own script."""
    totals = Counter(map(script_of, sentences))
    counts = Counter(term for sentence in sentences for term in set(terms(sentence)))
    shares = {term: count / totals[script_of(term)] for term, count in counts.items() if count > 1}
    values = {term: math.log(share) / math.log(1 / 10_000) for term, share in shares.items()}
    return {term: f"{value:.2f}" for term, value in values.items() if value < 0.995}


def topics() -> list[tuple[list[str], list[str]]]:
    lines = (FOLDER / "words" / "topics.txt").read_text("utf-8").splitlines()
    return [(heads.split(), members.split()) for heads, _, members in (line.partition(":") for line in lines)]


def single_terms(entries: list[str]) -> list[str]:
    """A word that splits into many terms would tie its fragments to the wrong things."""
    return [term for parts in map(terms, entries) if len(parts) == 1 for term in parts]


def topic_table() -> dict[str, str]:
    table = defaultdict(list)
    for heads, members in topics():
        for term in single_terms(members):
            table[term].append(heads[0])
    return {term: " ".join(dict.fromkeys(heads)) for term, heads in table.items()}


def listed_closeness() -> Closeness:
    closeness: Closeness = defaultdict(dict)
    for heads, members in topics():
        for head, member in product(single_terms(heads), single_terms(members)):
            closeness[head][member] = TOPIC_MEMBER
            closeness[member][head] = 0.7 * TOPIC_MEMBER
    for (line,) in rows("words/synonyms.txt"):
        for one, other in permutations(set(single_terms(line.split())), 2):
            closeness[one][other] = SYNONYM
    return closeness


def vocabulary(model: SentenceTransformer, english: list[str]) -> dict[str, str]:
    """Each term with its most usual spelling."""
    known = sorted(model.tokenizer.get_vocab().items(), key=lambda item: item[1])
    listed = [word for heads, members in topics() for word in heads + members]
    counts = Counter(word.lower() for sentence in english for word in words(sentence))
    spellings: dict[str, str] = {}
    for word in [word for word, count in counts.most_common() if count > 2] + listed + [word for word, _ in known]:
        if word.isascii() and word.isalpha() and len(word) > 2 and len(parts := terms(word)) == 1:
            spellings.setdefault(parts[0], word)
    return spellings


def add_neighbours(closeness: Closeness, english: list[str]) -> None:
    model = SentenceTransformer(MODEL)
    spellings = vocabulary(model, english)
    names = list(spellings)
    vectors = model.encode(list(spellings.values()), batch_size=256, normalize_embeddings=True)
    numpy.savez("/tmp/lab/vec.npz", names=names, spell=list(spellings.values()), vectors=vectors)


def main() -> None:
    write_table("rarity.tsv", rarities([row[1] for row in rows("sentences/*.tsv")]))
    write_table("topics.tsv", topic_table())
    closeness = listed_closeness()
    write_table(
        "related.tsv",
        {term: " ".join(f"{other}:{round(100 * value)}" for other, value in others.items() if other != term) for term, others in closeness.items()},
    )
    add_neighbours(closeness, [row[1] for row in rows("sentences/en-*.tsv")])


if __name__ == "__main__":
    main()
