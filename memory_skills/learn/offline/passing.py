"""The forms of talk that never last, whatever a classifier makes of their words."""

import re

from memory_skills.text.kinds import kind_of
from memory_skills.text.sentences import is_rule, is_standing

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
