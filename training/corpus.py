"""The model-written, model-labelled text that the shipped weights and word lists are made from."""

from pathlib import Path
from typing import NamedTuple

from memory_skills.text.tables import DATA

FOLDER = Path(__file__).parent
LANGUAGES = ("en", "de", "es", "fr", "it", "pt", "ja", "ko", "ru", "zh")


def rows(pattern: str) -> list[list[str]]:
    lines = [line for path in sorted(FOLDER.glob(pattern)) for line in path.read_text("utf-8").splitlines()]
    return [line.split("\t") for line in lines if line.strip()]


class Told(NamedTuple):
    """One fact as people put it, with what later corrects it and what only seems to."""

    attribute: str
    fact: str
    correction: str  # "-" for a lesson
    sibling: str  # the same attribute of something else
    passing: str  # "label:sentence", with no fact in it
    question: str
    paraphrase: str


def told(language: str = "") -> list[Told]:
    return list(map(Told._make, rows(f"told/{language}*.tsv")))


def texts(language: str) -> list[str]:
    return [text for _, text in rows(f"sentences/{language}*.tsv")]


def write_table(name: str, table: dict[str, str]) -> None:
    """By rename, because a running process may have the old file mapped."""
    draft = DATA / f"{name}.tmp"
    draft.write_bytes("".join(f"{key}\t{table[key]}\n" for key in sorted(table, key=str.encode)).encode())
    draft.replace(DATA / name)
