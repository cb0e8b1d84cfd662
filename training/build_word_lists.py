"""Write the shipped word lists: `python -m training.build_word_lists`.

Embedding models suggest here, once, which words belong together. What ships is plain lists of words.
"""

import math
from collections import Counter, defaultdict
from itertools import permutations, product
from typing import Any

import numpy
from sentence_transformers import SentenceTransformer

from memory_skills.text.words import is_unspaced, terms, words
from training.corpus import LANGUAGES, rows, texts, write_table

ENGLISH_MODEL = "sentence-transformers/all-mpnet-base-v2"
MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

NEIGHBOURS = 12
MIN_SIMILARITY = 0.42
SUBJECTS_PER_WORD = 8
SYNONYM, TOPIC_MEMBER = 0.85, 0.5

Weights = defaultdict[str, dict[str, float]]
Vectors = dict[str, Any]


def script_of(text: str) -> str:
    if any(map(is_unspaced, text)):
        return "unspaced"
    return "cyrillic" if any("\u0400" <= char <= "\u04ff" for char in text) else "latin"


def rarities() -> dict[str, str]:
    """Inverse document frequency, scaled to end at 1. A term counts as common if it is common in any one language."""
    shares: dict[str, float] = {}
    for language in LANGUAGES:
        sentences = texts(language)
        counts = Counter(term for sentence in sentences for term in set(terms(sentence)))
        for term, count in counts.items():
            # Other languages borrow English words for their technical terms, which says nothing about English.
            if count > 1 and (language == "en" or term not in shares or script_of(term) != "latin"):
                shares[term] = max(shares.get(term, 0), (count - 1) / len(sentences))
    values = {term: math.log(share) / math.log(1 / 10_000) for term, share in shares.items()}
    return {term: f"{value:.2f}" for term, value in values.items() if value < 0.995}


def groups(name: str) -> list[tuple[list[str], list[str]]]:
    """Lines of `head words: member words`."""
    return [
        (heads.split(), members.split())
        for heads, _, members in (row[0].partition(":") for row in rows(f"words/{name}"))
    ]


def single_terms(entries: list[str]) -> list[str]:
    """A word that splits into many terms would tie its fragments to the wrong things."""
    return [parts[0] for parts in map(terms, entries) if len(parts) == 1]


def embedded(model: SentenceTransformer, spellings: list[str]) -> Vectors:
    """A vector for each term, from its first spelling, with what all words have in common taken out."""
    first: dict[str, str] = {}
    for word in spellings:
        if word.isalpha() and len(word) > (0 if is_unspaced(word) else 2) and len(parts := terms(word)) == 1:
            first.setdefault(parts[0], word)
    vectors = model.encode(list(first.values()), batch_size=256, normalize_embeddings=True)
    return dict(zip(first, unit(vectors - vectors.mean(0)), strict=True))


def unit(vectors: Any) -> Any:
    return vectors / numpy.linalg.norm(vectors, axis=-1, keepdims=True)


def spoken_words(*languages: str) -> list[tuple[str, int]]:
    return Counter(
        word.lower() for language in languages for text in texts(language) for word in words(text)
    ).most_common()


def english_vectors() -> Vectors:
    model = SentenceTransformer(ENGLISH_MODEL)
    listed = [
        word for name in ("topics.txt", "subjects.txt") for heads, members in groups(name) for word in heads + members
    ]
    known = sorted(model.tokenizer.get_vocab(), key=model.tokenizer.get_vocab().__getitem__)
    spellings = [word for word, count in spoken_words("en") if count > 2] + listed + known
    return embedded(model, [word for word in spellings if word.isascii()])


def multilingual_vectors() -> Vectors:
    listed = [word for _, members in groups("subjects.txt") for word in members]
    spoken = spoken_words(*LANGUAGES[1:])
    return embedded(SentenceTransformer(MULTILINGUAL_MODEL), listed + [word for word, count in spoken if count > 1])


def related_words(english: Vectors) -> Weights:
    closeness: Weights = defaultdict(dict)
    names, matrix = list(english), numpy.array(list(english.values()))
    for name, vector in english.items():
        similarities = matrix @ vector
        for place in numpy.argpartition(-similarities, NEIGHBOURS + 1)[: NEIGHBOURS + 1]:
            if similarities[place] >= MIN_SIMILARITY:
                closeness[name][names[place]] = min((similarities[place] - 0.2) / 0.7, 0.7)
    for heads, members in groups("topics.txt"):
        for head, member in product(single_terms(heads), single_terms(members)):
            closeness[head][member] = max(TOPIC_MEMBER, closeness[head].get(member, 0))
            closeness[member].setdefault(head, 0.7 * TOPIC_MEMBER)
    for (line,) in rows("words/synonyms.txt"):
        for one, other in permutations(set(single_terms(line.split())), 2):
            closeness[one][other] = SYNONYM
    for name, others in closeness.items():
        others.pop(name, None)
    return closeness


def subjects_of_words(vectors: Vectors) -> Weights:
    """Each word's nearest subjects, with a bonus for those that list it."""
    listed = {heads[0]: set(single_terms(members)) & vectors.keys() for heads, members in groups("subjects.txt")}
    centres = unit(
        numpy.array([numpy.mean([vectors[term] for term in sorted(members)], 0) for members in listed.values()])
    )
    names = list(listed)
    table: Weights = defaultdict(dict)
    for term, vector in vectors.items():
        weights = (centres @ vector - 0.2).clip(0) + [0.15 * (term in members) for members in listed.values()]
        table[term] = {
            names[place]: weights[place]
            for place in numpy.argsort(-weights)[:SUBJECTS_PER_WORD]
            if weights[place] > 0.04
        }
    return table


def topics_of_words() -> dict[str, str]:
    table = defaultdict(list)
    for heads, members in groups("topics.txt"):
        for term in single_terms(members):
            table[term].append(heads[0])
    return {term: " ".join(dict.fromkeys(heads)) for term, heads in table.items()}


def write_weights(name: str, table: Weights) -> None:
    entries = {
        term: [f"{other}:{round(100 * value)}" for other, value in sorted(row.items())] for term, row in table.items()
    }
    write_table(name, {term: " ".join(row) for term, row in entries.items() if row})


def main() -> None:
    write_table("rarity.tsv", rarities())
    write_table("topics.tsv", topics_of_words())
    english = english_vectors()
    write_weights("related.tsv", related_words(english))
    write_weights("subjects.tsv", subjects_of_words(multilingual_vectors()) | subjects_of_words(english))


if __name__ == "__main__":
    main()
