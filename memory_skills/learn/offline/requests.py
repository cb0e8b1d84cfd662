"""Explicit requests to remember or to forget, which are honoured whatever the engine thinks."""

import re

from memory_skills.capture.guidance import Guidance
from memory_skills.capture.messages import Message
from memory_skills.learn.interface import Note
from memory_skills.learn.offline.clauses import tidy
from memory_skills.learn.offline.kinds import kind_of
from memory_skills.learn.offline.plain_words import bare_correction
from memory_skills.text.keywords import keywords
from memory_skills.text.sentences import own_words, remember_request, split_sentences
from memory_skills.text.words import terms

_FORGET = re.compile(
    r"(?i)(?:^|[,:] |\b(?:please|also|and|can you|could you|you can|just) )(?:"
    r"(?:forget|scrap|scratch|disregard|unlearn) (?:what|everything"
    r"|anything) (?:i|we)(?:'ve)? (?:said|told you) (?:about|on)"
    r"|forget (?:that|the (?:fact|note|rule|memory|bit|thing|part) (?:that|about))"
    r"|забудь(?:те)?,? (?:то, |всё, |все, )?что(?: я говорила? (?:про"
    r"|об?))?) (.+)|^(.+?)(?:のこと|の件|という話)は忘れて"
)


def asked_to_remember(message: Message, guidance: Guidance) -> list[Note]:
    sentences, notes = split_sentences(own_words(message.content)), []
    for place, sentence in enumerate(sentences):
        found = remember_request(sentence)
        if not found and guidance.wants(sentence) and not sentence.endswith(("?", "？")):
            notes.append(Note(tidy(sentence), kind_of(sentence).category, sentence, message))
        if not found or (sentence.endswith("?") and not re.search(r"(?i)(?:can|could) you|please", sentence)):
            continue
        rest = " ".join(filter(None, [sentence[: found.start()].strip(), sentence[found.end() :].rstrip("?")]))
        quote, category = sentence, ""
        if not terms(rest):
            # "Remember this." points to its neighbour.
            ahead = sentences[place + 1 :] if sentence.endswith(":") else sentences[place + 1 : place + 2]
            quote = rest = " ".join(ahead if sentence.endswith(":") or not place else sentences[place - 1 : place])
        elif rest.startswith("to "):
            rest, category = f"Remember {rest}", "preferences"
        if terms(rest):
            notes.append(Note(tidy(rest), category or kind_of(rest).category, quote, message))
    return notes


def asked_to_forget(message: Message) -> list[Note]:
    sentences = split_sentences(own_words(message.content))
    topics = [(sentence, forget_topic(sentence)) for sentence in sentences]
    return [Note(topic, "knowledge", sentence, message, retracts=True) for sentence, topic in topics if terms(topic)]


def objections(message: Message, before: str) -> list[Note]:
    """`before` is what was said just earlier, by which the classifier finds the fact that is meant."""
    said = own_words(message.content)
    about = " ".join(keywords(own_words(before[-1500:]))[:8])
    return [Note(said, "knowledge", said, message, about=about)] if bare_correction(said) else []


def forget_topic(sentence: str) -> str:
    found = _FORGET.search(sentence)
    return re.split(r"[,;.!?](?: |$)| [-–—] ", found[1] or found[2])[0] if found else ""
