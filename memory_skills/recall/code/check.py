"""Checking the facts against the code of one checkout. No skill file changes: the result is a note for the hooks."""

import time
from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import cached_property

from memory_skills.errors import BusyError
from memory_skills.recall.code import notes as notes
from memory_skills.recall.code.repository import Repository, is_code, stem_of
from memory_skills.recall.index import SECTION, Index
from memory_skills.recall.indexing import with_index
from memory_skills.store.facts import ACTIVE, NOTED, Fact
from memory_skills.store.files import read_json, write_json
from memory_skills.store.layout import Layout
from memory_skills.store.lock import locked
from memory_skills.store.state import LEARN_LOCK
from memory_skills.text.code_names import PATH, SYMBOL, holds_without, is_surely_code, names_in, tells_of_its_end

_MAX_FOR_KEY = {notes.FILE: 40, notes.SYMBOL: 40, notes.FOLDER: 10}
_FEW_FILES = 5  # a symbol that more files use belongs only to those that define it
_UNUSED_SECONDS = 30 * 86_400


def check_code(layout: Layout, *, only_if_stale: bool = False) -> None:
    """Does nothing in a store that is busy or cannot be written."""
    if layout.is_of_app_user or (only_if_stale and notes.is_checked(layout)):
        return
    # A purge holds this lock too, so a name that it takes out is not written back.
    with suppress(OSError, BusyError), locked(layout.state / LEARN_LOCK, timeout=1):
        check_while_learning(layout)


def check_while_learning(layout: Layout) -> None:
    """The caller holds the lock."""
    if layout.is_of_app_user:  # who has no code, though their folder may lie in the developer's repository
        return
    stamp, named = notes.stamp(layout), with_index(layout, _named)
    code = _Code(layout, {name for _, names in named for kind, name in names if kind == SYMBOL})
    table: dict[str, list[str]] = {}
    gone, renamed = [], {}
    for fact, names in named:
        paths = [code.as_path(name) for kind, name in names if kind == PATH]
        symbols = [name for kind, name in names if kind == SYMBOL]
        moves = {path: new for path in paths if (new := code.new_name(path))}
        keys = [key for path in [*paths, *moves.values()] for key in code.keys_of(path)]
        for key in dict.fromkeys(keys + [f"{notes.SYMBOL}/{file}" for name in symbols for file in code.homes(name)]):
            if len(ids := table.setdefault(key, [])) < _MAX_FOR_KEY[key[0]]:
                ids.append(fact.id)
        # What holds in all of the user's projects does not end with a file of this one.
        if fact.scope == "user":
            continue
        lost = [path for path in paths if path not in moves and code.has_lost(path)]
        if any(not holds_without(fact.text, name) for name in [*lost, *filter(code.has_lost_symbol, symbols)]):
            gone.append(fact.id)
        elif told := [f"{old} is now {new}" for old, new in moves.items() if not tells_of_its_end(fact.text, old)]:
            renamed[fact.id] = ", ".join(told[:3])
    notes.save_notes(layout, stamp, table, gone, renamed)
    for path in layout.cache.glob(f"{notes.PREFIX}*"):  # of worktrees that have been removed
        if path.stat().st_mtime < time.time() - _UNUSED_SECONDS:
            path.unlink()


def _named(index: Index) -> list[tuple[Fact, list[tuple[str, str]]]]:
    """Pinned facts first, then the newest."""
    facts = {fact.id: fact for fact in [*index.pinned(), *index.outlines((ACTIVE, NOTED, SECTION)).values()]}
    return [(fact, names) for fact in facts.values() if (names := names_in(fact.text))]


class _Paths:
    """Files and their folders, found by how they end."""

    def __init__(self, files: Iterable[str]) -> None:
        self.all = set(files)
        folders = self.all
        while folders := {path.rpartition("/")[0] for path in folders} - {""}:
            self.all |= folders
        self._by_name: dict[str, list[str]] = {}
        for path in self.all:
            self._by_name.setdefault(path.rpartition("/")[2], []).append(path)

    def matching(self, name: str) -> list[str]:
        if name in self.all:
            return [name]
        return sorted(path for path in self._by_name.get(name.rpartition("/")[2], ()) if path.endswith(f"/{name}"))


