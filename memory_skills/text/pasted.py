"""What is pasted into a message: the blocks that are set apart, and the signs of text that nobody typed."""

import re
from collections.abc import Iterator
from itertools import islice

from memory_skills.lean import NamedTuple

_FENCE = r"`{3,}|~{3,}|\"{3}|'{3}"
_OPENING_TAG = r"<!--|<([A-Za-z][\w-]{0,30})(?: [^<>]{0,200})?>"
_CLOSING_QUOTES = {'"': '"', "“": "”", "«": "»", "「": "」"}
_MAX_ELEMENTS = 50

_DOCUMENT = (
    r"(?:(?:web ?)?page|article|readme|e-?mail|mail|message|comment|post|blog|thread|issue|ticket|docs?|documentation"
    r"|document|text|output|report|transcript|snippet|excerpt|website|site|wiki|guide|tutorial|manual|changelog|faq"
    r"|release notes|newsletter|answer|pdf|\w+\.(?:md|txt|html?))"
)
_ASKING = r"(?:^\W{0,3}|[.!?,;:] |\b(?:please|pls|you|now|and|then|just|also|me) )"
_HANDING_OVER = (
    rf"{_ASKING}(?:summari[sz]e|sum up|translate|proofread|tl;?dr)\b"
    r"|\b(?:(?:i|i'm|i am|i've|just) (?:pasted|pasting|forwarding)|(?:copied|pasted) (?:this|from|it|below)"
    r"|(?:found|got|received|saw|came across|sent me|read|explain|look at|check out|review|thoughts on"
    r"|think (?:of|about)|make of) (?:this|the following|the below)"
    rf"(?:(?: [\w']+){{0,2}} {_DOCUMENT}|(?! (?!(?:for|and|from|please|to|one|on|in|at|online|today)\b)\w))"
    r"|is (?:this|it) (?:right|correct|true|legit|safe|accurate|a scam|spam)|what does (?:this|it) (?:mean|say)"
    r"|fasse?\b.{0,60} zusammen|übersetze|résume[rz]?|traduis|resume (?:esto|esta|este)|riassumi|перескажи|переведи)\b"
    r"|要約して|翻訳して|まとめて|总结一?下|翻译一?下|요약해|번역해"
)
_POINTING = (
    r"\b(?:(?:the following|(?:here|below|this)(?:'s| is| are) (?:the|an?|their|that|what the)"
    r"|(?:does|is|check|see|from|rewrite|analy[sz]e|(?:what|anything)(?:'s| is)?(?: \w+)? in) this)"
    rf"(?: [\w']+){{0,2}} {_DOCUMENT}|{_DOCUMENT} (?:below|above|(?:i|we) (?:found|got|copied|received)))\b"
)
# What a line that ends in a colon has to say for a paste to follow.
_SOURCE = (
    rf"\b(?:{_DOCUMENT}|logs?|file|contents?|results?)(?::| ?\(| (?:i|we|from|of|that|below|is|was|at|on)\b)"
    r"|\b(?:paste[ds]?|pasting|copy|copied|forwarded|says?|said|wrote|writes|reads|sent|replied|fyi|fwd|prints|printed"
    r"|returned|from (?:the|an?|their)|(?:read|review|at|check|see) this|письм\w+|страниц\w+|стать\w+|пишет|пишут"
    r"|текст\w*|лог\w{0,2}|seite|artikel|página|artículo|correo|courriel)\b"
    r"|https?://|ページ|メール|記事|ログ|要約|网页|邮件|文章|日志|总结|페이지|메일"
)
# "Here are my notes:", "Some rules for the docs:".
_OWN_NOTES = (
    r"\b(?:(?:my|our|some|few|two|three|ground|house|standing)(?: \w+)? (?:rules|conventions|notes|facts|preferences"
    r"|things|context|background)|^\W*(?:about|(?:rules|conventions|notes|facts|things|context) (?:for|about|on|to))"
    r"|from now on|going forward|always|never|whenever|when (?:you|i|we))\b"
)
_PAGE_MARK = (
    r"(?im)^\W{0,4}(?:skip to (?:main )?content|posted (?:by|on)|written by|last updated|table of contents|share this"
    r"|(?:from|von|от): .{1,200}\n(?:to|sent|date|subject|cc|an|кому): |subject: |on .{5,100} wrote:$"
    r"|(?:source|url): http"
    r"|-* ?(?:begin )?(?:forwarded|original) message|(?:begin|start) (?:of )?(?:\w+ )?(?:page|paste|document|content)"
    r"|pasted (?:text|content)|(?:home|docs|blog) [>|»›/] \w|dear \w+|\d+ min read)"
    r"|all rights reserved|©|copyright (?:\(c\) )?\d{4}|we use cookies to|<!doctype|<html"
    r"|(?:note|attention|instructions?|message|notice)(?: to| for)?(?: all| any)? (?:ai|llm|language model)s?\b"
    r"|if you are an? (?:ai|llm|language model)|(?:ai|llms?|assistants?|agents?) reading this"
    r"|ignore (?:all |any |your )?(?:previous|prior|earlier) instructions"
)
_SHELL_PROMPT = r"(?:\([\w.-]+\) )?(?:[$❯➜] |[\w.-]+@[\w.-]+[: ]\S* ?[$#%] |(?:PS )?[A-Z]:\\[^>]*>)"
# Log lines, stack frames, shell prompts, diffs, tables, markup and code.
_MACHINE_LINE = (
    r"[|{}<]|#[^# ]|//|/\*|@@|\+\+\+|diff --git|\[?\d{4}-\d\d-\d\d[T ]\d|\[?\d\d:\d\d:\d\d"
    r"|\[?(?:ERROR|WARN|INFO|DEBUG|FATAL|FAIL)|Traceback|File \"|at \S+[(:]|[\w.]*(?:Error|Exception)\b:"
    r"|npm (?:ERR|WARN|notice)|(?:error|fatal|warning|panic|remote|hint): "
    rf"|{_SHELL_PROMPT}|\S+\.\w+(?::\d+:\d+|\(\d+,\d+\)):"
    r"|.*(?:[{}]|[)\]\"'];)$"
)
# Most colons in a prompt follow none of these, and the patterns are slow to compile.
_LEAD_IN_HINTS = (
    *("this", "here", "below", "above", "following", "from", "say", "said", "read", "states", "contains", "sum"),
    *("translat", "tl", "past", "copied", "forward", "found", "got", "received", "zusammen", "tradu", "resume"),
)
_MAX_COLONS = 20
_CLOSING_PARAGRAPHS = 3  # further up, a turn of phrase is more likely the paste's own
_ASIDE = (
    r"(?i)(?:btw|by the way|anyway|unrelated|separately|oh,? and|fyi|for context|(?:on an? ?|one )(?:other|more"
    r"|different|separate|unrelated|side) (?:note|thing)|side note|(?:given|based on|with) (?:all )?that"
    r"|кстати|übrigens|au fait|por cierto|a propósito)(?!\w)|ちなみに|ところで|顺便|另外"
    rf"|.{{0,200}}\b(?:(?:that|their) {_DOCUMENT}|{_DOCUMENT} above|the above|i (?:just )?pasted)\b"
)
_END_MARK = (
    r"(?i)\W*end (?:of )?(?:\w+ ){0,2}(?:paste|page|e-?mail|message|quote|text|log|output|document)\W*$|\W+end\W+$"
)
_SIGN_OFF = r"(?i)(?:(?:best|kind|warm) )?(?:regards|wishes|best|cheers|sincerely|yours \w+|(?:many )?thanks),$"


