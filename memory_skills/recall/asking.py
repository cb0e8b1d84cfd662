"""What kind of prompt this is: a question for something once said, a word to carry on, or a request for work."""

import re

from memory_skills.recall.index import SENTENCE_BITS, Index
from memory_skills.text.keywords import rarity
from memory_skills.text.words import ACKNOWLEDGEMENTS, terms

_QUESTION_CHARS = 400
_REMINDING = (
    r"remind me (?:of |what |who |wh\w+ |how many )|you (?:remember|recall)"
    r"|(?:our|previous|earlier|last) (?:conversation|chat)|\b(?:what|which|who) was\b.* you (?:\w+ed|said|made|gave)\b"
    r"|напомни|помнишь|覚えて(?:る|いま)|っけ|还记得|기억"
)
_ASKING = (
    r"(?i)(?:^|, |\b(?:in|on|at|for|to|from|with|of|by|since|and) )(?:who(?:se|m)?|what|which|when|where"
    r"|how (?:many|much|long|often|old|did|was|were|has|does))\b|^(?:why |how )?(?:did|was|were|had|has|am|would)\b"
    r"|^(?:why )?(?:is|are|do|does|have) (?:i\b|my\b|(?-i:[A-Z]))"
    r"|\b(?:кто|что|как(?:ой|ая|ое|ие|ую|ого|им|ом|их|ими)|где|когда|куда|сколько|чем|кого|кому"
    r"|wer|was|welche\w*|wann|wo|quel\w*|quand|où|quién|qué|cuál|cuándo|dónde|quem|qual|quando|onde)\b(?=.*\?)"
    r"|(?:誰|何|いつ|どこ|どの|どれ|どっち|どんな|いくら|は(?=[?？])|谁|哪|什么|多少|누구|언제|어디|무엇|뭐).*[?？]"
)
# It points at the screen or the code, or asks for work or advice.
_ABOUT_THE_WORK = (
    r"[@`{}\n]|\w_\w|\w\(|\b(?:this(?! (?:year|month|week))|these|here|should|wrong|errors?|going on|mean"
    r"|(?<!did )you(?! (?:\w+ed|said|say|told|tell|gave|give|wrote|mention)\b)|would (?:be|you)|^did you"
    r"|(?:can|could) (?:we|i)|please|let'?s|fix)\b"
    r"|next\W*$|为什么|ошибк|исправ|сдела|\bэто|して|エラー|この|请|这|应该|建议"
)
_QUESTION_WORD = r"(?i)(?:wh\w+|how|can|am|any\w*)\b"
_POINTING = r"(?i)[@`{}\n]|\w_\w|\b(?:this|these|errors?|(?:can|could) you (?:also|please)|please)\b"
_LEANING = (
    r"(?i)[@{}\n]|[.!?。] ?\S+ |^(?:ok|yes|yep|no|now|so|and|but|it|that|this|great|i)\b"
    r"|\b(?:still|again|next|not|same|dont|cant|doesnt|didnt)\b|n['’]t\b"
)
_SENTENCE_CHARS = 120
_IN_THE_PAST = (
    "before|previous|earlier|former|original|used to|first|history"
    "|chang|moved|slipped|over time| old| was | were | did "
    "|раньше|ранее|прежд|изначально|сначала|был|менял|früher|vorher|avant|antes|prima"
    "|以前|前は|前の|前に|最初|当初|もともと|元々|変わ|之前|原来|이전|예전|원래"
).split("|")
_WHEN = ("when did", "when was", "what day", "which day", "what date", "how long ago", "когда", "いつ", "什么时候")
_LAST_SESSION = ("leave off", "left off", "last session", "where were we", "were we doing", "остановились")
_THANKS = frozenset(terms("good great nice perfect cool looks thx ty cheers welcome"))
TOPIC_RARITY = 0.62
_REPLY_CHARS, _PROPOSAL_SENTENCES, _PLAN_SENTENCES = 60, 3, 4
_ASSENTING = r"(?i)^\W*(?:ye[spah]*|ok\w*|sure|al+ ?right|fine|s[ií]m?|ja|oui|да)\b(?! ?\w+ the )"
_DECLINING = r"(?i)^\W*(?:no|nope|stop|wait|нет|стоп)\b|\bbye\b"
PROPOSING = (
    r"(?i)[?？]$|\b(?:shall|should|could|can) (?:i|we)\b|\b(?:i|we)(?:'d|'ll| will| would| can| could| might| should)\b"
    r"|\b(?:suggest|recommend|propos|next\b|option|let'?s\b|how about|why not|want me)"
    r"|предлаг|давай|могу|можно|ましょう|建议|可以"
)


