"""Whether a sentence is worth keeping, judged within its message: a line of a pasted task can read like a rule."""

import math
import re

from memory_skills.text.changes import names_a_plain_change
from memory_skills.text.keywords import rarity
from memory_skills.text.kinds import kind_of, sentence_features
from memory_skills.text.sentences import is_rule, is_standing, own_words, split_sentences
from memory_skills.text.statements import tokens
from memory_skills.text.tables import Features, probabilities
from memory_skills.text.words import ACKNOWLEDGEMENTS, stem, terms, words

_MAX_CHARS = 400
_NEIGHBOURS = 6
_SHORT_CHARS = 300
_PLAIN_TERMS = 14
_PLAIN_RULE = 0.8
# The odds that it takes to keep a sentence, by its form.
_IF_ACKNOWLEDGED, _IF_CLEAR, _IF_A_RULE, _OTHERWISE = 0.45, 0.7, 0.66, 0.9
_ACKNOWLEDGING_CHARS = 140
_OPENS_MIDWAY = re.compile(r"(?i)(?:then|coz|because|since|but|that|which)\b")
_DUTY_IN_CJK = re.compile("必须|不要|禁止|应该|ないで|しないこと|すること")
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
        "trouble": (
            r"(?i)\b(?:still|error|fail\w*|broken|wrong|bug|issue"
            r"|(?:doesn|isn|don|didn|can)'?t (?:work|see|show))\b"
        ),
    }.items()
}
# Kinds of word, so that what is learned of one carries over to the rest. Their weights are trained.
_WORDS = {
    name: re.compile(rf"(?i)\b(?:{words})\b")
    for name, words in {
        "forbidding": (
            "never|don'?t|do not|stop|avoid|no more|no need|must not|should not|shouldn'?t|никогда|не надо|não"
        ),
        "general": r"always|every|each|any|all|(?:every|any)(?:thing|where)|whenever|consistent\w*|всегда|все|sempre",
        "duty": r"must|should|ha(?:s|ve) to|долж\w+",
        "taste": r"prefer\w*|i (?:like|hate|love)|rather|instead of|i don'?t (?:want|like)",
        "wish": "i (?:also )?(?:want|need|would like)|i'?d like|we (?:also )?(?:need|have) to|let'?s|can (?:you|we)",
        "passing": "now|currently|still|yet|today|again|next|then|first|after",
        "past": r"was|were|did|didn'?t|had|tried|(?:just|i) \w+ed",
        "using": (
            "(?:we|i) (?:use|run|work)|(?:i'?m|i am|we'?re|we are) (?:using|on|an?|running)|built with|stack|go with"
        ),
        "whole": "project|app|application|repo|codebase|platform|product|website|purpose|goal|users?|customers?",
        "process": (
            r"plan|commit|tests?|docs?|documentation|files?|code|rules?|respon\w+|answer|ask|approv\w+|confirm"
            r"|readme"
        ),
        "screen": "(?:button|page|tab|table|colou?r|chart|plot|screen|column|row|icon|size|position)s?",
        "hedging": "maybe|seems?|think|guess|probably|perhaps|might|if",
        "reason": "because|since|so that",
        "pronoun": "it|them|that|they",
        "leaning": "^(?:and|but|so|then|because|however|it|that|they|this)",
    }.items()
}

