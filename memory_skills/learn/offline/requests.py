"""What the user asks of the memory in so many words: to remember, to forget, or "that's wrong, it's port 9000"."""

import re

from memory_skills.capture.guidance import Guidance
from memory_skills.learn.engine import Turn
from memory_skills.learn.notes import Draft
from memory_skills.learn.offline.judging import is_order
from memory_skills.learn.offline.relations import values
from memory_skills.learn.offline.wording import points_back, tidy
from memory_skills.store.facts import ACTIVE, Fact
from memory_skills.store.journal import Message
from memory_skills.text.dates import without_pinned_dates
from memory_skills.text.keywords import keywords, rarity, topics
from memory_skills.text.kinds import kind_of
from memory_skills.text.sentences import is_standing, own_words, remember_request, split_sentences
from memory_skills.text.words import ACKNOWLEDGEMENTS, stem, terms, words

_FORGET = re.compile(
    # Only as an order: "people rush and forget that…" is a statement.
    r"(?i)(?:^|[.!?] |[,:] (?=please|[cw]\w+ you|you can|forget (?:what|the)))"
    r"(?:(?:ok(?:ay)?|oh|no|so|now|actually|sorry|wait|btw|hey|please|also"
    r"|and|just|(?:can|could|would) you|you can|(?:i want|i'd like|i need) you to|пожалуйста|и)[,:]? )*(?:"
    r"(?:forget|scrap|scratch|disregard|unlearn) (?:what|everything"
    r"|anything) (?:i|we)(?:'ve)? (?:said|told you) (?:about|on)"
    r"|forget (?:that|the (?:fact|note|rule|memory|bit|thing|part) (?:that|about))"
    r"|забудь(?:те)?,? (?:то, |всё, |все, )?что(?: я говорила? (?:про"
    r"|об?))?) (.+)|^(.+?)(?:のこと|の件|という話)は忘れて"
)
# Beside an order, "remember to update the README" is a reminder for today, unless it says when it applies.
_OCCASION = re.compile(r"(?i)\b(?:before|after|when(?:ever)?|every|each)\b")
_CAUSE = re.compile(
    r"(?i)\b(?:cause[ds]?|because|culprit|turn(?:s|ed) out|due to|the (?:problem|issue|reason|catch|fix) (?:is|was)"
    r"|причин\w+|потому что|из-за)\b|原因|因为"
)
_FINDING_SENTENCES = 3

_OBJECTION = re.compile(
    r"(?i)\W*(?:(?:no|nope|sorry|wait|actually)\W+)*(?:that(?:'s|’s|s| is| was)|you(?:'re| are)|this is)? ?"
    r"(?:wrong|incorrect|outdated|out of date|not (?:right|correct|true))\W+(?:actually,? )?"
    r"(?:it(?:'s|’s|s| is| should be)|they(?:'re| are)) (?:actually |now |on |in |at )*(.{1,60}?)(?: now)?[.!]?"
)
_MAX_TERMS = 4


def plainly_asks_to_remember(text: str) -> bool:
    sentences = split_sentences(own_words(text))
    return any(_request(sentence, sentences) for sentence in sentences)


def asked_to_remember(turn: Turn, guidance: Guidance) -> list[Draft]:
    assert turn.user
    message, notes = turn.user, []
    sentences = split_sentences(own_words(message.content))
    for place, sentence in enumerate(sentences):
        if not (found := _request(sentence, sentences)):
            if guidance.wants(sentence) and not sentence.endswith(("?", "？")):
                notes.append(Draft(tidy(sentence), kind_of(sentence).category, sentence, message, is_asked=True))
            continue
        around = [sentence[: found.start()].strip(), sentence[found.end() :].rstrip("?")]
        rest = " ".join(filter(_says_something, around))
        quote, category = sentence, ""
        if rest.endswith(":"):
            rest = " ".join([rest, *sentences[place + 1 : place + 2]])
        if not rest:
            quote = rest = _pointed_at(sentences, place)
        elif rest.startswith("to "):
            rest, category = f"Remember {rest}", "preferences"
        if rest:
            notes.append(Draft(tidy(rest), category or kind_of(rest).category, quote, message, is_asked=True))
        elif turn.earlier_agent:
            notes += _finding(turn.earlier_agent, message, sentence)
    return notes


def _request(sentence: str, beside: list[str]) -> re.Match[str] | None:
    found = remember_request(sentence)
    if not found or (sentence.endswith("?") and not re.search(r"(?i)(?:can|could) you|please", sentence)):
        return None
    before, rest = sentence[: found.start()], sentence[found.end() :]
    if re.search("that|this|:", found[0]) or is_standing(sentence) or _OCCASION.search(rest):
        return found
    # "It should list them and remember the last one" is about the product.
    is_about_product = found[0].startswith("and ") and len(terms(before)) > 3
    is_reminder = rest.startswith("to ") or "forget" in found[0].lower()
    is_for_today = is_reminder and (len(terms(rest)) < 2 or any(map(is_order, beside)))
    return None if is_about_product or is_for_today else found


def _says_something(text: str) -> bool:
    return not ACKNOWLEDGEMENTS.issuperset(terms(text))


