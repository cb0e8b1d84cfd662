"""Train the offline engine's classifiers and write their weights: `python -m training.train`.

Prints each one's cross-validated accuracy.
"""

import random
from collections import Counter, defaultdict

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import classification_report
from sklearn.model_selection import GroupKFold, cross_val_predict

from memory_skills.learn.kinds import answer_features, sentence_features
from memory_skills.learn.relations import announces_change, relation_features, statement
from memory_skills.store.layout import CATEGORIES
from memory_skills.text.keywords import rarity
from memory_skills.text.linear import Features, linear_model
from memory_skills.text.table import DATA
from training.corpus import FOLDER, rows

Example = tuple[Features, str]


def fit(name: str, examples: list[Example], strength: float, min_count: int = 2, report: bool = True) -> None:
    counts = Counter(feature for features, _ in examples for feature in features)
    vectorizer = DictVectorizer()
    matrix = vectorizer.fit_transform(
        [{feature: value for feature, value in features.items() if counts[feature] >= min_count} for features, _ in examples]
    )
    labels = [label for _, label in examples]
    model = LogisticRegression(C=strength, max_iter=400, tol=1e-4)
    if report:
        # Neighbouring lines share a speaker or a subject, so they stay in one fold.
        groups = [place // 50 for place in range(len(labels))]
        guesses = cross_val_predict(model, matrix, labels, groups=groups, cv=GroupKFold(4))
        print(name, classification_report(labels, guesses, digits=3), sep="\n")
    model.fit(matrix, labels)
    weights = dict(zip(vectorizer.get_feature_names_out(), model.coef_.T.tolist(), strict=True))
    write_weights(name, list(model.classes_), weights | {"bias": model.intercept_.tolist()})


def write_weights(name: str, labels: list[str], weights: dict[str, list[float]]) -> None:
    lines = [f"feature\t{' '.join(labels)}"]
    for feature, row in sorted(weights.items()):
        # With two labels there is one weight, which is the second label's.
        row = [0, *row] if len(labels) == 2 else row
        if max(row) - min(row) > 0.08:
            lines.append(f"{feature}\t{' '.join(str(round(100 * weight)) for weight in row)}")
    (DATA / f"{name}.tsv").write_bytes("\n".join([*lines, ""]).encode())
    linear_model.cache_clear()


def facts_by_person() -> list[list[list[str]]]:
    files = sorted((FOLDER / "prompts").glob("*.tsv"))
    return [[row for row in rows(f"prompts/{file.name}") if row[0] == "fact"] for file in files]


def change_examples(pairs: list[list[str]]) -> list[Example]:
    plain = [old for _, old, _ in pairs] + [row[3] for facts in facts_by_person() for row in facts]
    changes = [new for label, _, new in pairs if label == "replaces"]
    return [(sentence_features(text), "plain") for text in dict.fromkeys(plain)] + [(sentence_features(text), "change") for text in changes]


def bystanders(pairs: list[list[str]]) -> list[list[str]]:
    """In use, most facts that share a word with a note have nothing to do with it. The pairs alone would hide that."""
    found = []
    for facts in facts_by_person():
        texts = [row[3] for row in facts]
        found += [["adds", old, new] for place, new in enumerate(texts) for old in texts[:place] if shared_mass(old, new) > 0.5]
    by_term = defaultdict(list)
    for _, old, _ in pairs:
        for term in statement(old).terms:
            by_term[term].append(old)
    chance = random.Random(0)
    for _, own, new in pairs:
        others = sorted({old for term in statement(new).terms for old in by_term[term]})
        # One that is much like the pair's own old fact may really be replaced too.
        unlike = [old for old in chance.sample(others, min(len(others), 6)) if shared_mass(old, own) < 0.9 and shared_mass(old, new) < 1.5]
        found += [["adds", old, new] for old in unlike[:1]]
    return found


def shared_mass(one: str, other: str) -> float:
    return sum(map(rarity, set(statement(one).terms) & set(statement(other).terms)))


def main() -> None:
    pairs = rows("pairs*.tsv")
    sentences = rows("sentences/*.tsv")
    fit("sentences", [(sentence_features(text), label) for label, text in sentences], strength=3, min_count=3)
    fit("answers", [(answer_features(question, answer), label) for label, question, answer in rows("answers.tsv")], strength=3)
    # Strongly regularized: the relations model is trained on its output for these same sentences.
    fit("changes", change_examples(pairs), strength=0.5, min_count=6)
    examples = [(relation_features(old, new), label) for label, old, new in pairs + bystanders(pairs) if shared_mass(old, new)]
    fit("relations", examples, strength=1, min_count=8)


if __name__ == "__main__":
    main()
