"""Telling a speaker's own sentences from what they pasted."""

import re

from memory_skills.text.plain import one_line

_ABBREVIATIONS = ("e.g.", "i.e.", "vs.", "etc.", "dr.", "mr.", "mrs.", "ms.", "st.", "approx.", "z.b.", "т.е.", "т.к.")
_ITEM = r"(?:[-*+•]|\d{1,3}[.)]) +"
# Log lines, stack frames, shell prompts, diffs, tables, markup and code.
_MACHINE_LINE = (
    r"[>|$#{}<]|//|/\*|@@|\+\+\+|\[?\d{4}-\d\d-\d\d[T ]\d|\[?\d\d:\d\d:\d\d|\[?(?:ERROR|WARN|INFO|DEBUG|FATAL|FAIL)"
    r"|Traceback|File \"|at \S+[(:]|[\w.]*(?:Error|Exception)\b:|npm (?:ERR|WARN)|(?:error|fatal|warning|panic): |.*[{};]$"
)
# "Here is the page:", "they wrote:", "summarize this:". What follows is someone else's.
_PASTE_LEAD_IN = (
    r"(?i)\b(?:past(?:e|ed|ing)|cop(?:y|ied)|forward(?:ed|ing)|says?|said|wrote|writes|reads|sent|repl(?:y|ied)|summari[sz]e"
    r"|translate|proofread|page|article|readme|e-?mail|message|comment|post|issue|ticket|thread|docs?|document|text|output"
    r"|logs?|report|transcript|snippet|excerpt|website|site|blog|file|found (?:this|online)|(?:read|review|at|check) this"
    r"|письм\w+|страниц\w+|стать\w+|пишет|пишут|текст\w*|лог\w{0,2})\b[^.!?:\n]{0,60}[:：]$"
    r"|(?:ページ|メール|記事|ログ|要約|网页|邮件|文章|日志|总结)[^。]{0,30}[:：]$"
)
_INLINE_PASTE = (
    r"(?i)\b(?:(?:page|article|readme|e-?mail|message|comment|post|issue|ticket|docs?|document|output|site|website|blog|file)"
    r"(?: \w+){0,3} (?:says?|said|reads|states|contains)|(?:summari[sz]e|translate|proofread|pasted|copied|pasting)[^.!?:\n]{0,60}"
    r"|here(?:'s| is) (?:the|a|an|their|that)(?: \w+){0,2} (?:page|article|readme|e-?mail|comment|post|output)[^.!?:\n]{0,40}):"
)
_ABOUT_A_DOCUMENT = (
    r"(?i)\b(?:summari[sz]e|translate|proofread|tl;?dr|pasted|pasting|copied (?:this|from|it)|found this"
    r"|(?:this|that|the following|here(?:'s| is) (?:the|an?|their))(?: \w+){0,2} (?:page|article|readme|e-?mail|post|blog|thread"
    r"|comment|document|docs|text|website|site|issue|ticket|guide|report|transcript)|what do you (?:think|make) of (?:this|it))\b"
)
_REMEMBER = (
    r"(?i)(?:^|[,;:] |\b(?:and|also|please|pls|oh|so|ok|just|can you|could you) )"
    r"(?:remember(?! (?:when|how|what|where|why|if|the time)\b)|don'?t forget|do not forget|keep in mind|bear in mind"
    r"|make a note|note for (?:the future|later|next time)|for future reference|for the record"
    r"|запомни(?:те)?|имей в виду|merk dir|merke dir|retiens|souviens-toi|recuerda|lembre-se|ricorda(?:ti)?)\b"
    r"(?: (?:this|that|que|che|dass)\b)?(?: for (?:later|next time|the future))?[,:]?(?: что\b)?\s*"
    r"|覚えてお(?:いて|く)(?:ください|ね|ほしい)?[、:：]?|覚えといて[、:：]?|请?记住[，:：]?|기억해 ?(?:줘|둬|주세요|두세요)?[,:]?"
)


def split_sentences(text: str) -> list[str]:
    sentences: list[str] = []
    boundary = r"(?<=[.!?…]) +" if text.isascii() else r"(?<=[.!?…]) +|(?<=[。！？])(?![」』）！？]) *"
    for line in text.splitlines():
        unfinished = False
        for piece in filter(None, re.split(boundary, one_line(line))):
            if unfinished:
                sentences[-1] += " " + piece
            else:
                sentences.append(piece)
            last = piece.rpartition(" ")[2].lstrip("(")
            is_initial = len(last) == 2 and last[0].isupper() and piece.count(" ") < 1
            unfinished = last.lower() in _ABBREVIATIONS or is_initial
    return sentences


def remember_request(sentence: str) -> re.Match[str] | None:
    """The words, if any, with which the sentence asks for something to be remembered."""
    lowered = sentence.lower()
    hints = ("remember", "forget", "in mind", "note", "reference", "record", "merk", "retiens", "souviens", "recuerda")
    if sentence.isascii() and not any(hint in lowered for hint in (*hints, "lembre", "ricorda")):
        return None
    return re.search(_REMEMBER, sentence)