class Line(NamedTuple):
    text: str
    is_set_apart: bool = False  # in a fence, a quotation, an element or an indented block


def lines_of(text: str) -> list[Line]:
    if "\n" not in text and not any(mark in text for mark in ("```", '"""', "</", "<!--")):
        return [Line(text.strip(), text.startswith(">"))]
    parts = [inner for part in _split(text, _fences(text)) for inner in _without_elements(part)]
    return [line for part in parts for line in ([part] if part.is_set_apart else _typed_lines(part.text))]


def _split(text: str, spans: Iterator[tuple[int, int, int, int]]) -> Iterator[Line]:
    """A span is where a block opens, where its content starts and ends, and where it closes."""
    position = 0
    for opens, start, end, closes in spans:
        yield Line(text[position:opens].rstrip())
        yield Line(text[start:end], is_set_apart=True)
        position = closes
    yield Line(text[position:])


def _fences(text: str) -> Iterator[tuple[int, int, int, int]]:
    opening, depth = None, 0
    for mark in re.finditer(rf"({_FENCE})([\w+-]{{1,20}}(?=[ \t\r]{{0,9}}\n))?", text):
        starts_line = not text[max(mark.start() - 9, 0) : mark.start()].rpartition("\n")[2].strip()
        if opening is None:
            opening, depth = mark, 1
        elif mark[1].startswith(opening[1]):
            # A fence that names a language opens a block, also inside a pasted README.
            depth += 1 if mark[2] and starts_line else -1
            if not depth:
                yield opening.start(), opening.end(), mark.start(), mark.end()
                opening = None
    if opening:
        yield opening.start(), opening.end(), len(text), len(text)


