"""What the user's repository holds now, and what it has held. It is only read."""

import os
import re
import subprocess
import time
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from memory_skills.store.git import project_git
from memory_skills.text.code_names import is_surely_code

_PROSE = (".md", ".mdc", ".mdx", ".rst", ".txt", ".adoc", ".log", ".lock", ".jsonl", ".min.js", ".map", ".svg")
_MAX_FILE_BYTES = 1_000_000
_MAX_BRANCHES = 50
_PATH_COMMITS, _SYMBOL_COMMITS = 5000, 1000
_HISTORY_BYTES, _HISTORY_SECONDS = 50_000_000, 10
_FEW = 20  # git searches for this many words quicker than Python reads every file
_MAX_UNTRACKED = 500
# A partial clone would otherwise fetch old versions from its remote.
_OFFLINE = ("-c", "protocol.allow=never")
_LOG = ("log", "--format=", "--no-show-signature", "--no-color", "--relative", "--ignore-missing")
# Every byte that no identifier has becomes a space.
_WORDS = bytes(byte if chr(byte).isascii() and (chr(byte).isalnum() or byte == 95) else 32 for byte in range(256))
_KEYWORDS = (
    "def|defp|class|function|fn|func|fun|sub|const|let|var|val|type|interface|struct|enum|trait|module|object|record"
    "|protocol|define|message|service|model|table|view|procedure"
)
_DECLARATION = re.compile(
    rf"(?:^|[^\w\s])[ \t]*(?:(?:export|default|public|private|protected|internal|static|final|abstract|async|pub"
    rf"|data|sealed|open|override|local|typedef|create) )*(?:{_KEYWORDS})\*? +(?:\([^()]*\) *|self\.)?$".encode(),
    re.IGNORECASE,
)
_STATEMENTS = rb"return|await|yield|new|throw|raise|assert|if|elif|else|while|for|with|in|not|and|or|case|go|defer|echo"
_SIGNATURE = re.compile(rb"(?!.*\b(?:" + _STATEMENTS + rb")\b)[ \t]*(?:[\w<>\[\],:*&?]+ +[*&]?){0,6}(?:\w+::)?")


