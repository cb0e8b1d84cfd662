"""Messages are written for a terminal. On the page, an id or a command that the page can do becomes a link."""

import re

from markupsafe import Markup

_PLACES = {
    "review": ("/review", "Review"),
    "log": ("/history", "History"),
    "undo": ("/history", "Undo in History"),
    "list": ("/", "Facts"),
    "search": ("/", "Search"),
    "status": ("/overview", "Overview"),
    "doctor": ("/overview", "the checks in Overview"),
    "restore": ("/?status=forgotten", "Restore in Deleted"),
}
_ID = r"(?=[a-z]*\d)[a-z0-9]{6,12}"
_FOR_A_FACT = {"forget": ("/delete", "delete it"), "why": ("", "Its page"), "restore": ("", "restore it")}
# What is in quotation marks is a person's text.
_PIECES = re.compile(rf"(“.*?”|`memskills [^`]+`|^{_ID}(?= (?:is|no longer|waits|has|was) ))")


def with_links(message: str) -> Markup:
    message = message.replace(" `memskills list` and `memskills search` show the ids.", "")
    message = message.replace(" `memskills log` shows the ids.", "")
    return Markup().join(_linked(piece) if n % 2 else piece for n, piece in enumerate(_PIECES.split(message)))


def _linked(piece: str) -> str:
    if piece.startswith("“"):
        return piece
    if not piece.startswith("`"):
        return _link(f"/facts/{piece}", "This fact")
    command, *arguments = piece.strip("`").split()[1:] or [""]
    are_ids = all(re.fullmatch(_ID, argument) for argument in arguments)
    if are_ids and len(arguments) == 1 and command in _FOR_A_FACT:
        ending, label = _FOR_A_FACT[command]
        return _link(f"/facts/{arguments[0]}{ending}", label, is_sheet=bool(ending))
    if are_ids and command in _PLACES:
        return _link(*_PLACES[command])
    return Markup("<code>{}</code>").format(piece.strip("`"))


def _link(path: str, label: str, *, is_sheet: bool = False) -> Markup:
    return Markup('<a href="{}"{}>{}</a>').format(path, " data-sheet-link" * is_sheet, label)