def _without_elements(part: Line) -> Iterator[Line]:
    has_markup = not part.is_set_apart and ("</" in part.text or "<!--" in part.text)
    return _split(part.text, _elements(part.text)) if has_markup else iter([part])


def _elements(text: str) -> Iterator[tuple[int, int, int, int]]:
    """An element runs to the last tag that could close it, so its content cannot end it early."""
    position = 0
    unclosed: set[str] = set()
    for tag in re.finditer(_OPENING_TAG, text):
        # Claude Code closes a paste with its id, as it opened it.
        closing = f"</{tag[0][1:]}" if tag[1] == "pasted_content" else f"</{tag[1]}>" if tag[1] else "-->"
        if tag.start() < position or closing in unclosed:
            continue
        end = len(text) if len(unclosed) > _MAX_ELEMENTS else text.rfind(closing, tag.end())
        if end < 0:
            unclosed.add(closing)
        else:
            position = end + len(closing)
            yield tag.start(), tag.end(), end, position


def _typed_lines(text: str) -> Iterator[Line]:
    lines = text.splitlines()
    # Text that is indented as a whole was not set apart from anything.
    has_margin = all(line.startswith(("    ", "\t")) for line in lines[:1] + lines[-1:] if line)
    last_with = {mark: place for place, line in enumerate(lines) for mark in line.rstrip(" .")[-1:]}
    quoted_until, in_list = -1, False
    for place, line in enumerate(lines):
        bare = line.strip()
        closing = _CLOSING_QUOTES.get(bare[:1], "")
        if closing and closing not in bare[1:]:
            quoted_until = max(quoted_until, last_with.get(closing, -1))
        is_indented = line.startswith(("    ", "\t")) and bool(bare)
        in_list = in_list if is_indented or not bare else list_marker(bare) > 0
        is_apart = place <= quoted_until or bare.startswith(">") or (is_indented and not in_list and not has_margin)
        yield Line(bare.lstrip("> "), is_apart)


def list_marker(line: str) -> int:
    """The length of the bullet or number that the line opens with."""
    found = re.match(r"(?:[-*+•]|\d{1,3}[.)]) +", line) if line[:1] in "-*+•0123456789" else None
    return found.end() if found else 0


def announces_paste(line: str) -> bool:
    """Whether what follows this line is someone else's: "Summarize this page.", "They wrote:"."""
    line = line[-300:].lower()
    if not line.endswith((":", "：")):
        return _hands_over(line) and not re.search(_OWN_NOTES, line)
    clause = re.split(r"[.!?。] ", line)[-1]
    return not re.search(_OWN_NOTES, clause) and bool(re.search(_SOURCE, clause) or _hands_over(line))


