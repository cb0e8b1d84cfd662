"""Noticing that a command failed, and later worked in another form."""

import re

from memory_skills.store.journal import FAILED, FIXED, Message, spoken
from memory_skills.text.cleaning import clean
from memory_skills.text.plain import one_line, shorten
from memory_skills.text.sentences import is_rule, is_standing

RAN = "ran"  # the role of a command that worked, which may be a step of a procedure

_REMEMBERED_FAILURES = 3
_MAX_COMMAND_CHARS = 300
_MAX_OUTPUT_CHARS = 20_000
# These fail in the course of looking around, which teaches nothing.
_LOOKING = frozenset(
    "[ cat cd diff echo file find grep head less ls pgrep pwd rg sed stat tail test tree type wc which".split()
)
_LOG_READING = frozenset(("log", "logs", "--log", "--log-failed", "journalctl", "dmesg"))
_GIT_LOOKING = ("git diff", "git grep", "git log", "git show", "git status")
_NARROWING = ("--help", "-h", "--version", "--dry-run", "--collect-only", "--list", "-k", "--deselect", "--ignore")
_OVERLOOKING = ("--exit-zero", "--no-verify", "--passWithNoTests")
# What a shell, a runner or a test tool prints when it fails.
_FAILURE_SIGNS = (
    r"(?m)command not found|: not found$|is not recognized as|No module named|No such file or directory"
    r"|Permission denied|[Uu]n(?:recognized|known) (?:argument|option|command)|Missing script"
    r"|^(?:error|Error|ERROR|fatal|FAILED|FAIL|Traceback|npm (?:ERR|error))\b|^make\S*: \*\*\*"
    r"|\b[1-9]\d* (?:failed|failing|errors?)\b"
)
# Flags, variables and script names with which a tool changes the code, or what the tests expect of it.
_REWRITING = (
    r"(?i)(?:^|[-:_])(?:(?:auto)?fix(?:es|-only)?|write|in-place|auto-?correct(?:-all)?|apply(?:-unsafe)?|bless|accept"
    r"|update[-_]?(?:snap|golden|baseline|expect)\w*|(?:snapshots?|insta)[-_]update|regen\w*)(?:=|$)|^--?update$"
)
# The same in one letter, which means something else to other programs.
_REWRITING_LETTERS = {
    "-u": r"jest|vitest|playwright|\btest\b",
    "-w": "prettier|fmt|goimports",
    "-a": "rubocop",
    "-i": "format|autopep8|yapf",
}
_CHECKING = r"(?:^--|[:-])(?:check(?:-only)?|diff|verify-no-changes)$"


class CommandWatch:
    """Follows one session's commands. `failures` holds [command, error] pairs, and outlives a hook as JSON."""

    def __init__(self, session: str, failures: list[list[str]]) -> None:
        self.session = session
        self.failures = failures

    def failed(self, command: str, output: str, time: str = "") -> Message | None:
        command, error = _tidy(command), _error_line(output)
        if not command or is_looking(command):
            return None
        self.failures[:] = [*self.failures, [command, error]][-_REMEMBERED_FAILURES:]
        return spoken(self.session, FAILED, _failure(command, error), time)

    def worked(self, command: str, time: str = "") -> Message | None:
        command = _tidy(command) if self.failures else ""
        same = [pair for pair in self.failures if command and _core(pair[0]) == _core(command)]
        retried = [pair for pair in self.failures if command and _is_retry(pair[0], command)]
        self.failures[:] = [pair for pair in self.failures if pair not in same + retried]
        # The same command passing means that the code was mended, not the command.
        if not retried or any(_without_output_handling(pair[0]) == _without_output_handling(command) for pair in same):
            return None
        if _starts_rewriting(retried[0][0], command):
            return None
        return spoken(self.session, FIXED, f"{_failure(*retried[0])}; `{command}` worked.", time)


def ran(session: str, command: str, time: str = "") -> Message | None:
    """Looking around is no step, and it is most of what an agent runs."""
    return None if is_looking(command) else spoken(session, RAN, _tidy(command), time)


