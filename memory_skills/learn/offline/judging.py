"""Whether a sentence is worth keeping, judged within its message: a line of a pasted task can read like a rule."""

import math
import re

from memory_skills.learn.offline.kinds import kind_of, sentence_features, tokens
from memory_skills.text.changes import names_a_plain_change
from memory_skills.text.keywords import rarity
from memory_skills.text.linear import Features, probabilities
from memory_skills.text.sentences import is_rule, is_standing, own_words, split_sentences
from memory_skills.text.words import ACKNOWLEDGEMENTS, terms

_MAX_CHARS = 400
_NEIGHBOURS = 6
_ACKNOWLEDGING_CHARS = 250
# From these words on, a message is make-believe, a sample, or up for discussion.
_STAGED = re.compile(
    r"(?i)\b(?:pretend|role-?play|imagine|suppose|hypothetically|let'?s say|act as|what if|i wonder"
    r"|if (?:we|i) (?:\w+ed|were|had|went)\b.{0,80}(?:would|'d)|представь|допустим|если бы|притворись)\b"
    r"|\b(?:input|sample|example|fixture|test case|placeholder|dummy|caption)\w*(?: \w+){0,4}:"
    r"|\bis (?:this|that)(?: \w+){0,2} (?:advice|true|right|correct|idea|practice)[?:]|もしも|仮に|ふりをして|假如|假设|假装"
)
_HEARSAY = re.compile(
    r"(?i)\b(?!(?:i|we|you)\b)\w+ (?:said|says|wrote|writes|claims|thinks|suggest(?:s|ed)|recommend(?:s|ed)|keeps saying)\b"
)
_PASSING = re.compile(
    r"(?i)\b(?:this (?:once|time)|(?:for|in|during) (?:the rest of )?this (?:session|chat|conversation|task|run|one)"
    r"|(?:just|only) for (?:now|today|this)|for today|temporarily|until (?:we|i|you)|go ahead and"
    r"|на этот раз|только сейчас|временно|в этой сессии)\b|今回だけ|今日だけ|このセッション|这次|暂时|本次"
)
_SIGNS = {
    name: re.compile(sign)
    for name, sign in {
        "mention": r"(?<!\w)@[\w/\\.]",
        "path": r"\w[/\\]\w|\w\.[a-z]{2,4}\b",
        "code": r"`|\w_\w|[a-z][A-Z]|\w\(",
        "symbols": r"[{}\[\]=<>|*#\\]",
        "colon at end": r"[:：]\W{0,3}$",
        "labelled": r"^\W{0,3}[\w ]{1,25}\W{0,2}[:：]",
        "digits": r"\d",
        "pointing": r"(?i)\b(?:this|these|those|here|above|below)\b|这个|это[тй]",
        "trouble": r"(?i)\b(?:still|error|fail\w*|broken|wrong|bug|issue|(?:doesn|isn|don|didn|can)'?t (?:work|see|show))\b",
    }.items()
}
# Kinds of word, so that what is learned of one carries over to the rest. Their weights are trained.
_WORDS = {
    name: re.compile(rf"(?i)\b(?:{words})\b")
    for name, words in {
        "forbidding": "never|don'?t|do not|stop|avoid|no more|no need|must not|should not|shouldn'?t|никогда|не надо|não",
        "general": r"always|every|each|any|all|(?:every|any)(?:thing|where)|whenever|consistent\w*|всегда|все|sempre",
        "duty": r"must|should|ha(?:s|ve) to|долж\w+",
        "taste": r"prefer\w*|i (?:like|hate|love)|rather|instead of|i don'?t (?:want|like)",
        "wish": "i (?:also )?(?:want|need|would like)|i'?d like|we (?:also )?(?:need|have) to|let'?s|can (?:you|we)",
        "passing": "now|currently|still|yet|today|again|next|then|first|after",
        "past": r"was|were|did|didn'?t|had|tried|(?:just|i) \w+ed",
        "using": "(?:we|i) (?:use|run|work)|(?:i'?m|i am|we'?re|we are) (?:using|on|an?|running)|built with|stack|go with",
        "whole": "project|app|application|repo|codebase|platform|product|website|purpose|goal|users?|customers?",
        "process": r"plan|commit|tests?|docs?|documentation|files?|code|rules?|respon\w+|answer|ask|approv\w+|confirm|readme",
        "screen": "(?:button|page|tab|table|colou?r|chart|plot|screen|column|row|icon|size|position)s?",
        "hedging": "maybe|seems?|think|guess|probably|perhaps|might|if",
        "reason": "because|since|so that",
        "pronoun": "it|them|that|they",
        "leaning": "^(?:and|but|so|then|because|however|it|that|they|this)",
    }.items()
}