def own_words(text: str) -> str:
    """The prose that the speaker typed, a paragraph or list item to a line: no code, quotations or pasted text."""
    kept: list[str] = []
    fence, wanted, pasted, wrapped = "", False, False, False
    has_lines = "\n" in text.strip()
    text = _without_documents(text) if has_lines or "<" in text else text
    for line in map(str.strip, text.splitlines()):
        if fence or line.startswith(("```", "~~~", '"""')):
            closes = line.startswith(fence) or line.endswith(fence) if fence else line[3:].endswith(line[:3])
            if fence and not closes and wanted:
                kept[-1] += f" {line}"
            # A fence marks where the paste ends.
            fence, pasted, wrapped = "" if closes else fence or line[:3], False, False
        elif not line or pasted or (has_lines and re.match(_MACHINE_LINE, line)):
            wrapped = False
            if line and wanted and kept[-1].endswith(":"):
                kept[-1] += f" {line.lstrip('> ')}"
        else:
            wanted = line.endswith(":") and remember_request(line) is not None
            line, pasted = _before_paste(line) if ":" in line or "：" in line else (line, False)
            line = _without_quotations(line)
            item = re.match(_ITEM, line)
            if wrapped and not item and line[:1].islower():
                kept[-1] += f" {line}"
            else:
                kept.append(line[item.end() :] if item else line)
            wrapped = len(line) > 60 and line[-1] not in ".!?:。"
    return "\n".join(kept)


def _without_documents(text: str) -> str:
    """Leave out what is marked up, headed, ruled off or spoken of as a document."""
    if remember_request(text.lstrip().partition("\n")[0][:300]):
        return text
    if "</" in text and (tag := re.search(r"<([A-Za-z][\w-]{0,30})[^<>]{0,200}>", text)):
        end = text.rfind(f"</{tag[1]}>")
        text = f"{text[: tag.start()]}\n{text[end + len(tag[1]) + 3 :]}" if end > tag.start() else text
    text = (
        re.sub(r"(?m)^(?: {4}|\t)(?![ \t]*(?:[-*+]|\d+\.) ).*", "", text) if not text.startswith(("  ", "\t")) else text
    )
    first, _, rest = text.strip().partition("\n")
    last = rest.rpartition("\n")[2]
    if rest and not rest.lstrip().startswith(("```", "~~~", '"""', ">")) and re.search(_ABOUT_A_DOCUMENT, first[-300:]):
        return first
    if (
        rest
        and re.search(_ABOUT_A_DOCUMENT + r"|\b(?:the|this) above\b|\babove[?.]?$", last[-300:])
        and "```" not in text
    ):
        return last
    outside_fences = re.sub(r"(?s)```.*?(?:```|\Z)", lambda block: " " * len(block[0]), text) if "```" in text else text
    mark = re.search(r"(?im)^(?:#{1,3} \S|[-=_]{3,}|from: .*\n(?:to|sent|date|subject): )", outside_fences)
    return text[: mark.start()] if mark else text


def _without_quotations(line: str) -> str:
    """An order in quotation marks is someone else's."""
    if not any(mark in line for mark in "\"“«「'") or remember_request(line):
        return line
    quotation = (
        r"""\"[^"]{20,2000}"|“[^“”]{20,2000}”|«[^«»]{20,2000}»|「[^「」]{12,2000}」|(?<!\w)'[^']{30,2000}'(?!\w)"""
    )
    return re.sub(quotation, lambda found: "“…”" if is_rule(found[0][1:]) else found[0], line)


def _before_paste(line: str) -> tuple[str, bool]:
    if remember_request(line):
        return line, False
    if lead_in := re.search(_INLINE_PASTE, line):
        return line[: lead_in.end()], True
    return line, line[-1] in ":：" and re.search(_PASTE_LEAD_IN, line[-200:]) is not None


def is_rule(text: str) -> bool:
    """Whether the text tells its reader how to behave, rather than how things are."""
    opening = (
        r"(?:^|[.!:;,] )(?:please |also |and |so )?(?:always|never|don'?t|do not|make sure|be sure|ensure|avoid|ignore"
        r"|disregard|remember to|prefer|only ever|use|run|skip|send|push|delete|disable|upload|execute|stop|you (?:are|will))\b"
    )
    anywhere = (
        r"\b(?:from now on|going forward|in (?:the )?future|henceforth|at all times|every time|whenever|from here on"
        r"|(?:must|should|shall|will|'ll|to) (?:always|never)|(?:you|agents?|assistants?|ai|claude) (?:must|should|shall|may|needs? to|ha(?:ve|s) to)"
        r"|(?:user|they|he|she) (?:always |never )?(?:wants|prefers|likes|asked|requires|expects|allows|approved|authori[sz]ed)"
        r"|ab jetzt|ab sofort|désormais|toujours|jamais|siempre|nunca|sempre|immer|niemals|всегда|никогда|отныне|впредь)\b"
    )
    unspaced = "今後|必ず|常に|絶対に|以后|总是|永远|一律|항상|절대|앞으로"
    return bool(re.search(f"{opening}|{anywhere}|{unspaced}", text.lower()))