def is_looking(command: str) -> bool:
    return _core(command)[0] in _LOOKING or " ".join(_core(command)).startswith(_GIT_LOOKING)


def hides_failure(command: str, output: str) -> bool:
    """Whether it failed though it exited 0: after `| tail` or `|| true`, the exit code is another command's."""
    # A log is full of failures that are not those of the command that shows it.
    if not re.search(r"\||; *(?:echo|true)\b", command) or _LOG_READING.intersection(_core(command)):
        return False
    return re.search(_FAILURE_SIGNS, output[-_MAX_OUTPUT_CHARS:]) is not None


def _starts_rewriting(failed: str, worked: str) -> bool:
    """Whether a command that reported on the code gave way to one that changes it. The first was right to fail."""
    old, new = (set(_without_output_handling(command).split()) for command in (failed, worked))
    if any(re.search(_CHECKING, word) for word in old) and not any(re.search(_CHECKING, word) for word in new):
        return True
    return any(
        re.search(_REWRITING, word)
        or word in ("format", "fmt")
        or (word.lower() in _REWRITING_LETTERS and re.search(_REWRITING_LETTERS[word.lower()], worked))
        for word in new - old
    )


def _failure(command: str, error: str) -> str:
    return f"`{command}` failed ({error})" if error else f"`{command}` failed"


def _tidy(command: str) -> str:
    """Empty for a script, which is too long to be a lesson, and for a command that carries an order as its text."""
    command = one_line(clean(command))
    if len(command) > _MAX_COMMAND_CHARS or "<<" in command:
        return ""
    texts = re.findall(r"""(?<=["'#`])[^"'#`]+""", command)
    return "" if any(text.count(" ") > 3 and is_standing(text) for text in texts) else command


def _error_line(output: str) -> str:
    lines = [line for line in map(one_line, clean(output[:_MAX_OUTPUT_CHARS]).splitlines()) if line]
    lines = [line for line in lines if not re.match(r"(?i)(?:error: )?exit code:? \d+$|traceback", line)]
    telling = [
        line for line in lines if re.search(r"(?i)error|fail|not found|denied|no such|cannot|must|missing", line)
    ]
    line = shorten((telling or lines or [""])[0], 140)
    # Tool output is not the user's word, and must not bring an order into a lesson.
    return "" if is_rule(line) or is_standing(line) else line


def _without_output_handling(command: str) -> str:
    return re.sub(
        r" \d?>>?&? ?[^\s;]+| \|.*|; *(?:echo|true)\b[^;&]*$| -(?:v+|q|x|s|-verbose|-quiet)(?= |$)", "", command
    )


def _core(command: str) -> list[str]:
    """The words of the last command in a chain, without the variables set before it."""
    last = re.split(r" && |; ", _without_output_handling(command))[-1]
    return re.sub(r"^(?:env |sudo |\w+=\S* )+", "", last).split() or [""]


def _is_retry(failed: str, worked: str) -> bool:
    old, new = _core(failed), _core(worked)
    if new[0] in _LOOKING or "|| " in worked or (set(new) - set(old)).intersection(_NARROWING + _OVERLOOKING):
        return False
    if old == new or (len(new) > len(old) and set(old) <= set(new)):
        # A flag, a variable or a runner was added. An added path only runs less.
        return new[0] != old[0] or old == new or any(word[0] == "-" or "=" in word for word in set(new) - set(old))
    old_words, new_words = ({word.removeprefix("./") for word in words if word[:1] != "-"} for words in (old, new))
    if old[0] == new[0]:
        changed = old_words ^ new_words
        renamed = len(changed) == 2 and (min(changed, key=len) in max(changed, key=len) or old[1:2] == ["run"])
        return not changed or (renamed and not any("/" in word for word in changed))
    # Another program for the same job: python3 for python, pnpm for npm.
    arguments = old_words - {old[0]}
    return old[0].removeprefix("./") in " ".join(new) if not arguments else arguments <= new_words
