"""Telling the words that a person typed from what a host, a timer or a script sends in their place."""

import re

# "[Image #1]", "[Pasted text #2 +40 lines]", "[media attached 1/2: a.png]", "<media:audio>". Not a link or an index.
_PLACEHOLDER = (
    r"(?<![\w`\]])\[(?:(?:Image|Audio|Video|PDF|File|Attachment)(?: #?\d{1,4}|: [^\]\n]{1,300})"
    r"|(?:Pasted|\.{0,3}Truncated) (?:[Tt]ext|[Cc]ontent|~)[^\]\n]{0,40}"
    r"|media attached(?:\[\w{1,20}\]|[^\]\n]){0,1000}+|User sent media[^\]\n]{0,40})\](?!\() ?|<media:\w{1,20}> ?"
)
_TIMER_LABEL = (
    r"(?i)\s*(?:\[(?:cron|heartbeat|keep-?alive|scheduled(?: (?:task|job|run|prompt))?)(?::[^\]\n]{0,200})?\]"
    r"|<scheduled[-_]task\b)"
)

_PERSONA = r"(?i)\W{0,4}(?:system\W{1,4})?(?:you are|you're|act as|your (?:task|job|role) is)\b"
_MACHINE_PERSONA = (
    r"(?i)[^.\n]{0,80}\b(?:bot|classifier|generator|extractor|grader|parser|summari[sz]er|automated|unattended)\b"
)
_REPLY_FORMAT = (
    r"(?im)(?:^|[.!:] )\W{0,3}(?:(?:only )?(?:respond|reply|answer|return|output|print)\b[^.\n]{0,60}"
    r"\b(?:json|yaml|xml|nothing else|(?:one|a single) word)\b|(?:return|output|print|(?:respond|reply) with) only\b)"
)
_INPUT_SLOT = r"(?im)^(?:<\w{1,30}>|(?:input|text|diff|message|ticket|transcript):)|\bthe following\b"


def without_additions(prompt: str) -> str:
    """Without the marks that stand for attachments. Empty if it is labelled as a timer's."""
    if "[" not in prompt and "<" not in prompt:
        return prompt
    return "" if re.match(_TIMER_LABEL, prompt) else re.sub(_PLACEHOLDER, "", prompt).strip()


def is_template(prompt: str) -> bool:
    """Whether it has two marks of a prompt that a program fills in and reads the reply to. People use each alone."""
    prompt = prompt if len(prompt) < 4000 else f"{prompt[:2000]}\n{prompt[-2000:]}"
    if re.match(_PERSONA, prompt):
        return bool(re.match(_MACHINE_PERSONA, prompt) or re.search(_REPLY_FORMAT, prompt))
    return bool(re.search(_INPUT_SLOT, prompt) and re.search(_REPLY_FORMAT, prompt))
