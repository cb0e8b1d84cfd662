"""Marking the words that matched in a text, which stays text."""

import re
from collections.abc import Iterable
from unicodedata import category

from markupsafe import Markup

from memory_skills.text.words import folded

# Not marks to Unicode, but part of the letter before them: half-width dakuten, and Hangul's vowels and finals.
_JOINING = re.compile("[\uff9e\uff9f\u1160-\u11ff]")


def marked(text: str, words: Iterable[str], *, from_start: bool = False) -> Markup:
    """`words` are folded. With `from_start`, a spaced word has to begin with one."""
    start = r"(?<![a-z0-9а-я])" if from_start else ""
    longest_first = sorted(filter(None, words), key=len, reverse=True)
    if not longest_first:
        return Markup.escape(text)
    pattern = "|".join((start if word < "\u0500" else "") + re.escape(word) for word in longest_first)
    letters = [(folded(text[first:end]), first, end) for first, end in _letters(text)]
    places = [(first, end) for letter, first, end in letters for _ in letter]
    html, done = Markup(), 0
    for found in re.finditer(pattern, "".join(letter for letter, _, _ in letters)):
        first, end = max(places[found.start()][0], done), places[found.end() - 1][1]
        html += Markup("{}<mark>{}</mark>").format(text[done:first], text[first:end])
        done = end
    return html + text[done:]


def _letters(text: str) -> list[tuple[int, int]]:
    """Where each begins and ends, with its accents."""
    starts = [n for n, char in enumerate(text) if not (n and (category(char)[0] == "M" or _JOINING.match(char)))]
    return list(zip(starts, [*starts[1:], len(text)], strict=False))