class Judge:
    """Of one message. A reply that only acknowledges it is a sign that it told something, and ordered nothing."""

    def __init__(self, content: str, reply: str = "") -> None:
        self.sentences = split_sentences(own_words(content))
        self._content = content
        self._signs = {
            "message length": math.log(1 + len(content) / 100),
            "acknowledged": len(reply) < _ACKNOWLEDGING_CHARS,
            "lines": math.log(1 + content.count("\n")) / 2,
            "sentences": math.log(len(self.sentences) or 1) / 2,
            "pasted": max(1 - sum(map(len, self.sentences)) / len(content or " "), 0),
        }
        self._marks = {f"message has {name}": 0.5 for name, sign in _SIGNS.items() if sign.search(content[:5000])}

    def worth(self, text: str, start: int, end: int) -> float:
        """From 0 to 1, for a text made of the sentences from `start` to `end`."""
        if self.rules_out(text, start, end):
            return 0
        return probabilities("worth", self.features(text, start, end))["keep"]

    def rules_out(self, text: str, start: int, end: int) -> bool:
        said = set(terms(text)) - ACKNOWLEDGEMENTS
        if len(said) < (1 if is_rule(text) else 2) or len(text) > _MAX_CHARS or text.endswith(("?", "？")):
            return True
        if _STAGED.search(" ".join(self.sentences[max(start - 3, 0) : end])) or _PASSING.search(text):
            return True
        around = " ".join(self.sentences[max(start - 1, 0) : end + 1])
        is_instruction = kind_of(text).category == "preferences" or is_rule(text)
        return is_instruction and bool(_HEARSAY.search(text) or (_PASSING.search(around) and not is_standing(text)))

    def features(self, text: str, start: int, end: int) -> Features:
        kind, said = kind_of(text), terms(text)
        others = list(map(kind_of, self.sentences[max(start - _NEIGHBOURS, 0) : start] + self.sentences[end:][:_NEIGHBOURS]))
        signs = self._marks | {f"odds of {label}": _log_odds(odds) / 8 for label, odds in kind.odds.items()}
        signs |= {f"has {name}": 1 for name, sign in _SIGNS.items() if sign.search(text)}
        signs |= {f"word of {name}": 1 for name, words in _WORDS.items() if words.search(text)}
        signs |= {f"others {label}": max(other.odds[label] for other in others) for label in kind.odds if others}
        listed = rf"(?m)^[ \t]*(?:[-*+•]|\d+[.)]) +{re.escape(self.sentences[start][:12])}"
        shape = self._signs | {
            f"is {kind.category}": 1,
            f"terms {min(len(said) // 3, 7)}": 1,
            "in a list": "\n" in self._content and re.search(listed, self._content[:20_000]) is not None,
            "opens": start == 0,
            "closes": end == len(self.sentences),
            "joined": end - start > 1,
            "not latin": re.search(r"[^\W\x00-\u024f]", text) is not None,
            "standing": is_standing(text),
            "rule": is_rule(text),
            "change": names_a_plain_change(text),
            "capitals": sum(map(str.isupper, text)) / len(text),
            "length": math.log(len(text)) / 4,
            "letters": sum(token.isalpha() for token in tokens(text)) / len(tokens(text)),
            "unknown words": sum(rarity(term) == 1 for term in said) / len(said),
        }
        # How far a sentence's own look can be trusted depends on where it stands.
        lasting = _log_odds(kind.lasting) / 4
        signs |= shape | {"lasting": lasting} | {f"lasting, {name}": lasting * each / 2 for name, each in shape.items()}
        if shape["acknowledged"]:
            signs |= {f"acknowledged, {name}": value for name, value in signs.items() if "," not in name}
        return {f"#{name}": 2.0 * value for name, value in signs.items() if value} | sentence_features(text)


def _log_odds(odds: float) -> float:
    return math.log((odds + 0.001) / (1.001 - odds))
