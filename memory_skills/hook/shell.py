"""The files that a shell command reads or writes."""

import json
import os
import shlex
from collections.abc import Iterator
from itertools import pairwise

from memory_skills.store.files import Json

# No lesson is ever drawn from these, so a command of nothing else is of interest only for its files.
_READERS = frozenset("cat head tail sed less grep rg".split())
_BYSTANDERS = frozenset("cd ls pwd echo wc find".split())
_OTHER_OPENERS = frozenset("nl bat more awk tee perl tac cut jq yq diff type get-content gc set-content".split())
_MAX_CHARS = 4000
_TAIL_BYTES = 200_000


def files_of(command: str, folder: str) -> tuple[list[str], bool]:
    """And whether the command does nothing but look."""
    files: list[str] = []
    only_looks, here = len(command) <= _MAX_CHARS, folder
    for place, words in enumerate(_commands(command[:_MAX_CHARS])):
        program = os.path.basename(words[0]).lower()
        only_looks &= program in _READERS or program in _BYSTANDERS or (place > 0 and program == "nl")
        if program == "cd" and words[1:]:
            here = os.path.join(here, os.path.expanduser(words[1]))
        elif program in ("sh", "bash", "zsh") and words[2:] and words[1] in ("-c", "-lc"):
            files += files_of(words[2], here)[0]
        else:
            redirected = [word for sign, word in pairwise(words) if sign in ("<", ">", ">>")]
            for word in words[1:] if program in _READERS or program in _OTHER_OPENERS else redirected:
                # A host may report the folder as it is after the `cd`.
                files += _existing(here, word) or _existing(folder, word)
    return list(dict.fromkeys(files)), only_looks


def _commands(script: str) -> Iterator[list[str]]:
    """Up to the text of a here-document, and as far as the quotes make sense."""
    before, sign, after = script.partition("<<")
    script = before + sign + after.partition("\n")[0]
    lexer = shlex.shlex(script.replace("\\", "/") if os.name == "nt" else script, None, True, "();<>|&\n")
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    words: list[str] = []
    try:
        for word in lexer:
            if word and not word.strip("();|&\n"):
                yield from [words] if words else []
                words = []
            elif words or "=" not in word:
                words.append(word)
    except ValueError:
        pass
    yield from [words] if words else []


def _existing(folder: str, word: str) -> list[str]:
    if "\0" in folder + word:
        return []
    if os.path.isfile(path := os.path.join(folder, os.path.expanduser(word))):
        return [path]
    # A pattern across folders could take long.
    if "*" not in os.path.basename(word) or "*" in os.path.dirname(word) or not os.path.isdir(os.path.dirname(path)):
        return []
    from fnmatch import filter as matching

    parent, pattern = os.path.split(path)
    names = sorted(matching(os.listdir(parent), pattern)) if os.access(parent, os.R_OK) else []
    return [file for name in names[:50] if os.path.isfile(file := os.path.join(parent, name))]


def workdir_of(payload: Json) -> str:
    """Codex names the folder of a command only in its rollout."""
    rollout, call = str(payload.get("transcript_path")), str(payload.get("tool_use_id")).encode("utf-8", "replace")
    if not os.path.basename(rollout).startswith("rollout-"):
        return ""
    try:
        with open(rollout, "rb") as file:
            file.seek(max(os.path.getsize(rollout) - _TAIL_BYTES, 0))
            lines = [line for line in file if b'"%s"' % call in line and b'"function_call"' in line]
        return str(json.loads(json.loads(lines[-1])["payload"]["arguments"])["workdir"] or "")
    except (OSError, ValueError, LookupError, TypeError):
        return ""
