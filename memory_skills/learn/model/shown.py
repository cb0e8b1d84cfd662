"""What a model is shown of a turn: the user's own words, and as much of the replies as is worth its tokens."""

import re

from memory_skills.learn.engine import Turn
from memory_skills.store.files import Json
from memory_skills.text.secrets import redact
from memory_skills.text.sentences import own_words

MAX_USER_CHARS, MAX_AGENT_CHARS = 8000, 2400
_BEFORE_CHARS, _BEFORE_A_LONG_MESSAGE_CHARS, _SHORT_MESSAGE_CHARS = 1200, 400, 300
_OPTION = r"(?im)^[#\s(]*(?:\d{1,2}[.)]|[a-e][.)]|(?:option|variant|вариант|方案|案) ?\w).{1,140}"


def shown_turn(number: int, turn: Turn) -> Json:
    """The first turn of a request brings what went before it. The others have that above them."""
    said = own_words(turn.user.content, keep_markers=True) if turn.user else ""
    room = _BEFORE_CHARS if len(said) < _SHORT_MESSAGE_CHARS else _BEFORE_A_LONG_MESSAGE_CHARS
    before = turn.earlier_agent if number == 1 else None
    asked = turn.earlier_user if number == 1 and not turn.user else None
    texts = {
        "user_before": both_ends(own_words(asked.content), _BEFORE_A_LONG_MESSAGE_CHARS) if asked else "",
        "agent_before": both_ends(prose(before.content), room) if before else "",
        "user_name": turn.user.name if turn.user else "",
        "user": both_ends(said, MAX_USER_CHARS),
        "agent": both_ends(prose(turn.agent.content), MAX_AGENT_CHARS) if turn.agent else "",
    }
    return {"turn": number} | {speaker: redact(text) for speaker, text in texts.items() if text}


def prose(reply: str) -> str:
    """Without markup, and with only the opening of a long block of code. A short one is often the command to know."""
    reply = re.sub(r"(?s)```[\w+-]*\n?(.*?)(?:```|\Z)", lambda block: _opening(block[1]), reply)
    reply = re.sub(r"\[([^\[\]\n]{1,200})\]\([^()\n]{1,500}\)", r"\1", reply).replace("**", "")
    return "\n".join(filter(None, (" ".join(line.split()).lstrip("# ") for line in reply.splitlines())))


def both_ends(text: str, limit: int) -> str:
    """A finding tends to open or close a reply. Options in between are kept, since the user may pick one."""
    if len(text) <= limit:
        return text
    end = limit // 2
    options = "\n".join(re.findall(_OPTION, text[end:-end]))[:end]
    return "\n".join(filter(None, [text[:end], "…", options, "…" * bool(options), text[-end:]]))


def _opening(code: str) -> str:
    return code if len(code) <= 200 else f"{code[:120]}…\n"