class _Code:
    """Git is asked only what the facts need, and only about what has changed since it was last asked."""

    def __init__(self, layout: Layout, symbols: set[str]) -> None:
        self._layout, self._symbols = layout, symbols
        self._repository = Repository(layout.checkout)

    def as_path(self, name: str) -> str:
        return name.removeprefix(f"{self._layout.root.as_posix()}/").removeprefix(
            f"{self._layout.checkout.as_posix()}/"
        )

    def keys_of(self, path: str) -> list[str]:
        """README.md is the one at the top, if there is one. A file that is ignored or yet to be made is found too."""
        return [kind + "/" * (path in self._now.all) + path for kind in (notes.FILE, notes.FOLDER)]

    def has_lost(self, path: str) -> bool:
        """A bare name may mean any file of that name. A longer path that fits from the top means no other."""
        former = self._ever.matching(path)
        if not former or ("/" not in path and self._now.matching(path)):
            return False
        return self._is_readable and not any(each in self._now.all or self._repository.has(each) for each in former)

    def new_name(self, path: str) -> str:
        if not self.has_lost(path):
            return ""
        for former in self._ever.matching(path):
            if new := self._followed(former) or self._followed_folder(former):
                return new
        return ""

    def _followed(self, path: str) -> str:
        """Backwards too, for a branch from before the rename."""
        for renames in self._renames:
            trail = [path]
            while (new := renames.get(trail[-1])) and new not in trail:
                if new in self._now.all:
                    return new
                trail.append(new)
        return ""

    def _followed_folder(self, folder: str) -> str:
        """Where most of its files went, each under its own name."""
        files = self._renamed_by_folder.get(folder, [])
        pairs = [(self._followed(file), file.removeprefix(folder)) for file in files]
        homes = [new.removesuffix(rest) for new, rest in pairs if new.endswith(rest)]
        return next((home for home in set(homes) if 2 * homes.count(home) > len(files)), "")

    def homes(self, symbol: str) -> list[str]:
        holders = self._holders.get(symbol, {})
        defining = [path for path, defines in holders.items() if defines]
        is_few = len(holders) <= _FEW_FILES and (defining or is_surely_code(symbol))
        return list(holders) if is_few else defining[: 4 * _FEW_FILES]

    def has_lost_symbol(self, symbol: str) -> bool:
        return not self._holders[symbol] and symbol in self._former_symbols and self._repository.is_whole

    @cached_property
    def _is_readable(self) -> bool:
        return bool(self._repository.files) or self._repository.is_whole

    @cached_property
    def _now(self) -> _Paths:
        return _Paths(self._repository.files)

    @cached_property
    def _ever(self) -> _Paths:
        return _Paths(self._past[0])

    @cached_property
    def _renames(self) -> tuple[dict[str, str], dict[str, str]]:
        renames = self._past[1] | self._repository.uncommitted_renames()
        return renames, {new: old for old, new in renames.items()}

    @cached_property
    def _renamed_by_folder(self) -> dict[str, list[str]]:
        folders: dict[str, list[str]] = {}
        for file in self._renames[0].keys() | self._renames[1].keys():
            for end in (place for place, char in enumerate(file) if char == "/"):
                folders.setdefault(file[:end], []).append(file)
        return folders

    @cached_property
    def _past(self) -> tuple[set[str], dict[str, str]]:
        """Every path that a branch has had, and the renames. All checkouts share it."""
        file, repository = self._layout.cache / f"{notes.PREFIX}paths", self._repository
        saved = read_json(file)
        changes = repository.past_changes(saved.get("tips", []))
        paths = {*saved.get("paths", ()), *(path for pair in changes for path in pair if path)}
        paths |= repository.tracked | repository.deleted
        renames = saved.get("renames", {}) | {old: new for old, new in changes if new}
        if len(paths) > len(saved.get("paths", ())) or saved.get("tips") != repository.tips:
            write_json(file, {"tips": repository.tips, "paths": list(paths), "renames": renames}, durable=False)
        return paths, renames

    @cached_property
    def _holders(self) -> dict[str, dict[str, bool]]:
        """For each symbol the files that have it, and whether they define it."""
        file, repository = notes.notes_path(self._layout, "symbols"), self._repository
        saved = read_json(file)
        known = saved.get("holders", {})
        # Asked before any file is read, so that an edit in between is seen next time.
        uncommitted = repository.differing_from(repository.head)
        changed = uncommitted | set(saved.get("uncommitted", ()))
        if known and saved.get("head") != repository.head:
            changed |= repository.differing_from(saved.get("head", ""))
        holders = {
            name: {
                path: defines
                for path, defines in known.get(name, {}).items()
                if path not in changed and path in repository.files
            }
            for name in self._symbols
        }
        wanted = {name.encode() for name in self._symbols}
        for path in sorted(changed | repository.that_may_hold(self._symbols - known.keys())):
            for name, defines in repository.symbols_in(path, wanted).items():
                holders[name][path] = defines
        if repository.files:
            state = {"head": repository.head, "uncommitted": list(uncommitted), "holders": holders}
            write_json(file, state, durable=False)
        self._note_symbols(name for name, files in holders.items() if self._is_established(name, files))
        return holders

    def _is_established(self, symbol: str, files: dict[str, bool]) -> bool:
        tracked = self._repository.tracked
        return any(path in tracked and (defines or is_surely_code(symbol)) for path, defines in files.items())

    @cached_property
    def _former_symbols(self) -> set[str]:
        """Those that any checkout has been seen to have, or that recent commits had."""
        repository, saved = self._repository, read_json(self._layout.cache / f"{notes.PREFIX}symbols")
        absent = {name for name, files in self._holders.items() if not files} - set(saved.get("had", ()))
        searched = absent & set(saved.get("searched", ()))
        had = repository.past_symbols(absent - searched, []) | repository.past_symbols(searched, saved.get("tips", []))
        modules = {stem_of(path) for path in self._past[0] if is_code(path)} if absent else set()
        had |= set(filter(is_surely_code, absent & modules))
        return self._note_symbols(had, searched=list(absent), tips=repository.tips)

    def _note_symbols(self, had: Iterable[str], **more: Collection[str]) -> set[str]:
        file = self._layout.cache / f"{notes.PREFIX}symbols"
        saved = read_json(file)
        every = {*saved.get("had", ()), *had}
        write_json(file, saved | more | {"had": list(every)}, durable=False)
        return every
