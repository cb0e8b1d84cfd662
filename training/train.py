"""Train the offline classifiers and write their weights: `python -m training.train [NAME]... [--field FOLDER]...`."""

import subprocess
import sys
from collections import Counter
from pathlib import Path

import click
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from bench.field_table import Conversation, conversations_in
from memory_skills.text.tables import BIAS, LABELS
from training import examples, worth
from training.corpus import write_table
from training.examples import Example

# In order: a later one uses the earlier ones' output. Each has its examples, its C, and how often a feature must occur.
MODELS = {
    "sentences": (examples.sentences, 1.0, 5),
    "attributes": (examples.attributes, 20.0, 1),
    "answers": (examples.answers, 3.0, 3),
    # Held back hard, because "relations" is trained on its output for these same sentences.
    "changes": (examples.changes, 0.5, 10),
    "relations": (examples.relations, 0.5, 15),
    "prompts": (examples.prompts, 3.0, 2),
    "relevance": (examples.relevance, 3.0, 1),
}
_STRONGEST = 10
_FAINTEST = {"worth": 0.015}
_ROUNDS = {"attributes": 40, "worth": 500}


def fit(name: str, data: list[Example], strength: float, min_count: int) -> None:
    counts = Counter(feature for example in data for feature in example.features)
    vectorizer = DictVectorizer()
    matrix = vectorizer.fit_transform(
        [{key: value for key, value in example.features.items() if counts[key] >= min_count} for example in data]
    )
    model = LogisticRegression(C=strength, max_iter=_ROUNDS.get(name, 200), tol=2e-4)
    model.fit(matrix, [example.label for example in data], sample_weight=[example.weight for example in data])
    weights = dict(zip(vectorizer.get_feature_names_out(), model.coef_.T.tolist(), strict=True))
    if name == "attributes":
        write_strongest(name, list(model.classes_), weights)
    else:
        write_weights(name, list(model.classes_), weights | {BIAS: model.intercept_.tolist()})


def write_strongest(name: str, labels: list[str], weights: dict[str, list[float]]) -> None:
    """With this many labels, only each feature's strongest few are kept."""
    table = {}
    for feature, row in weights.items():
        top = sorted(zip(row, labels, strict=True), reverse=True)[:_STRONGEST]
        table[feature] = " ".join(f"{label}:{round(100 * weight)}" for weight, label in top if weight > 0.5)
    write_table(f"{name}.tsv", {feature: entries for feature, entries in table.items() if entries})


def write_weights(name: str, labels: list[str], weights: dict[str, list[float]]) -> None:
    table = {LABELS: " ".join(labels)}
    for feature, row in weights.items():
        # With two labels there is one weight, which is the second label's.
        row = [0, *row] if len(labels) == 2 else row
        if max(row) - min(row) > _FAINTEST.get(name, 0.15) or feature == BIAS:
            table[feature] = " ".join(str(round(100 * weight)) for weight in row)
    write_table(f"{name}.tsv", table)


@click.command()
@click.argument("names", nargs=-1, type=click.Choice([*MODELS, "worth"]))
@click.option("--field", "folders", multiple=True, type=click.Path(exists=True, path_type=Path))
def main(names: tuple[str, ...], folders: tuple[Path, ...]) -> None:
    """`worth` is trained only if --field names the labelled conversations to learn from, or a folder of them."""
    if names == ("worth",):
        field = [each for folder in folders for each in conversations_in(folder) or [Conversation.read(folder)]]
        if not field:
            raise click.UsageError("worth needs real conversations. Name them with --field.")
        fit("worth", worth.written() + worth.from_field(field), strength=0.1, min_count=4)
    elif len(names) == 1:
        make, strength, min_count = MODELS[names[0]]
        fit(names[0], make(), strength, min_count)
    else:
        for name in names or [*MODELS, *["worth"] * bool(folders)]:
            # A fresh process, which has none of the earlier weights cached.
            options = [f"--field={folder}" for folder in folders]
            subprocess.run([sys.executable, "-m", "training.train", name, *options], check=True)


if __name__ == "__main__":
    main()
