"""The model-written, model-labelled text that the shipped weights and word lists are made from."""

from pathlib import Path

FOLDER = Path(__file__).parent


def rows(pattern: str) -> list[list[str]]:
    lines = [line for path in sorted(FOLDER.glob(pattern)) for line in path.read_text("utf-8").splitlines()]
    return [line.split("\t") for line in lines if line.strip()]


def texts(language: str) -> list[str]:
    return [text for _, text in rows(f"sentences/{language}*.tsv")]
