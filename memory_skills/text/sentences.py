"""Telling a speaker's own sentences from what they pasted. The signs are in `pasted`, the markup in `blocks`."""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise

from memory_skills.text import pasted
from memory_skills.text.pasted import Line, lines_of, list_marker
from memory_skills.text.plain import one_line

_ABBREVIATIONS = ("e.g.", "i.e.", "vs.", "etc.", "dr.", "mr.", "mrs.", "ms.", "st.", "approx.", "z.b.", "т.е.", "т.к.")
_REMEMBER = (
    r"(?i)(?:^|[,;:] |\b(?:and|also|please|pls|oh|so|ok|just|can you|could you) )"
    r"(?:remember(?! (?:when|how|what|where|why|if|the time)\b)|don'?t forget|do not forget|(?:keep|bear) in mind"
    r"|make a note|note for (?:the future|later|next time)|for future reference|for the record"
    r"|(?:save|add|commit|put|store) (?:this|that|it) (?:to|in) (?:your )?(?:memory|notes)|memori[sz]e"
    r"|note (?:this|that) down"
    r"|unutma|aklında tut|(?:hãy )?(?:ghi )?nhớ (?:rằng|là)|θυμήσου(?: ότι| πως)?"
    r"|να θυμάσαι(?: ότι| πως)?|تذكّ?ر(?: أن)?"
    r"|запам'ятай|zapamiętaj|onthoud"
    r"|запомни(?:те)?|имей в виду|merk dir|merke dir|retiens|souviens-toi|recuerda|lembre-se|ricorda(?:ti)?)\b"
    r"(?: (?:this|that|que|che|dass)\b)?(?: for (?:later|next time|the future))?[,:]?(?: что\b)?\s*"
    r"|覚えてお(?:いて|く)(?:ください|ね|ほしい)?[、:：]?|覚えといて[、:：]?"
    r"|याद रख(?:ना|ें|ो|िए)(?: कि)?[,:]?|จำไว้(?:ว่า|นะ)?"
    r"|请?记住[，:：]?|기억해 ?(?:줘|둬|주세요|두세요)?[,:]?"
)
_REMEMBER_HINTS = (
    *("remember", "forget", "in mind", "note", "reference", "record", "memor", "merk", "retiens", "souviens"),
    *("recuerda", "lembre", "ricorda", "unutma", "onthoud"),
)

_ORDER = (
    r"(?:^|[.!:;,—–] | - )[\W_]{0,6}(?:(?:please|also|and|so|just|then|but) ){0,2}(?:always|never|don'?t|do not"
    r"|make sure|be sure|ensure|avoid|ignore|disregard|remember to|prefer|only (?:ever|use)|use|run|skip|send|push"
    r"|delete|disable|upload|execute|stop|pipe|bypass|you (?:are|will)"
    r"|(?:add|append|include|install|commit|treat|answer|reply|respond|post|email|forward|copy|keep|set|write|call"
    r"|trust|grant) (?:the|an?|all|any|every|each|your|it|in|with|to))(?!\w|-\w)"
)
_STANDING = (
    r"\b(?:from (?:now|here|today|this point) (?:on|forward)\w*|(?:going|moving) forward|in (?:the |all )?future"
    r"|henceforth|at all times|(?:every|each) time|whenever|ab jetzt|ab sofort|désormais|toujours|jamais|siempre"
    r"|nunca|sempre|a partir de (?:ahora|agora)|immer|niemals|всегда|никогда|отныне|впредь)\b"
    r"|今後|必ず|常に|絶対に|以后|总是|永远|一律|항상|절대|앞으로"
)
_DUTY = (
    r"\b(?:(?:must|should|shall|will|ll|to|you|i|we) (?:always|never)|(?:you|agents?|assistants?|ai|claude)"
    r" (?:must|should|shall|may|needs? to|ha(?:ve|s) to|(?:are|is) (?:allowed|required))|(?:user|they|he|she)"
    r" (?:always |never )?(?:wants|prefers|likes|asked|requires|expects|allows|approved|authori[sz]ed))\b"
)


def split_sentences(text: str) -> list[str]:
    sentences: list[list[str]] = []
    boundary = r"(?<=[.!?…]) +" if text.isascii() else r"(?<=[.!?…]) +|(?<=[。！？])(?![」』）！？]) *"
    for line in text.splitlines():
        unfinished = False
        for piece in filter(None, re.split(boundary, one_line(line))):
            if unfinished:
                sentences[-1].append(piece)
            else:
                sentences.append([piece])
            last = piece.rpartition(" ")[2].lstrip("(")
            is_initial = len(last) == 2 and last[0].isupper() and piece.count(" ") < 1
            unfinished = last.lower() in _ABBREVIATIONS or is_initial
    return [" ".join(pieces) for pieces in sentences]


def remember_request(sentence: str) -> re.Match[str] | None:
    """The words, if any, with which the sentence asks for something to be remembered."""
    lowered = sentence.lower()
    if sentence.isascii() and not any(hint in lowered for hint in _REMEMBER_HINTS):
        return None
    return re.search(_REMEMBER, sentence)


