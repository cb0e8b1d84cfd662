"""Reading the two lists of the guidance file, however a person has laid them out."""

import re
from collections.abc import Iterator

from memory_skills.lean import NamedTuple
from memory_skills.text.plain import one_line
from memory_skills.text.words import terms

NEVER, REMEMBER = "never", "remember"

_NEGATION = r"never|not|no|don'?t|nothing"
_RECORDING = r"(?:record|remember|stor|sav|keep|log|learn|captur|not|writ|memori[sz]|retain|track|includ|mention)"
_NEVER = (
    rf"(?:[\w']+ ){{0,3}}?(?:{_NEGATION})[ _-](?:(?:ever|to|be) ){{0,2}}{_RECORDING}(?:e|ed|ing)?(?: down)?\b"
    r"|(?:ignore[ds]?|exclude[ds]?|exclusions?|omit|skip|leave out|keep out|off[ -](?:limits|the record)|forbidden)\b"
    r"|(?:nie(?:mals)?|nicht) (?:speichern|aufzeichnen|merken)|ne (?:jamais|pas) (?:enregistrer|retenir|mémoriser)"
    r"|(?:nunca|no|não|non|mai) (?:guard|registr|grav|salv|record)\w+|(?:никогда )?не (?:запис|запомин|сохран)\w+"
    r"|(?:絶対に)?(?:記録|保存|記憶)(?:しない(?:こと|もの)?|禁止)"
    r"|(?:不要|永不|禁止|不)(?:记录|保存|記錄)|기록 ?(?:금지|하지 ?\w+)"
)
_NEVER_IN_A_TITLE = rf"\b(?:{_NEGATION}|private|sensitive|confidential|secrets?|(?:deny|block|black) ?list)\b"
_REMEMBER = (
    r"(?:(?:please|always|also|what to|things to) )*(?:remember|(?:never|don'?t|do not) forget|record|keep|note|save"
    r"|track)\b|(?:immer )?merken|(?:всегда )?запомин\w+|記憶する|覚えておく|记住"
)
_AFTERWARDS = rf"(.+?) (?:(?:must|should|is|are|may) )+(?:never|not) (?:to )?be (?:{_RECORDING}ed|kept|written)\b"
_MARKUP = (
    r"^(?:[-*+•–—‣◦·>] *|\(?(?:\d{1,3}|[a-z])[.)] +|\d{1,3}[.)、](?!\d) *|\[[ xX]?\] *|・)+"
    r"|[*`\"“”„«»「」]|\b_|_\b"
)
_ALTERNATIVES = (
    r"[,;:、，；：/&|()\[\]（）・]|[.。](?: |$)| [-–—+] |\b(?:and|n?or|including|such as|like|e\.g|i\.e|etc|especially"
    r"|as well as|plus|und|oder|et|ou|y|и|или)\b"
    r"|(?<=[^ -~ぁ-ゟ])(?:と|や|和|或|および)(?=[^ぁ-ゟ])"
)
_REASON = (
    r"(?:\b(?:because|since|except|unless)\b"
    r"|[-–—(:,.] ?(?:they|it|these|those|this|that|we)(?:'\w+| (?:are|is))\b).*"
)
_VAGUE = (
    "anything everything details information info data mention related thing anyone anybody someone people kind "
    "following list topics please ever none individual specific exact actual particular staff employee"
)
_MAX_WORDS = 5


class Item(NamedTuple):
    kind: str  # empty for a line that is in neither list
    text: str
    line: int


def items_in(text: str) -> Iterator[Item]:
    """A heading names the list of its whole section. A label such as "Never record:" names it until the next."""
    lines = [each for each in _lines(text) if each[2]]
    sections: list[tuple[int, str]] = []
    label = ""
    for place, (number, level, line) in enumerate(lines):
        is_label = line.endswith((":", "："))
        if level:
            sections, label = [each for each in sections if each[0] < level], ""
        around = label or (sections[-1][1] if sections else "")
        kind, rest = _directive(line, around, is_title=bool(level) or is_label)
        if level:
            sections.append((level, kind or around))
        elif kind and not rest:
            label = kind
        is_empty = place + 1 == len(lines) or 0 < lines[place + 1][1] <= level
        if kind and rest:
            label = label or (kind if not level and not around else "")
            yield Item(kind, rest, number)
        elif not kind and ((not level and not is_label) or (is_empty and around)):
            yield Item(around, line, number)


def _lines(text: str) -> Iterator[tuple[int, int, str]]:
    """Each line's number, its level if it is a heading, and its words."""
    text = re.sub(r"(?s)<!--.*?(?:-->|\Z)", lambda comment: "\n" * comment[0].count("\n"), text)
    lines = [one_line(line.replace("’", "'")) for line in text.splitlines()]
    for number, (line, below) in enumerate(zip(lines, [*lines[1:], ""], strict=False), 1):
        words = re.sub(_MARKUP, "", line.strip("#＃| ")).strip()
        is_underlined = re.fullmatch("={3,}|-{3,}", below) and words == line and lines[0] != "---"
        level = len(line) - len(line.lstrip("#＃")) or (1 + below.startswith("-") if is_underlined else 0)
        is_bold = re.fullmatch(r"(\*\*|__)[^*_]+\1", line)
        is_layout = line.startswith(("```", "~~~")) or not any(map(str.isalnum, words))
        is_header = "|" in line and re.fullmatch(r"[-|: ]{3,}", below)  # of a table
        yield number, level, "" if is_layout else words + ":" * bool(is_bold or is_header)


def _directive(line: str, around: str, *, is_title: bool) -> tuple[str, str]:
    """The list that the line names, and the items that it goes on to give."""
    line = re.sub(r"^\W+", "", line)
    lowered = line.replace("İ", "I").lower()  # of the same length, and quicker than patterns that ignore case
    if " be " in lowered and (after := re.match(_AFTERWARDS, lowered)):
        return NEVER, after[1]
    never, remember = re.match(_NEVER, lowered), re.match(_REMEMBER, lowered)
    if not never and is_title and re.search(_NEVER_IN_A_TITLE, lowered) and "forget" not in lowered:
        return NEVER, ""  # "Keep private"
    # An item may begin like a label: "track records" among those never to record, "ignore rules" among the others.
    if around == NEVER and remember and not re.search("remember|forget|always|[^ -~]", remember[0]):
        remember = remember if is_title and not line[remember.end() :].strip(": ") else None
    if around == REMEMBER and never and not is_title and not re.search(f"{_NEGATION}|:|[^ -~]", lowered):
        never = None
    if not (found := never or remember):
        return "", ""
    rest = line[found.end() :].strip(" :：-–—.!")
    return NEVER if never else REMEMBER, rest if alternatives(rest) else ""


def alternatives(item: str) -> list[set[str]]:
    """The sets of words, any one of which names the item."""
    vague = set(terms(_VAGUE))
    item = " ".join(word.lower() if word.istitle() or word in ("AND", "OR") else word for word in item.split())
    parts = re.split(_ALTERNATIVES, re.sub(_REASON, "", item))
    named = [set(terms(part)) - vague or set(terms(part)) & set(terms("staff employee")) for part in parts]
    return [words for words in named if words]


def problem_with(item: Item) -> str:
    if not item.kind:
        return "is in neither list. Put it under `## Never record` or `## Remember`, or in a <!-- comment -->"
    parts = alternatives(item.text)
    if not parts:
        return "has no word to look for. Name the subject"
    if item.kind == NEVER and item.text.isascii() and max(map(len, parts)) > _MAX_WORDS:
        return "holds only for a sentence that has all of its words. Name the subject in a word or two"
    return ""
