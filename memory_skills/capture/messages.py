"""A message as the journal holds it, and how raw text becomes one."""

import re
from datetime import UTC, datetime

from memory_skills.capture.typed import without_additions
from memory_skills.errors import MemskillsError
from memory_skills.lean import NamedTuple
from memory_skills.store.facts import now
from memory_skills.text.plain import digest, one_line, visible
from memory_skills.text.secrets import redact

USER = "user"
AGENT = "assistant"
FAILED = "failed"  # a command that failed
FIXED = "fixed"  # a command that failed, and the form in which it then worked

MAX_MESSAGE_CHARS = 100_000

# Our own injected text, and what hosts put into a prompt.
_UNSPOKEN_TAGS = (
    r"memskills|system[-_]reminder|ide_\w+|bash-(?:input|stdout|stderr)|command-(?:name|message|args|contents)"
    r"|local-command-\w+|task-notification|user-prompt-submit-hook|hook_context|teammate-message|tool_use_error"
    r"|tool[-_](?:result|output)|function_results|persisted-output|agent-message"
)


class Message(NamedTuple):
    session: str
    time: str
    role: str
    content: str
    name: str = ""
    clocked: bool = False  # the time is when we saw it, not one that came with it
    host: str = ""  # the agent that it was said to, if known
    model: str = ""  # "provider/model", where that agent can talk to several providers

    @property
    def key(self) -> str:
        """Equal for the same words in the same session, whenever they were seen."""
        return digest(self.session, self.role, self.name, " ".join(self.content.split()))

    @property
    def id(self) -> str:
        return digest(self.key, self.time)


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


def spoken(session: str, role: str, text: str, time: str = "", name: str = "") -> Message | None:
    """The message to record, or None when nothing is left of it."""
    content = without_additions(clean(text)) if role == USER else clean(text)
    session, name = redact(one_line(session[:200])), redact(one_line(name[:80]))
    return Message(session, time or now(), role, content, name, clocked=not time) if content else None


def text_of(content: object) -> str:
    """The text of a string, or of a list of content blocks."""
    if isinstance(content, list):
        texts = (block.get("text") if isinstance(block, dict) else block for block in content)
        return "\n".join(text for text in texts if isinstance(text, str))
    return content if isinstance(content, str) else ""


def parse_time(value: object) -> str:
    """ISO 8601 to the second, with an offset. A time without one is UTC."""
    if value in (None, ""):
        return ""
    try:
        if isinstance(value, int | float):
            parsed = datetime.fromtimestamp(value / 1000 if value > 1e11 else value, UTC)
        else:
            parsed = datetime.fromisoformat(str(value).strip().upper())
        if not 1900 < parsed.year < 9000:
            raise ValueError
    except (ValueError, OverflowError, OSError):
        raise MemskillsError(f'"time" is {value!r}; write it like 2026-03-02T09:14:00+00:00') from None
    return (parsed if parsed.tzinfo else parsed.replace(tzinfo=UTC)).isoformat(timespec="seconds")