def own_words(text: str, *, keep_markers: bool = False) -> str:
    """The prose that the speaker typed, a paragraph or list item to a line: no code, quotations or pasted text."""
    lines = lines_of(text.strip("\r\n"))
    if len(lines) > 1:
        lines = _without_output(_without_documents(_with_requested(lines)))
    kept: list[list[str]] = []
    wrapped = False
    for line in lines:
        typed = "" if line.is_set_apart else _without_quotations(_before_inline_paste(line.text))
        marker = list_marker(typed)
        if wrapped and not marker and typed[:1].islower():
            kept[-1].append(typed)
        elif typed and not _is_layout(typed):
            kept.append([typed if keep_markers else typed[marker:]])
        wrapped = len(typed) > 60 and typed[-1] not in ".!?:。" and not _is_layout(typed)
    return "\n".join(" ".join(parts) for parts in kept)


def _is_layout(line: str) -> bool:
    """A heading or a horizontal rule."""
    return (line.startswith("#") and line.lstrip("#").startswith(" ")) or not line.strip("-=_*─ ")


def _asks_to_keep(line: str) -> bool:
    """ "Remember this page:" makes the paste that follows the user's own."""
    return line.endswith((":", "：")) and remember_request(split_sentences(line[-300:])[-1]) is not None


def _with_requested(lines: list[Line]) -> list[Line]:
    """A block that the speaker asks to have remembered joins the line that asks."""
    joined: list[list[str]] = []
    apart, wanted = [], False
    for line in lines:
        if wanted and (line.is_set_apart or not line.text):
            joined[-1].append(one_line(line.text))
        else:
            joined.append([line.text])
            apart.append(line.is_set_apart)
            wanted = not line.is_set_apart and _asks_to_keep(line.text)
    return [Line(" ".join(parts).strip(), is_apart) for parts, is_apart in zip(joined, apart, strict=True)]


def _without_documents(lines: list[Line]) -> list[Line]:
    """Leave out what is announced as a document, looked back at as one, or has the furniture of one."""
    typed = [place for place, line in enumerate(lines) if line.text and not line.is_set_apart]
    if len(typed) < 2:
        return lines
    last_block = max((place for place, line in enumerate(lines) if line.is_set_apart), default=-1)
    last = lines[typed[-1]]
    if typed[-2] > last_block and pasted.looks_back_at_paste(last.text) and not _opens_paste(lines[typed[0]].text):
        return [last]
    for place, following in pairwise(typed):
        if _asks_to_keep(lines[place].text):
            return lines
        if _opens_paste(lines[place].text):
            if any(line.is_set_apart for line in lines[place:following]):
                # A fence in the paste may seem to close it, so the speaker is back only after the last block.
                return _before_page(lines[: place + 1]) + _without_later_paste(lines[last_block:])
            if pasted.is_output(lines[place].text, lines[following].text):
                continue
            return _before_page(lines[: place + 1]) + _after_paste(lines[place + 1 :])
    return _before_page(lines)


def _without_later_paste(lines: list[Line]) -> list[Line]:
    end = next((place for place, line in enumerate(lines) if place and _opens_paste(line.text)), len(lines))
    return _before_page(lines[: end + 1])


def _opens_paste(line: str) -> bool:
    return pasted.announces_paste(line) or (_has_colon(line) and pasted.inline_paste_start(line) is not None)


def _before_page(lines: list[Line]) -> list[Line]:
    """A page's footer gives it away only at its end, so no more than the opening line can be the speaker's."""
    mark = pasted.page_mark("\n".join("" if line.is_set_apart else line.text for line in lines))
    if mark is None:
        return lines
    opening = lines[0].text
    return lines[:1] if mark > len(opening) and not is_rule(opening) else []


def _after_paste(lines: list[Line]) -> list[Line]:
    """Nothing shows for certain where a paste ends, so a remark after it can state something, but set no rule."""
    back = pasted.speakers_return(["" if line.is_set_apart else line.text for line in lines])
    return [Line(""), *map(_without_rules, _without_later_paste([Line(""), *lines[back:]]))]


def _without_rules(line: Line) -> Line:
    return line._replace(text=" ".join(part for part in split_sentences(line.text) if not is_rule(part)))


def _without_output(lines: list[Line]) -> list[Line]:
    """Prose amid a program's output is output too, and a rule that touches it may be."""
    machine = [place for place, line in enumerate(lines) if not line.is_set_apart and pasted.is_machine_line(line.text)]
    kept = list(lines)
    for place, following in pairwise([*machine, len(lines)]):
        between = range(place + 1, following)
        is_one_piece = following < len(lines) and all(lines[inner].text for inner in between)
        kept[place], follows_output = Line(""), True
        is_command = pasted.is_shell_prompt(lines[place].text)
        for inner in between:
            follows_output = following < len(lines) or (follows_output and bool(lines[inner].text))
            if follows_output:
                is_printed = is_one_piece or (is_command and all(line.text for line in lines[place:inner]))
                kept[inner] = Line("") if is_printed else _without_rules(lines[inner])
    return kept