def _pointed_at(sentences: list[str], place: int) -> str:
    """ "Remember this." points to its neighbour, if that is more than a reaction."""
    if sentences[place].endswith(":"):
        return " ".join(sentences[place + 1 :])
    neighbours = [*sentences[max(place - 1, 0) : place], *sentences[place + 1 : place + 2]]
    return next(
        (each for each in neighbours if len(set(terms(each)) - ACKNOWLEDGEMENTS) > 1 and not _is_talk(each)), ""
    )


def _is_talk(sentence: str) -> bool:
    odds = kind_of(sentence).odds
    return odds["request"] + odds["question"] > 0.7 or (odds["chat"] > 0.7 and len(terms(sentence)) < 3)


def _finding(reply: Message, asking: Message, request: str) -> list[Draft]:
    """What the agent has just found out: the sentence that names a cause, with those that lean on it."""
    sentences = [each.replace("**", "") for each in split_sentences(own_words(reply.content))]
    telling = [each for each in sentences if len(terms(each)) > 2 and not each.endswith(("?", "？", ":"))]
    if not telling:
        return []
    start = sentences.index(max(telling, key=lambda each: bool(_CAUSE.search(each)) + kind_of(each).lasting))
    start -= start > 0 and points_back(sentences[start])
    passage = sentences[start : start + 1]
    for following in sentences[start + 1 : start + _FINDING_SENTENCES]:
        if following not in telling or not (points_back(following) or kind_of(following).lasting > 0.3):
            break
        passage.append(following)
    text = " ".join(passage)
    category = "lessons" if _CAUSE.search(text) or kind_of(text).category != "knowledge" else "knowledge"
    if is_standing(text):  # the user may have meant another part of the reply, so a rule waits for approval
        return [Draft(text, category, text, reply, is_asked=True)]
    return [Draft(text, category, request, asking, cited=(reply, text), is_asked=True)]


def asked_to_forget(message: Message) -> list[Draft]:
    sentences = split_sentences(own_words(message.content))
    topics = [(sentence, forget_topic(sentence)) for sentence in sentences]
    return [
        Draft(topic, "knowledge", sentence, message, is_retraction=True) for sentence, topic in topics if terms(topic)
    ]


def objections(turn: Turn) -> list[Draft]:
    """What was said just before tells which fact is meant."""
    if not turn.user or not bare_correction(said := own_words(turn.user.content)):
        return []
    before = "\n".join(message.content for message in (turn.earlier_user, turn.earlier_agent) if message)
    return [Draft(said, "knowledge", said, turn.user, about=" ".join(keywords(own_words(before[-1500:]))[:8]))]


def forget_topic(sentence: str) -> str:
    found = _FORGET.search(sentence)
    return re.split(r"[,;.!?](?: |$)| [-–—] ", found[1] or found[2])[0] if found else ""


def bare_correction(text: str) -> str:
    """What the speaker says it is, or empty."""
    found = _OBJECTION.fullmatch(text.strip())
    return found[1] if found and 0 < len(terms(found[1])) <= _MAX_TERMS else ""


def targets(correction: str, about: str, related: list[Fact]) -> dict[Fact, str]:
    """The facts that it may mean, each with its corrected wording. `about` is what was said just before."""
    new, _, old = correction.partition(" not ")
    new = new.rstrip(", ")
    label = {term for term in terms(f"{new} {old}") if term.isalpha()} - set(terms(" ".join(_stated(new))))
    fitting = {}
    for fact in (fact for fact in dict.fromkeys(related) if fact.status == ACTIVE):
        said = set(terms(fact.text))
        is_named = (label and label <= said) or (old and set(terms(old)) <= said)
        if (wording := _corrected(fact.text, new, old)) and (is_named or _overlap(about, fact, label) > 0):
            fitting[fact] = wording
    scores = {fact: _overlap(about, fact, label) for fact in fitting}
    return {fact: wording for fact, wording in fitting.items() if scores[fact] >= 0.75 * max(scores.values())}


def _stated(text: str) -> list[str]:
    return [value for some in values(text).values() for value in some]


def _overlap(about: str, fact: Fact, label: set[str]) -> float:
    return sum(rarity(term) for term in set(terms(about)) & set(terms(fact.text)) - label if rarity(term) > 0.5)


def _corrected(text: str, new: str, old: str) -> str:
    """With the one value or name of the same kind replaced. Empty if there is none, or more than one."""
    text = without_pinned_dates(text)
    had, given = values(text), values(new)
    swaps = [(was, min(given[kind])) for kind in given for was in had.get(kind, ()) if was not in given[kind]]
    if not given:
        kinds = {topic for term in terms(new) for topic in topics(term)}
        swaps = [(word, new) for word in dict.fromkeys(words(text)) if kinds.intersection(topics(stem(word)))]
    if old and re.search(rf"(?i)\b{re.escape(old)}\b", text):
        swaps = [swap for swap in swaps if swap[0].lower() in old.lower()] or [(old, new)]
    if len(swaps) != 1:
        return ""
    was, now = swaps[0]
    spelled = re.search(f"(?i){re.escape(now)}", new)
    return re.sub(rf"(?i)(?<!\w){re.escape(was)}(?!\w)", lambda _: spelled[0] if spelled else now, text, count=1)
