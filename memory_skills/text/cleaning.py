"""Only what the speaker said: without private passages, secrets, or what a host, a timer or a script adds."""

import re

from memory_skills.text.plain import visible
from memory_skills.text.secrets import redact

MAX_MESSAGE_CHARS = 100_000

# Our own injected text, and what hosts put into a prompt.
_UNSPOKEN_TAGS = (
    r"memskills|system[-_]reminder|ide_\w+|bash-(?:input|stdout|stderr)|command-(?:name|message|args|contents)"
    r"|local-command-\w+|task-notification|user-prompt-submit-hook|hook_context|teammate-message|tool_use_error"
    r"|tool[-_](?:result|output)|function_results|persisted-output|agent-message"
)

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


def clean(text: str) -> str:
    """Only what the speaker said, with secrets masked."""
    text = visible(text[: 20 * MAX_MESSAGE_CHARS])
    if "<" in text:
        text = _without_unspoken(without_private(text))
    if "[Request interrupted" in text:
        text = re.sub(r"\[Request interrupted[^\]\n]{0,80}\]", "", text)
    # Masked before it is cut, so that the cut cannot leave half a secret.
    text = redact(text[: MAX_MESSAGE_CHARS + 10_000]).strip()
    if len(text) > MAX_MESSAGE_CHARS:
        return f"{text[:MAX_MESSAGE_CHARS]}\n[cut at {MAX_MESSAGE_CHARS:,} characters]"
    return text


def without_private(text: str) -> str:
    """An unclosed <private> runs to the end."""
    if "private" not in text.lower():
        return text
    kept, position, depth = [], 0, 0
    for tag in re.finditer(r"(?i)< ?(/?) ?private(?:\s[^<>]{0,300})?>", text):
        if not depth and not tag[1]:
            kept.append(text[position : tag.start()])
        if depth or not tag[1]:
            position, depth = tag.end(), depth + (-1 if tag[1] else 1)
    return "".join(kept) + ("" if depth else text[position:])


def _without_unspoken(text: str) -> str:
    kept: list[str] = []
    position, inside, depth = 0, "", 0
    closed: dict[str, int] = {}  # how much was kept when each tag last closed
    for tag in re.finditer(rf"(?i)<(/?)({_UNSPOKEN_TAGS})(?: [^<>\n]{{0,300}})?>", text):
        closes, name = bool(tag[1]), tag[2].lower()
        if not inside and not closes:
            kept.append(text[position : tag.start()])
            position, inside, depth = tag.start(), name, 1
        elif name == inside:
            depth += -1 if closes else 1
            if not depth:
                position, inside, closed[name] = tag.end(), "", len(kept)
        elif not inside and name in closed:
            # The earlier closing tag was part of the content.
            del kept[closed[name] :]
            position = tag.end()
    # An unclosed tag in mid-sentence is someone talking about the tag.
    mentioned = inside and kept[-1].rpartition("\n")[2].strip()
    return "".join(kept) + (text[position:] if mentioned or not inside else "")


def text_of(content: object) -> str:
    """The text of a string, or of a list of content blocks."""
    if isinstance(content, list):
        texts = (block.get("text") if isinstance(block, dict) else block for block in content)
        return "\n".join(text for text in texts if isinstance(text, str))
    return content if isinstance(content, str) else ""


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