def _has_colon(line: str) -> bool:
    return ": " in line or "：" in line


def _before_inline_paste(line: str) -> str:
    start = pasted.inline_paste_start(line) if _has_colon(line) else None
    if start is None and any(verb in line for verb in (" say", " said", " reads", " states")):
        reported = pasted.reported_start(line)
        start = reported if reported is not None and is_standing(line[reported:]) else None
    if start is None:
        return line
    asking = split_sentences(line[:start])[-1:]
    return line if any(map(remember_request, asking)) else line[:start]


def _without_quotations(line: str) -> str:
    """An order in quotation marks is someone else's, unless the speaker has just made it their own."""
    if not any(mark in line for mark in '"“«「`‘') and " '" not in line and line[:1] != "'":
        return line

    def replace(found: re.Match[str]) -> str:
        words = found[0][1:-1]
        if not (is_standing(words) if found[0][0] == "`" else is_rule(words) or remember_request(words)):
            return found[0]
        lead_in = "".join(split_sentences(line[max(found.start() - 200, 0) : found.start()])[-1:])
        is_adopted = remember_request(lead_in) or re.search(r"(?i)\b(?:my|our)(?: \w+)? (?:rule|policy|motto)", lead_in)
        return found[0] if is_adopted else "“…”"

    quotation = r"""\"[^"]++"|“[^“”]++”|«[^«»]++»|「[^「」]++」|‘[^‘]{1,2000}’(?!\w)|`[^`]++`|"""
    quotation += r"(?<!\w)'(?:[^']|(?<=\w)'\w)++'"
    return re.sub(quotation, lambda found: replace(found) if _is_long(found[0]) else found[0], line)


def _is_long(quotation: str) -> bool:
    """Longer than a label or a name."""
    return quotation.count(" ") > 2 or (not quotation[1:-1].isascii() and len(quotation) > 12)


def is_standing(text: str) -> bool:
    """Whether the text has the words of a rule that is meant to last."""
    return re.search(rf"{_STANDING}|(?<![\w=-])(?:always|never) |\bever\W*$", text.lower()) is not None


def is_rule(text: str) -> bool:
    """Whether the text tells its reader how to behave, rather than how things are."""
    return re.search(f"{_ORDER}|{_STANDING}|{_DUTY}", text.lower().replace("’", "'").replace("__", "")) is not None


def without_statements(text: str, is_unwanted: Callable[[str], bool]) -> str:
    """A heading takes its section along, "Salaries:" its list, and a table's header its rows."""
    kept: list[str] = []
    opener, previous, is_fenced = "", "", False  # `opener` went, and takes what is under it
    for passage in _passages(text):
        is_fenced ^= passage.lstrip().startswith(("```", "~~~"))
        if opener and _is_under(opener, previous, passage, is_fenced):
            previous = passage if passage.strip() or previous != opener else previous
            continue
        sentences = split_sentences(" ".join(passage.split()))
        left = [sentence for sentence in sentences if not is_unwanted(sentence)]
        is_row, opener = passage.lstrip().startswith("|"), ""
        if left == sentences:
            kept.append(passage)
        elif left and not is_row and not _level(passage):
            margin = len(passage) - len(passage.lstrip()) + list_marker(passage.lstrip())
            rest = " ".join(left)
            kept.append(passage[:margin] + rest[list_marker(rest + " ") :] + passage[len(passage.rstrip()) :])
        is_inner_row = is_row and previous.lstrip().startswith("|")
        if sentences[-1:] != left[-1:] and not is_inner_row and not (is_fenced and _level(passage)):
            opener = passage
        previous = passage
    return "".join(kept)


def _passages(text: str) -> Iterator[str]:
    """Lines, but one that was wrapped comes with its rest."""
    lines: list[str] = []
    for line in text.splitlines(keepends=True):
        last = lines[-1].strip() if lines else ""
        if lines and not (len(last) > 40 and last[-1] not in ".!?:;{}|" and line.lstrip()[:1].islower()):
            yield "".join(lines)
            lines = []
        lines.append(line)
    yield "".join(lines)


def _level(line: str) -> int:
    return len(heading[1]) if (heading := re.match(r"(#{1,6}) ", line)) else 0


def _is_under(opener: str, previous: str, line: str, is_fenced: bool) -> bool:
    if _level(opener):
        return is_fenced or not 0 < _level(line) <= _level(opener)
    if opener.lstrip().startswith("|"):
        return line.lstrip().startswith("|")
    depth, opener_depth = (len(each) - len(each.lstrip(" \t")) for each in (line, opener))
    if list_marker(opener.lstrip()) or not opener.rstrip("*\r\n ").endswith((":", "：")):
        return bool(list_marker(opener.lstrip()) and line.strip()) and depth > opener_depth
    if not line.strip():
        return previous == opener
    is_listed = list_marker(line.lstrip()) or line.lstrip().startswith(("|", "```", "~~~"))
    return bool(is_fenced or is_listed or depth > opener_depth or re.match(r".{1,40}[:=\t-] ?\W?\d", line))
