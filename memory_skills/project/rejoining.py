"""Taking the skill files back into the project once nothing keeps them apart, with the edits made there meanwhile."""

import re
from collections.abc import Callable
from contextlib import suppress

from memory_skills.errors import MemskillsError
from memory_skills.store.filenames import FORMER_DROP_IN, drop_in_of, markdown_files
from memory_skills.store.files import MISSING, decode, read_bytes, remove_tree, write_atomically
from memory_skills.store.git import private_git, private_git_bytes
from memory_skills.store.layout import PRIVATE_SKILLS, Layout
from memory_skills.store.private_skills import tracked_folders, was_never_in_project
from memory_skills.store.store import Store
from memory_skills.store.team.merging import merged_files


def rejoin(store: Store, without_purged: Callable[[bytes], bytes]) -> None:
    """The line of a purged fact is in no commit, and would pass for one that was typed."""
    with store.writing() as layout:
        staying = {*layout.shared, *tracked_folders(layout)}
        folders = [folder for folder in layout.private_folders if folder not in staying]
        private, project = layout.state / "skills", layout.project_skills
        ours = {name: read_bytes(private / name) for name in markdown_files(private, folders)}
        theirs = {name: without_purged(read_bytes(project / name)) for name in markdown_files(project, folders)}
        commits = _commits(layout) if theirs else {}
        base = {name: _last_in_common(layout, name, data, commits) for name, data in theirs.items()}
        # A file that the project lacks says nothing about its facts.
        merged = merged_files(ours | base, ours, ours | theirs)
        project.mkdir(parents=True, exist_ok=True)
        for name, data in merged.items():
            if data and data != read_bytes(project / name):
                write_atomically(project / name, data)
            elif not data:
                (project / name).unlink(missing_ok=True)
        if staying:
            write_atomically(layout.state / PRIVATE_SKILLS, " ".join(sorted(staying)).encode())
        else:
            (layout.state / PRIVATE_SKILLS).unlink()
        for folder in (*folders, FORMER_DROP_IN):
            remove_tree(private / folder, ignore_errors=True)
    store.create()
    store.catch_up()


def _commits(layout: Layout) -> dict[str, bool]:
    """Oldest first, each with whether it is known to be from before the files were set apart."""
    try:
        log = private_git(layout.history, "log", "--first-parent", "--reverse", "--format=%H %ct")
    except MemskillsError:
        return {}
    times = {commit: _time_of(layout, commit, int(second)) for commit, second in map(str.split, log.splitlines())}
    parting = _parting(layout, list(times.values()))
    return {commit: time < parting for commit, time in times.items()}


def _time_of(layout: Layout, commit: str, second: int) -> float:
    """git keeps only the second. Its file, until that is packed, has the rest."""
    with suppress(*MISSING):
        return min((layout.history / ".git" / "objects" / commit[:2] / commit[2:]).stat().st_mtime, second + 2)
    return second + 1


def _parting(layout: Layout, times: list[float]) -> float:
    """When the files were set apart. 0 if they never were in the project, or a copy has reset the files' times."""
    marks = [layout.state / PRIVATE_SKILLS, layout.skills / drop_in_of(layout.skills) / "SKILL.md"]
    parting, created = min(path.stat().st_mtime for path in marks), (layout.state / "format").stat().st_mtime
    return parting if not was_never_in_project(layout) and times[1:] and created <= min(parting, times[1]) else 0


def _last_in_common(layout: Layout, name: str, theirs: bytes, commits: dict[str, bool]) -> bytes:
    """The version that the project's file grew from. In doubt an older one, by which a deleted line comes back."""
    changing = set(private_git(layout.history, "log", "--format=%H", "--", name).split() if commits else [])
    versions = [commit for commit in commits if commit in changing]
    unseen, base = _traces(theirs), b""
    for commit, data in zip(versions, _contents(layout, name, versions), strict=True):
        # A version that first had something of the project's file cannot be from after they parted.
        found = unseen & _traces(data)
        base = data if commits[commit] or found or not base else base
        unseen -= found
    return base


def _traces(data: bytes) -> set[str]:
    """Bullets, and the ids by which a reworded one is known."""
    text = decode(data)
    return {*re.findall(r"(?m)^- .*", text), *re.findall(r"<!-- ([a-z]*\d[a-z0-9]*)", text)}


def _contents(layout: Layout, name: str, commits: list[str]) -> list[bytes]:
    asked = "".join(f"{commit}:{name}\n" for commit in commits).encode("utf-8", "surrogateescape")
    output = private_git_bytes(layout.history, "cat-file", "--batch=%(objectsize)", data=asked) if commits else b""
    contents, start = [], 0
    for _ in commits:
        header = output[start : output.index(b"\n", start)]
        start += len(header) + 1
        contents.append(output[start : start + int(header)] if header.isdigit() else b"")
        start += int(header) + 1 if header.isdigit() else 0
    return contents
