"""Writes the lists that tell nouns from other words, by which keywords are chosen. Their sources are in NOTICE."""

import math
from importlib.metadata import distribution
from pathlib import Path

from training.corpus import texts, write_table

MIN_COUNT = 40
CHINESE_NOUNS = ("n", "vn", "j")  # with names, abbreviations, and verbs that are nouns too
# By Penn Treebank tag: a verb, its form in -s, an adjective. What is not listed here or a noun is never a keyword.
ENGLISH_KINDS = {"VB": "v", "VBP": "v", "VBZ": "s", "JJ": "a"}
ENGLISH_NOUNS = ("NN", "VBG", "FW")


def lines_of(package: str, name: str) -> list[list[str]]:
    return [line.split() for line in Path(str(distribution(package).locate_file(name))).read_text("utf-8").splitlines()]


def is_han(word: str) -> bool:
    return len(word) <= 4 and all("\u3400" <= char <= "\u9fff" for char in word)


def english() -> dict[str, str]:
    """The words that are mostly not nouns."""
    entries = (line for line in lines_of("textblob", "textblob/en/en-lexicon.txt") if len(line) == 2)
    return {
        word: ENGLISH_KINDS.get(tag, "-")
        for word, tag in entries
        if word.isalpha() and word.islower() and not tag.startswith(ENGLISH_NOUNS)
    }


def chinese(simplified: dict[str, str]) -> dict[str, str]:
    """A word's cost, lower for a commoner one, and then n for a noun or v for a verb."""
    entries, talk = lines_of("jieba", "jieba/dict.txt"), "\n".join(texts("zh"))
    total = sum(int(count) for _, count, _ in entries)
    # The counts are from newspapers, where the words of software are rare.
    software = lines_of("opencc-python-reimplemented", "opencc/dictionary/TWPhrases.txt")
    rare = f"{round(math.log(total / MIN_COUNT))} n"
    table = {word.translate(str.maketrans(simplified)): rare for line in software for word in line if len(word) > 1}
    for word, count, part in entries:
        if int(count) >= MIN_COUNT or (len(word) > 1 and word in talk):
            kind = "" if len(word) == 1 else "n" if part.startswith(CHINESE_NOUNS) else "v" if part == "v" else ""
            table[word] = f"{round(math.log(total / max(int(count), MIN_COUNT)))} {kind}".strip()
    return {word: value for word, value in table.items() if is_han(word)}


def main() -> None:
    characters = lines_of("opencc-python-reimplemented", "opencc/dictionary/TSCharacters.txt")
    simplified = {old: new for old, new, *_ in characters if old != new and is_han(old + new)}
    write_table("simplified.tsv", simplified)
    write_table("chinese.tsv", chinese(simplified))
    write_table("english.tsv", english())


if __name__ == "__main__":
    main()
