"""Whether a sentence is worth keeping, judged within its message: a plain rule reads like a line of a pasted task."""

import math
import re
from functools import lru_cache

from memory_skills.learn.notes import Note
from memory_skills.learn.offline.kinds import kind_of, sentence_features, tokens
from memory_skills.text.changes import names_a_plain_change
from memory_skills.text.linear import Features, probabilities
from memory_skills.text.sentences import is_rule, is_standing, own_words, split_sentences
from memory_skills.text.words import terms

SURE, DOUBTED = 0.5, 0.2

# From these words on, a message is make-believe, a sample, or someone else's say.
_STAGED = re.compile(
    r"(?i)\b(?:pretend|role-?play|imagine|suppose|hypothetically|let'?s say|act as|what if|if (?:we|i) (?:\w+ed|were|had)\b.{0,80}would"
    r"|(?:input|sample|example|fixture|test case|placeholder|prompt|string|caption|label)\w*(?: \w+){0,4}:"
    r"|is (?:this|that|it)(?: \w+){0,2} (?:advice|true|right|correct|idea|practice)\?"
    r"|представь|допустим|если бы|притворись)|もしも|仮に|ふりをして|假如|假设|假装"
)
_HEARSAY = re.compile(
    r"(?i)\b(?!i\b|we\b|you\b)\w+ (?:said|says|wrote|writes|claims|thinks|suggest(?:s|ed)|recommend(?:s|ed)|keeps saying)\b"
)
# Anywhere in a message, these make its rules and states passing ones.
_PASSING = re.compile(
    r"(?i)\b(?:this (?:once|time)|(?:for|in|during) (?:the rest of )?this (?:session|chat|conversation|task|run|one)"
    r"|(?:just|only) for (?:now|today|this)|for (?:now|today|the moment)|temporarily|until (?:we|i|you|it)"
    r"|go ahead and|на этот раз|только сейчас|временно|в этой сессии)\b|今回だけ|今日だけ|このセッション|这次|暂时|本次"
)
_SIGNS = {
    "mention": r"(?<!\w)@[\w/\\.]",
    "path": r"\w[/\\]\w|\w\.[a-z]{2,4}\b",
    "code": r"`|\w_\w|[a-z][A-Z]|\w\(",
    "symbols": r"[{}\[\]=<>|*#]",
    "question": r"[?？]",
    "colon at end": r"[:：]\W*$",
    "labelled": r"^\W*[\w ]{1,25}\W{0,2}[:：]",
    "digits": r"\d",
    "pointing": r"(?i)\b(?:this|these|those|here|above|below)\b|这个|это[тй]",
    "trouble": r"(?i)\b(?:still|error|fail\w*|broken|wrong|bug|issue|(?:doesn|isn|don|didn|can)'?t (?:work|see|show))\b",
}


def worth(note: Note) -> float:
    """From 0, for what is plainly not meant to last, to 1."""
    return 0 if is_ruled_out(note) else probabilities("worth", worth_features(note))["keep"]


def is_ruled_out(note: Note) -> bool:
    said = " ".join(_sentences(note.source.content))
    start = max(said.find(note.quote[:40]), 0)
    if _STAGED.search(said[max(start - 300, 0) : start + len(note.quote)]):
        return True
    is_instruction = note.category == "preferences" or is_rule(note.text)
    if is_instruction and _HEARSAY.search(note.quote):
        return True
    near = said[max(start - 60, 0) : start + len(note.quote) + 60] if is_instruction else note.quote
    return _PASSING.search(near) is not None and not (is_standing(note.quote) and not _PASSING.search(note.quote))


def worth_features(note: Note) -> Features:
    content, kind = note.source.content, kind_of(note.text)
    sentences = _sentences(content)
    own = [place for place, sentence in enumerate(sentences) if sentence in note.quote or note.quote in sentence] or [0]
    others = [kind_of(each) for place, each in enumerate(sentences[:30]) if place not in own]
    lasting = _log_odds(kind.lasting) / 4
    signs: Features = {f"odds of {label}": _log_odds(odds) / 8 for label, odds in kind.odds.items()}
    signs |= {f"has {name}": 1 for name, sign in _SIGNS.items() if re.search(sign, note.text)}
    signs |= {f"message has {name}": 0.7 for name, sign in _SIGNS.items() if re.search(sign, content)}
    signs |= {f"others {label}": max(each.odds[label] for each in others) for label in kind.odds if others}
    shape = {
        f"is {note.category}": 1.0,
        "message length": math.log(1 + len(content) / 100),
        "lines": math.log(1 + content.count("\n")) / 2,
        "sentences": math.log(len(sentences) or 1) / 2,
        "pasted": 1 - sum(map(len, sentences)) / len(content),
        "in a list": float(re.search(rf"(?m)^\s*(?:[-*+•]|\d+[.)]) +{re.escape(note.quote[:12])}", content) is not None),
        "opens": float(own[0] == 0),
        "closes": float(own[-1] == len(sentences) - 1),
        "joined": float(len(own) > 1),
        "answers": float(note.quote not in note.text and "?" in note.text),
        "tentative": float(note.is_tentative),
        "leans": float(note.text.startswith("(")),
        f"terms {min(len(terms(note.text)) // 3, 7)}": 1.0,
        "not latin": float(re.search(r"[^\W\x00-\u024f]", note.text) is not None),
        "standing": float(is_standing(note.text)),
        "rule": float(is_rule(note.text)),
        "change": float(names_a_plain_change(note.text)),
        "letters": sum(token.isalpha() for token in tokens(note.text)) / len(tokens(note.text) or " "),
    }
    # How far the sentence's own look can be trusted depends on where it stands.
    signs |= shape | {"lasting": lasting} | {f"lasting and {name}": lasting * value / 2 for name, value in shape.items()}
    return {f"#{name}": value for name, value in signs.items()} | sentence_features(note.text)


@lru_cache(maxsize=8)
def _sentences(content: str) -> list[str]:
    return split_sentences(own_words(content))


def _log_odds(odds: float) -> float:
    return math.log((odds + 0.001) / (1.001 - odds))