# From these words on, a message is make-believe, a sample, or up for discussion.
_STAGED = re.compile(
    r"(?i)\b(?:pretend|role-?play|imagine|suppose|hypothetically|let'?s say|act as|what if|i wonder"
    r"|if (?:we|i) (?:\w+ed|were|had|went)\b.{0,80}(?:would|'d)|представь|допустим|если бы|притворись)\b"
    r"|\b(?:input|sample|example|fixture|test case|placeholder|dummy|caption|text)\w*(?: \w+){0,4}:"
    r"|\bis (?:this|that)(?: \w+){0,2} (?:advice|true|right|correct|idea|practice)[?:]"
    r"|もしも|仮に|ふりをして|假如|假设|假装"
)
_HEARSAY = re.compile(
    r"(?i)\b(?!(?:i|we|you)\b)\w+ "
    r"(?:said|says?|wrote|writes|claims|thinks|suggest(?:s|ed)|recommend(?:s|ed)|(?:is|are|keeps?) saying)\b"
)
# A limit in time, haste, a permission, or an order to look and not touch.
_FOR_NOW = re.compile(
    r"(?i)\b(?:this (?:once|(?:one )?time)|(?:just|only) for (?:now|this)|for today|temporarily|until (?:we|i|you)"
    r"|(?:for|in|during) (?:the rest of )?this (?:session|chat|conversation|task|run|one)|next up|up next"
    r"|no time|hurry|asap|go ahead and|feel free|you (?:can|may)(?! call)|no need to ask"
    r"|(?:only|just) (?:report|explain|tell me|read|look)"
    r"|(?:do not|don'?t) (?:modify|change|edit|touch|write) (?:anything|any \w+|(?:the )?code)(?= yet|\W*$|,)"
    r"|на этот раз|только сейчас|временно|в этой сессии)\b|今回だけ|今日だけ|このセッション|这次|暂时|本次"
)
# Verbs that order a piece of work. Those that can set a rule, such as "use" and "keep", are not among them.
_TASK = (
    "add|create|implement|fix|update|change|remove|delete|move|rename|replace|refactor|rework|redo"
    "|generate|build|design"
    "|make(?! sure)|show|display|draw|plot|check|verify|analy[sz]e|review|investigate|look|find|tell|explain|suggest"
    "|give|provide|come up with|help me|get started|continue|proceed|start|try|load|set up|install"
    "|convert|copy|split|merge|adjust|improve|clean|extend|revert"
    "|сделай|добавь|создай|исправь|поправь|проверь|обнови|удали|убери|посмотри|проанализируй|реализуй|продолж\\w+"
    "|implementar?|implemente|valide|crie|adicione|corrija|verifique|atualize|faça|crea|añade|agrega|arregla|revisa"
)
_RULING = "use|keep|make sure|do not|don'?t|never|always|ask|avoid|stop|answer|reply|respond|write|note|be|follow|call"
_ORDER = re.compile(
    rf"(?i)^\W*(?:(?:please|pls|now|also|then|and|just|first|next|ok|okay|so|yes|to start),? )*"
    rf"(?:{_TASK})\b(?! is| are)"
    r"|\b(?:let'?s|(?:we|you|i)(?:'d| \w+)? (?:need|have|want|like) to|(?:want|need|like) you to)"
    rf" (?:\w+ )?(?:{_TASK})\b|^please (?!(?:{_RULING})\b)"
    rf"|\b(?:need|want|like) you to (?!(?:{_RULING})\b)|\byou (?:need|have) to .* (?:now|first|today)\W*$"
    r"|\b(?:can|could|would) (?:you|we)\b|^(?:do|did|does|is|are|have|has|should) (?:you|we|i|it|there|the)\b"
    r"|\b(?:phase|step|fase|фаз[аеы]|этап|шаг) \d|\bдавай(?:те)? |请你|帮我|查看|检查|修复|优化|分析|实现|为什么|是不是"
)
# A bug report, or what the speaker is in the middle of.
_TROUBLE = re.compile(
    r"(?i)\b(?:still|(?:this|an|the|same) error|unable to|nothing happen\w+|works (?:fine|now)"
    r"|(?:not|n'?t) (?:work(?:ing)?|showing|loading|updating|exist)|i (?:don'?t|do not|can ?not|can'?t) (?:see|find)"
    r"|i(?:'m| am| have been) (?:test|gett|try|debugg|see|check|look)ing)\b|не работает|无法|没有正确|错误"
)
_UNSURE = re.compile(r"(?i)\b(?:seems?|i guess|maybe|feels? like|i (?:don'?t|do not) think)\b|似乎")
# A mention, an address, a command or a line that a program printed.
_NO_PROSE = re.compile(r"^(?:@|http|/\S+$|\S+:\d|\S+;\S+$)|\w\.?='|\(%\)")
_GENERAL = re.compile(r"(?i)\b(?:whenever|each time|after (?:each|every)|before (?:each|every)|in future|by default)\b")