class Repository:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def _git(self, *arguments: str) -> str:
        return project_git(self._folder, *_OFFLINE, *arguments)

    def _listed(self, command: str, *arguments: str) -> list[str]:
        return self._git(command, "-z", *arguments).split("\0")[:-1]

    @cached_property
    def head(self) -> str:
        return self._git("rev-parse", "-q", "--verify", "HEAD^{commit}").strip()

    @cached_property
    def tips(self) -> list[str]:
        options = ("--sort=-committerdate", f"--count={_MAX_BRANCHES}", "--format=%(objectname)")
        others = self._git("for-each-ref", *options, "refs/heads", "refs/remotes").split()
        return sorted({self.head, *others} - {""})

    @cached_property
    def tracked(self) -> set[str]:
        return set(self._listed("ls-files", "--cached"))

    @cached_property
    def untracked(self) -> set[str]:
        """Only so many, since each is read at every check. A flood of them is a dependency that nobody ignored."""
        paths = self._listed("ls-files", "--others", "--exclude-standard")
        return set(sorted(paths, key=lambda path: path.count("/"))[:_MAX_UNTRACKED])

    @cached_property
    def deleted(self) -> set[str]:
        """Since the last commit, whether or not that is staged."""
        return self._changed(self.head, "--diff-filter=D") if self.head else set(self._listed("ls-files", "--deleted"))

    @cached_property
    def files(self) -> set[str]:
        return (self.tracked - self.deleted) | self.untracked

    @cached_property
    def is_whole(self) -> bool:
        """False where git does not answer, or a sparse checkout leaves files out."""
        is_read = self._git("rev-parse", "--is-inside-work-tree").strip() == "true"
        return is_read and self._git("config", "--bool", "core.sparseCheckout").strip() != "true"

    def has(self, path: str) -> bool:
        """Also one that is ignored by now."""
        return path in self.files or os.path.lexists(self._folder / path)

    def differing_from(self, commit: str) -> set[str]:
        """At least the files that are not as in that commit."""
        if not (commit and self._git("cat-file", "-t", commit)):
            return self.files
        return self._changed(commit) | self.untracked

    def _changed(self, commit: str, *options: str) -> set[str]:
        # Unlike `git diff`, this never writes the index.
        return set(self._listed("diff-index", "--name-only", "--relative", *options, commit, "--"))

    def past_changes(self, known_tips: list[str]) -> list[tuple[str, str]]:
        """Each path that came or went, with its new name if it has one. Oldest first."""
        if not set(self.tips) - set(known_tips):
            return []
        options = (*_LOG[1:], "--name-status", "--diff-filter=ADR", f"-n{_PATH_COMMITS}", "--reverse")
        commits = (*self.tips, "--not", *known_tips, "--")
        with_renames = self._listed("log", "-M", *options, *commits)
        return list(_changes(with_renames or self._listed("log", "--no-renames", *options, *commits)))

    def uncommitted_renames(self) -> dict[str, str]:
        if not (self.head and self.deleted):
            return {}
        staged = self._listed("diff-index", "-M", "--name-status", "--diff-filter=R", "--relative", self.head, "--")
        # After a plain `mv`, git has one file missing and another unknown.
        new = [path for path in sorted(self.untracked) if os.path.isfile(self._folder / path)]
        new = [path for path in new if 0 < os.path.getsize(self._folder / path) <= _MAX_FILE_BYTES]
        by_content = dict(zip(self._git("hash-object", "--", *new).split(), new, strict=False)) if new else {}
        entries = (entry.partition("\t") for entry in (self._listed("ls-tree", "-r", self.head) if new else []))
        old = {path: about.split()[2] for about, _, path in entries if path in self.deleted}
        return {path: by_content[blob] for path, blob in old.items() if blob in by_content} | dict(_changes(staged))

    def that_may_hold(self, symbols: Collection[str]) -> set[str]:
        if not symbols or len(symbols) > _FEW:
            return self.files if symbols else set()
        patterns = [part for symbol in symbols for part in ("-e", symbol)]
        found = self._listed("grep", "-lIF", "--no-color", "--no-full-name", *patterns)
        return {*found, *self.untracked, *(path for path in self.files if stem_of(path) in symbols)}

    def symbols_in(self, path: str, wanted: set[bytes]) -> dict[str, bool]:
        """Those that the file has, and whether it defines each."""
        file = self._folder / path
        if path not in self.files or not is_code(path):
            return {}
        data = b""
        with suppress(OSError):
            if file.is_file() and not file.is_symlink() and file.stat().st_size <= _MAX_FILE_BYTES:
                data = file.read_bytes()
        # A module or a component is defined by its file's name.
        own = {stem_of(path): True} if stem_of(path).encode("utf-8", "replace") in wanted else {}
        return {} if b"\0" in data[:8000] else _symbols(data, wanted) | own

    def past_symbols(self, symbols: Collection[str], known_tips: list[str]) -> set[str]:
        """Those that the code has had in recent commits."""
        found: set[str] = set()
        if not (symbols and set(self.tips) - set(known_tips)):
            return found
        wanted = {symbol.encode() for symbol in symbols}
        for lines in self._changed_lines([*self.tips, "--not", *known_tips]):
            found |= {name for name, defines in _symbols(lines, wanted).items() if defines or is_surely_code(name)}
            if len(found) == len(wanted):
                break
        return found

    def _changed_lines(self, commits: list[str]) -> Iterator[bytes]:
        """In pieces, and only so much: a history may be far larger than the machine's memory."""
        options = ("-p", "-U0", "--no-renames", "--no-ext-diff", "--no-textconv", f"-n{_SYMBOL_COMMITS}")
        paths = [".", ":(exclude).agents", *(f":(exclude,icase)*{ending}" for ending in _PROSE)]
        command = ["git", *_OFFLINE, *_LOG, *options, *commits, "--", *paths]
        environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        deadline, left = time.monotonic() + _HISTORY_SECONDS, _HISTORY_BYTES
        with subprocess.Popen(
            command, cwd=self._folder, env=environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        ) as git:
            assert git.stdout
            while left > 0 and time.monotonic() < deadline and (lines := git.stdout.readlines(_MAX_FILE_BYTES)):
                left -= sum(map(len, lines))
                yield b"".join(line[1:] for line in lines if line[:1] in b"+-" and line[:4] not in (b"+++ ", b"--- "))


def _changes(fields: list[str]) -> Iterator[tuple[str, str]]:
    rest = iter(fields)
    for status in rest:
        yield next(rest, ""), next(rest, "") if status.strip().startswith("R") else ""


def stem_of(path: str) -> str:
    return path.rpartition("/")[2].partition(".")[0]


def is_code(path: str) -> bool:
    """A changelog goes on naming what is long gone, and so does the memory."""
    return not path.lower().endswith(_PROSE) and not path.startswith(".agents/")


def _symbols(data: bytes, wanted: set[bytes]) -> dict[str, bool]:
    return {name.decode(): _defines(data, name) for name in wanted.intersection(data.translate(_WORDS).split())}


def _defines(data: bytes, name: bytes) -> bool:
    """By the look of the line, in any of the common languages."""
    start = -1
    while (start := data.find(name, start + 1)) >= 0:
        before = data[max(start - 120, 0) : start].rpartition(b"\n")[2]
        after = data[start + len(name) : start + len(name) + 300].partition(b"\n")[0].rstrip()
        if before[-1:].translate(_WORDS).strip() or after[:1].translate(_WORDS).strip():
            continue  # part of a longer word
        is_comment = before.lstrip().startswith((b"# ", b"//", b"/*", b"* ", b"-- "))
        is_declared = _DECLARATION.search(before) and not re.match(rb" +(?!extends|impl|struct|interf|do)[a-z]", after)
        is_assigned = not before.strip() and re.match(rb"(?:: ?[\w\[\], |.]+)? ?:?= ", after)
        has_body = re.fullmatch(rb" ?\([^()]*\)[^;=()]*\{", after) or (before.strip() and re.match(rb"\([^;]*$", after))
        if not is_comment and (is_declared or is_assigned or (has_body and _SIGNATURE.fullmatch(before))):
            return True
    return False
