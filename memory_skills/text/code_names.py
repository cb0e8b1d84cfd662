"""The paths and identifiers that a sentence may name. Whether a repository has them is for its code to say."""

import re
from collections.abc import Iterator

PATH, SYMBOL = "path", "symbol"

# ASCII, since Japanese and Chinese put no space around a name. A name in other letters needs a space, or backticks.
_TOKEN = r"(?:[A-Za-z0-9_.$@~+/\\:\[\]-]|(?<=/)\([\w-]+\)(?=/))+(?:\(\))?"
_WIDE_PATH = r"(?<![^\s`\"'(])[\w.-]*(?:/[\w.-]+)*\.[a-z]{1,5}\b|(?<=`)[\w./-]+(?: [\w./-]+){1,3}\.[a-z]{1,5}(?=`)"
_SIGN = r"[_/\\`(]|\.\w|[a-z0-9][A-Z]|[A-Z]{2}[a-z]|file\b|folder|director"
_FILE = r".*\.[a-z][a-z0-9]{0,9}|\.[A-Za-z][\w.-]*|[A-Z][a-z]+file|[A-Z]+\.[A-Z]+"
_HUMPS = r"[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}"
_CALLED_FOLDER = r"`? (?:folder|directory|dir)\b"
_CALLED_PACKAGE = r"` (?:package|module|app|crate)\b"
_CALLED_SYMBOL = r"` (?:function|method|class|helper|fixture|decorator|hook|macro)\b"
_LESSON = r"^`.*?` failed.*; (?=`.*` worked)"

_FILLER = r"(?:\s|[`\"',]|\b(?:the|our|old|legacy|file|script|folder|module|function|class|and|or)\b|\S*[\w][._/]\S*)"
_BEFORE_ITS_END = (
    r"(?i)(?:\b(?:removed|deleted|dropped|retired|replac(?:ed|es|ing)|supersedes|renamed|moved|merged|rid of"
    r"|instead of|formerly|previously|used to (?:be|live)(?: in| called)?|(?:moved|migrated|renamed)(?: \w+)? from"
    r"|out of|no (?:more|longer (?:have|use))|there is no|bring back|re-?(?:create|introduce|add)|restore"
    r"|удалили|удалён|удален|убрали|переименовали|заменили|вместо|statt|anstelle von|supprimé|au lieu de|eliminamos"
    rf"|borramos|en lugar de|removemos|em vez de|rimosso|invece di)|删除了|移除了){_FILLER}{{0,30}}+$"
)
_FORBIDDING = (
    r"(?i)(?:\b(?:never|not|no|avoid)|n['’]t)(?: \w+)? (?:add|commit|creat|check(?:ed)? in|track|us(?:e|ing)\b|generat)"
    r"|\b(?:banned|forbidden|git-?ignored)\b"
)
_AFTER_ITS_END = (
    rf"(?i){_FILLER}{{0,30}}+(?:(?:(?:was|were|is|are|has|have|been|got|now|already|\w+ly) ){{0,4}}"
    r"(?:removed|deleted|dropped|retired|replaced|superseded|renamed|moved|merged|split|gone|became)\b"
    r"|no longer exist|do(?:es)?(?: not|n't) exist|is now (?:called |named |in |at )?`?\S*\w[._/]\w"
    r"|(?:был\w? |уже )?(?:удал[её]н|удалили|убран|убрали|переимен|замен[её]н|перенес|больше нет)"
    r"|(?:wurde|ist|haben wir)[^.,;]{0,40}(?:entfernt|gelöscht|umbenannt|ersetzt)"
    r"|(?:a été|fue|foi|è stato|se) (?:supprim|renomm|remplac|elimin|borr|renombr|reempla|remov|exclu|rimoss|sostitu)"
    r"|[はを][^。、]{0,20}(?:削除|廃止|改名|リネーム|置き換え)(?:した|しました|済|され[たま]|た)"
    r"|已经?被?(?:删除|移除|废弃|重命名)|[은는이가을를] ?(?:삭제|제거)[되됐했])"
)


def names_in(text: str) -> list[tuple[str, str]]:
    """Each with its kind. A path may be a file's or a folder's."""
    if not re.search(_SIGN, text):
        return []
    # The command that failed may have done so for naming what is not there.
    return list(dict.fromkeys(_names(re.sub(_LESSON, "", text))))


def is_surely_code(symbol: str) -> bool:
    """PostgreSQL, iPhone and print() look like identifiers too, so they count only where a file defines them."""
    return "_" in symbol.strip("_")


def tells_of_its_end(text: str, name: str) -> bool:
    """Whether the text itself says that the thing was removed, renamed or replaced."""
    return any(
        re.search(_BEFORE_ITS_END, text[max(found.start() - 150, 0) : found.start()])
        or re.match(_AFTER_ITS_END, text[found.end() : found.end() + 150])
        for found in re.finditer(rf"(?:\./)?{re.escape(name)}(?:/|\(\))?", text.replace("\\", "/"))
    )


def holds_without(text: str, name: str) -> bool:
    """A rule against the thing is only obeyed when that is gone."""
    clauses = (clause for clause in re.split(r"[;!?]|[.,] ", text.replace("\\", "/")) if name in clause)
    return tells_of_its_end(text, name) or any(re.search(_FORBIDDING, clause) for clause in clauses)


def _names(text: str) -> Iterator[tuple[str, str]]:
    for found in re.finditer(_TOKEN, text):
        token, end = found[0].rstrip(".:"), found.end()
        if "://" in token or len(token) > 300:
            continue
        is_quoted = text[found.start() - 1 : found.start()] == "`" and text[end : end + 1] in ("`", "(")
        if re.match(_CALLED_FOLDER, text[end : end + 12]) or re.match(_CALLED_PACKAGE, text[end : end + 10]):
            token += "/"
        is_called = text[end : end + 1] == "(" and is_quoted
        yield from _read(token + "()" * bool(is_called or re.match(_CALLED_SYMBOL, text[end : end + 12])), is_quoted)
    if not text.isascii() or "`" in text:
        yield from ((PATH, path) for path in re.findall(_WIDE_PATH, text) if not path.isascii() or " " in path)


def _read(token: str, is_quoted: bool) -> Iterator[tuple[str, str]]:
    token = token.replace("\\", "/")
    token = token if re.fullmatch(r"[^\[]*(?:\[[^\[]*\][^\[]*)*", token) and "/[" in token else token.strip("[]")
    # "a.py:12" and "test_a.py::test_total"
    head, _, rest = token.partition(":") if token[1:3] != ":/" else (token, "", "")
    if "/" in head or re.fullmatch(_FILE, head):
        path = re.sub(r"^(?:\.{1,2}/|@/?)+", "", head.removesuffix("()")).rstrip("/")
        yield from [(PATH, path)] if re.search(r"[^\W\d]", path) else []
        # Invoice.total is no file, and its class is worth knowing.
        token = rest if "/" in head or not re.search(_HUMPS, head) or not is_quoted else head
    for found in re.finditer(r"(?<![\w-])[A-Za-z_]\w{2,}(?![\w-])(\(\))?", token):
        word = found[0].removesuffix("()")
        if found[1] or is_surely_code(word) or re.search(_HUMPS, word) or (is_quoted and not word.islower()):
            yield SYMBOL, word