class Judge:
    """Of one message."""

    def __init__(self, content: str) -> None:
        self.sentences = _with_tails(split_sentences(own_words(content)))
        self.is_short = sum(map(len, self.sentences)) <= _SHORT_CHARS and len(content) <= 2 * _SHORT_CHARS
        # Nothing but statements: it tells the agent something, and orders no work.
        self.is_telling = self.is_short and all(kind_of(s).lasting > 0.5 and not is_order(s) for s in self.sentences)
        self._content = content
        self._signs = {
            "message length": math.log(1 + len(content) / 100),
            "telling": self.is_telling,
            "lines": math.log(1 + content.count("\n")) / 2,
            "sentences": math.log(len(self.sentences) or 1) / 2,
            "pasted": max(1 - sum(map(len, self.sentences)) / len(content or " "), 0),
        }
        self._marks = {f"message has {name}": 0.5 for name, sign in _SIGNS.items() if sign.search(content[:5000])}

    def worth(self, text: str, place: int) -> float:
        """From 0 to 1, for what is left of the sentence at this place."""
        if self.rules_out(text, place):
            return 0
        is_plain_rule = self.is_short and is_standing(text) and is_rule(text) and kind_of(text).lasting > 0.5
        return max(probabilities("worth", self.features(text, place))["keep"], _PLAIN_RULE * is_plain_rule)

    def needed(self, text: str, reply: str) -> float:
        """The odds that it takes to keep the text. In real talk, only a rule's form or a clear statement is safe."""
        lasting = kind_of(text).lasting
        is_acknowledged = self.is_short and len(reply) < _ACKNOWLEDGING_CHARS  # so the agent found no work in it
        is_bare = self.is_telling and len(self.sentences) == 1 and not (_mistyped(text) or _has(text, "wish"))
        if (is_acknowledged and lasting > 0.55) or (is_bare and lasting > 0.9):
            return _IF_ACKNOWLEDGED
        is_binding = is_rule(text) or _has(text, "duty", "forbidding", "taste", "using") or _DUTY_IN_CJK.search(text)
        if is_binding and not _OPENS_MIDWAY.match(text):
            return _IF_A_RULE
        if not self.is_short or "@" in text or _has(text, "wish") or _mistyped(text) > 2:
            return 1
        return _IF_CLEAR if lasting > (0.85 if len(terms(text)) <= _PLAIN_TERMS else 0.95) else _OTHERWISE

    def rules_out(self, text: str, place: int) -> bool:
        said = set(terms(text)) - ACKNOWLEDGEMENTS
        if len(said) < (1 if is_rule(text) else 2) or len(text) > _MAX_CHARS:
            return True
        beside = self.sentences[max(place - 1, 0) : place + 2]
        return is_staged(self.sentences[max(place - 3, 0) : place + 1]) or is_passing(text, beside)

    def features(self, text: str, place: int) -> Features:
        kind, said = kind_of(text), terms(text)
        near = range(max(place - _NEIGHBOURS, 0), min(place + _NEIGHBOURS + 1, len(self.sentences)))
        others = [kind_of(self.sentences[other]) for other in near if other != place]
        signs = self._marks | {f"odds of {label}": _log_odds(odds) / 8 for label, odds in kind.odds.items()}
        signs |= {f"has {name}": 1 for name, sign in _SIGNS.items() if sign.search(text)}
        signs |= {f"word of {name}": 1 for name, some in _WORDS.items() if some.search(text)}
        signs |= {f"others {label}": max(other.odds[label] for other in others) for label in kind.odds if others}
        listed = rf"(?m)^[ \t]*(?:[-*+•]|\d+[.)]) +{re.escape(self.sentences[place][:12])}"
        shape = self._signs | {
            f"is {kind.category}": 1,
            f"terms {min(len(said) // 3, 7)}": 1,
            "in a list": "\n" in self._content and re.search(listed, self._content[:20_000]) is not None,
            "opens": place == 0,
            "closes": place == len(self.sentences) - 1,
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
        return {f"#{name}": 2.0 * value for name, value in signs.items() if value} | sentence_features(text)


def _has(text: str, *kinds: str) -> bool:
    return any(_WORDS[kind].search(text) for kind in kinds)


def _mistyped(text: str) -> int:
    """Lower-case words that no list has. The classifier takes them for names, and so for signs of a fact."""
    return sum(word.isascii() and word.isalpha() and word.islower() and rarity(stem(word)) == 1 for word in words(text))


def _with_tails(sentences: list[str]) -> list[str]:
    """A word that only stresses the sentence before it stays with it: "no new deps. ever."."""
    joined: list[str] = []
    for sentence in sentences:
        if joined and re.fullmatch(r"(?i)(?:ever|never|always|period|at all)\W*", sentence):
            joined[-1] += f" {sentence}"
        else:
            joined.append(sentence)
    return joined


def _log_odds(odds: float) -> float:
    return math.log((odds + 0.001) / (1.001 - odds))


def is_staged(sentences: list[str]) -> bool:
    """Whether the last of these sentences is only supposed, played or given as a sample."""
    return _STAGED.search(" ".join(sentences)) is not None


def is_passing(text: str, beside: list[str]) -> bool:
    """Whether it is for the moment. `beside` is the text with its neighbours, which may limit an instruction."""
    is_instruction = kind_of(text).category == "preferences" or is_rule(text)
    if text.endswith(("?", "？", ":", "：")) or (is_instruction and _HEARSAY.search(text)):
        return True
    if _is_shouted(text) or _UNSURE.search(text):
        return True
    if is_standing(text) or _GENERAL.search(text):
        return False
    is_for_now = any(map(_FOR_NOW.search, beside if is_instruction else [text]))
    return is_for_now or is_order(text) or bool(_NO_PROSE.search(text) or _TROUBLE.search(text))


def _is_shouted(text: str) -> bool:
    """Venting. A rule may be shouted too, but not at length."""
    return sum(map(str.isupper, text)) > max(60 if is_rule(text) else 24, len(text) / 2)


def is_for_once(text: str) -> bool:
    return _FOR_NOW.search(text) is not None


def is_order(text: str) -> bool:
    return _ORDER.search(text) is not None
