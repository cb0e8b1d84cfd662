"""Train the offline classifiers and write their weights: `python -m training.train [NAME]...`.

Prints each one's cross-validated accuracy.
"""

import sys
from collections import Counter

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import classification_report
from sklearn.model_selection import GroupKFold, cross_val_predict

from memory_skills.text.linear import linear_model
from memory_skills.text.table import DATA
from training import examples
from training.examples import Example

# In order: a later one uses the earlier ones' output. Each has its examples, its C, and how often a feature must occur.
MODELS = {
    "sentences": (examples.sentences, 3.0, 4),
    "answers": (examples.answers, 3.0, 3),
    # Held back hard, because "relations" is trained on its output for these same sentences.
    "changes": (examples.changes, 0.5, 10),
    "relations": (examples.relations, 1.0, 15),
    "relevance": (examples.relevance, 3.0, 1),
}


def fit(name: str, data: list[Example], strength: float, min_count: int) -> None:
    counts = Counter(feature for features, _ in data for feature in features)
    frequent = [{key: value for key, value in features.items() if counts[key] >= min_count} for features, _ in data]
    vectorizer = DictVectorizer()
    matrix, labels = vectorizer.fit_transform(frequent), [label for _, label in data]
    model = LogisticRegression(C=strength, max_iter=300, tol=2e-4)
    # Neighbouring examples share a speaker or a subject, so they stay in one fold.
    groups = [place * 60 // len(labels) for place in range(len(labels))]
    guesses = cross_val_predict(model, matrix, labels, groups=groups, cv=GroupKFold(3))
    print(name, classification_report(labels, guesses, digits=3), sep="\n")
    model.fit(matrix, labels)
    weights = dict(zip(vectorizer.get_feature_names_out(), model.coef_.T.tolist(), strict=True))
    write_weights(name, list(model.classes_), weights | {"bias": model.intercept_.tolist()})


def write_weights(name: str, labels: list[str], weights: dict[str, list[float]]) -> None:
    lines = [f"feature\t{' '.join(labels)}"]
    for feature, row in sorted(weights.items()):
        # With two labels there is one weight, which is the second label's.
        row = [0, *row] if len(labels) == 2 else row
        if max(row) - min(row) > 0.1:
            lines.append(f"{feature}\t{' '.join(str(round(100 * weight)) for weight in row)}")
    (DATA / f"{name}.tsv").write_bytes("\n".join([*lines, ""]).encode())
    linear_model.cache_clear()


if __name__ == "__main__":
    for chosen in sys.argv[1:] or MODELS:
        make, c, least = MODELS[chosen]
        fit(chosen, make(), c, least)