def asks_what_was_said(prompt: str) -> bool:
    prompt = prompt.strip()
    # People leave out the mark, but only after a short question. Each pattern takes a hook a millisecond to compile.
    is_question = prompt.endswith(("?", "？")) or (len(prompt) < 80 and "," not in prompt and prompt[-1:].isalnum())
    if len(prompt) > _QUESTION_CHARS or not (
        is_question or "?" in prompt or "remind" in prompt.lower() or not prompt.isascii()
    ):
        return False
    if re.search(_REMINDING, prompt.lower()):
        return not re.search("[@`]", prompt)
    if not is_question or re.search(_ABOUT_THE_WORK, prompt.lower()):
        return False
    return re.search(_ASKING, last_sentence(prompt)) is not None


def last_sentence(prompt: str) -> str:
    return re.split(r"\n|(?<=[.!?。？]) +(?=[^a-z])(?<!\b\w\w\. )", prompt.strip()[-_QUESTION_CHARS:])[-1]


def is_plain_question(prompt: str) -> bool:
    """Short, and with nothing in it that points at the screen or the code."""
    is_question = prompt.rstrip().endswith(("?", "？")) or re.match(_QUESTION_WORD, prompt)
    return bool(is_question) and len(prompt) <= _QUESTION_CHARS // 2 and not re.search(_POINTING, prompt.strip())


def stands_alone(prompt: str) -> bool:
    """One short sentence that says what it is about, and is no remark on how the last step went."""
    prompt = prompt.strip()
    return len(prompt) <= _SENTENCE_CHARS and not re.search(_LEANING, prompt)


def question_after_paste(prompt: str) -> str:
    last = last_sentence(prompt) if len(prompt) > _QUESTION_CHARS else ""
    return last if last and is_plain_question(last) else ""


def asks_how_it_was(prompt: str) -> bool:
    return any(map(prompt[:300].lower().__contains__, _IN_THE_PAST))


def asks_when(question: str) -> bool:
    return any(map(question.lower().__contains__, _WHEN))


def asks_for_the_recap(prompt: str) -> bool:
    return any(map(prompt[:200].lower().__contains__, _LAST_SESSION))


def is_only_an_acknowledgement(prompt: str) -> bool:
    return len(prompt) <= _REPLY_CHARS and ACKNOWLEDGEMENTS.issuperset(terms(prompt))


def has_topic(prompt: str) -> bool:
    return len(prompt) > _REPLY_CHARS or any(
        rarity(term) > TOPIC_RARITY for term in set(terms(prompt)) - ACKNOWLEDGEMENTS
    )


def step_agreed_to(index: Index, prompt: str, session: str) -> str:
    """What the agent has just proposed, if the prompt is short enough to be only a word to carry on."""
    if not session or len(prompt) > _REPLY_CHARS or re.search(_DECLINING, prompt):
        return ""
    if not (assents := re.search(_ASSENTING, prompt)) and prompt.rstrip().endswith(("?", "？")):
        return ""
    said = index.said_in(session)
    reply = [
        each.text for each in said if each.doc >> SENTENCE_BITS == said[-1].doc >> SENTENCE_BITS and each.role != "user"
    ]
    proposals = [place for place, text in enumerate(reply) if re.search(PROPOSING, text)]
    new_words = set(terms(prompt)) - ACKNOWLEDGEMENTS - set(terms(" ".join(reply)))
    if proposals and (assents or sum(rarity(term) > TOPIC_RARITY for term in new_words) < 2):
        return " ".join(reply[max(proposals[-_PROPOSAL_SENTENCES:][0] - _PLAN_SENTENCES, 0) :])
    is_thanks = re.search(r"(?i)thank|спасибо|ありがと|谢", prompt) or (
        terms(prompt) and _THANKS.issuperset(terms(prompt))
    )
    return "" if is_thanks or has_topic(prompt) else " ".join(reply[-_PROPOSAL_SENTENCES:])