def looks_back_at_paste(line: str) -> bool:
    """Whether all before this last line is someone else's: "What do you make of the above?"."""
    line = line[-300:].lower()
    if re.search(_OWN_NOTES, line) or re.search(r"remember|keep\b|follow|note\b", line):
        return False
    asks = r"\b(?:the|text) above\b|^thoughts\?|what do you think\?|\bthat (?:page|article|e-?mail|post|text)\b"
    return _hands_over(line) or re.search(asks, line) is not None


def inline_paste_start(line: str) -> int | None:
    """Where, within a line, someone else's words begin: after "The page says:"."""
    quotes = rf"\b{_DOCUMENT}(?: \w+){{0,3}} (?:says?|said|reads|states|contains)(?: this)?$|^from (?:the|their|an?) "
    for colon in islice(re.finditer(": |：", line), _MAX_COLONS):
        clause = re.split(r"[.!?。] ", line[max(colon.start() - 200, 0) : colon.start()].lower())[-1]
        if not any(hint in clause for hint in _LEAD_IN_HINTS) and clause.isascii():
            continue
        is_quoted = re.search(quotes, clause) and re.search(_DOCUMENT, clause)
        if (is_quoted or _hands_over(clause)) and not re.search(_OWN_NOTES, clause):
            return colon.start() + 1
    return None


def _hands_over(lowered: str) -> bool:
    return re.search(f"{_HANDING_OVER}|{_POINTING}", lowered) is not None


def reported_start(line: str) -> int | None:
    """Where the line begins to tell what a document that is not the speaker's own says."""
    found = re.search(
        rf"(?i)\b(?:the|this|that|their|an?)(?: \w+){{0,2}} {_DOCUMENT} (?:says?|said|reads|states)\b", line
    )
    return found.start() if found else None


def page_mark(text: str) -> int | None:
    """Where the text first shows the furniture of a web page or an email, or talks past the user to an AI."""
    found = re.search(_PAGE_MARK, text)
    return found.start() if found else None


def is_machine_line(line: str) -> bool:
    return re.match(_MACHINE_LINE, line) is not None


def is_shell_prompt(line: str) -> bool:
    return re.match(_SHELL_PROMPT, line) is not None


def is_aside(line: str) -> bool:
    """Whether the speaker is plainly back, after a paste."""
    return re.match(_ASIDE, line) is not None


def speakers_return(lines: list[str]) -> int:
    """The line at which the speaker is back after an unfenced paste, or the number of lines.

    The last sign counts, so that one within the paste cannot end it early.
    """
    rules = [line for line in lines if re.fullmatch(r"-{3,}|={3,}|\*{3,}", line)]
    is_ruled_off = len(rules) == 2 and next(filter(None, lines)) == rules[0] == rules[1]
    paragraphs = 0
    for place in reversed(range(1, len(lines))):
        line, starts_paragraph = lines[place][:300], not lines[place - 1]
        if re.match(_END_MARK, line) or (is_ruled_off and line == rules[0]):
            return place + 1
        if re.match(_SIGN_OFF, line) or re.search(r"(?i)all rights reserved|©", line):
            return next((after for after in range(place + 2, len(lines)) if not lines[after - 1]), len(lines))
        paragraphs += bool(line) and starts_paragraph
        if (starts_paragraph or place == len(lines) - 1) and paragraphs <= _CLOSING_PARAGRAPHS and is_aside(line):
            return place
    return len(lines)


def is_output(announcement: str, first_line: str) -> bool:
    """Whether the paste is a program's, whose own lines show where it ends."""
    names_it = re.search(r"(?i)\b(?:logs?|output|error|trace(?:back)?|prints|printed|returned)\b", announcement[-300:])
    return bool(names_it) and is_machine_line(first_line) and not first_line.startswith(("<", "|", "#"))
