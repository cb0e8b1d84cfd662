"""Learned skills. Drafts, and a copy of each approved one, are files of the history; the skill follows its copy."""

import json
import os
from contextlib import suppress
from pathlib import Path

from memory_skills.store.change import Change
from memory_skills.store.filenames import PROCEDURES, procedure_files
from memory_skills.store.files import decode, read_bytes, write_atomically
from memory_skills.store.front_matter import has_line
from memory_skills.store.git import exclude, is_tracked, united
from memory_skills.store.layout import Layout, is_own_folder
from memory_skills.text.secrets import redact

PROPOSED, APPROVED, REJECTED = "proposed", "approved", "rejected"
BASIS = "basis"  # the skill as it stood when a change to it was proposed
MARK = "  learned-by: memskills"  # a skill without this line is a person's, whatever its name


def file_of(stage: str, name: str) -> str:
    return f"{PROCEDURES}{stage}/{name}.md"


def name_of(file: str) -> str:
    return file.rpartition("/")[2].removesuffix(".md")


def is_at(stage: str, file: str) -> bool:
    return file.startswith(f"{PROCEDURES}{stage}/")


def as_text(data: bytes) -> str:
    return decode(data).replace("\r\n", "\n")


def read_procedures(layout: Layout, stage: str) -> dict[str, str]:
    """By name."""
    files = (file for file in procedure_files(layout.history) if is_at(stage, file))
    return {name_of(file): as_text(read_bytes(layout.path(file))) for file in files}


def put_procedure(layout: Layout, change: Change, stage: str, name: str, data: bytes) -> None:
    """Empty takes it out."""
    change.rewrite(file_of(stage, name), read_bytes(layout.path(file_of(stage, name))), data)


def put_proposal(layout: Layout, change: Change, name: str, text: str) -> None:
    """Of the skill as it stands now. Empty takes it out."""
    put_procedure(layout, change, PROPOSED, name, text.encode())
    put_procedure(layout, change, BASIS, name, read_bytes(layout.path(file_of(APPROVED, name))) if text else b"")


def read_proposals(layout: Layout) -> dict[str, str]:
    """By name, with all that was done to each skill since. Empty where that changed the same lines."""
    approved, bases, found = read_procedures(layout, APPROVED), read_procedures(layout, BASIS), {}
    for name, text in read_procedures(layout, PROPOSED).items():
        basis, now = bases.get(name), approved.get(name)
        if basis and now and basis != now:
            # The order of the two sides matters only in a conflict.
            text = merged if (merged := united(basis, now, text)) == united(basis, text, now) else ""
        if text != now:
            found[name] = text
    return found


def skill_text(name: str, description: str, body: str) -> str:
    # skills-ref ends the front matter at three hyphens, wherever they stand.
    quoted = json.dumps(description.replace("---", "—"), ensure_ascii=False)
    return f"---\nname: {name}\ndescription: {quoted}\nmetadata:\n{MARK}\n---\n\n{body}"


def is_learned(data: bytes) -> bool:
    return has_line(as_text(data).removeprefix("\ufeff"), rf"\s*{MARK.strip()}")


def skill_path(layout: Layout, name: str) -> Path:
    return layout.project_skills / name / "SKILL.md"


def obstacle(layout: Layout, name: str) -> str:
    """Why the skill of this name is not ours to write, if it is not."""
    path = skill_path(layout, name)
    if not (layout.root.is_dir() and is_own_folder(layout.root, path.parent)):
        return f"{path.parent} is not a folder of the project."
    is_someones = not layout.path(file_of(APPROVED, name)).exists() or (
        path.exists() and not is_learned(path.read_bytes())
    )
    if path.parent.is_symlink() or path.is_symlink() or (os.path.lexists(path.parent) and is_someones):
        return f"{path.parent} is a skill of your own, which is never overwritten."
    if is_tracked(layout.root, str(path)):
        return f"{path} is tracked by git, and so is left to you."
    return ""


def follow_copy(layout: Layout, file: str, before: bytes, after: bytes) -> None:
    """Before an approved copy is rewritten, do the same to the skill, unless someone has changed that."""
    if not is_at(APPROVED, file) or obstacle(layout, name_of(file)):
        return
    path = skill_path(layout, name_of(file))
    if read_bytes(path) in (before, b""):
        write_skill(layout, name_of(file), after)


def write_skill(layout: Layout, name: str, data: bytes) -> None:
    """It is personal, so git does not see it and other users cannot read it. Empty removes it."""
    path, at_root = skill_path(layout, name), layout._replace(checkout=layout.root)
    if data:
        layout.project_skills.mkdir(parents=True, exist_ok=True)
        exclude(at_root, [f".agents/skills/{name}"])
        write_atomically(path, data)
        return
    path.unlink(missing_ok=True)
    with suppress(OSError):  # a person's scripts may be in it
        path.parent.rmdir()
    if not path.parent.exists():
        exclude(at_root, [f".agents/skills/{name}"], present=False)


def restore_skills(layout: Layout) -> None:
    """For when the memory's own folders have gone too, so that nobody meant to delete these."""
    for name in read_procedures(layout, APPROVED):
        if not skill_path(layout, name).exists() and not obstacle(layout, name):
            write_skill(layout, name, read_bytes(layout.path(file_of(APPROVED, name))))


def find_skill_edits(layout: Layout) -> tuple[Change, list[str]]:
    """What a person did to the skills, as a change to their copies; and what to tell them."""
    change, news = Change(subject="Edit by hand"), []
    for name, copy in read_procedures(layout, APPROVED).items():
        with suppress(IsADirectoryError):
            data = read_bytes(skill_path(layout, name))
            if copy == as_text(data) or copy == (edited := redact(as_text(data))) or obstacle(layout, name):
                continue
            put_procedure(layout, change, APPROVED, name, data if edited == as_text(data) else edited.encode())
            change.lines.append(f"{'Edit' if data else 'Remove'} skill: {name}")
            if not data:
                put_procedure(layout, change, REJECTED, name, copy.encode())
                news.append(
                    f"The skill {name} was deleted, and is not proposed again. `memskills undo` brings it back."
                )
                put_proposal(layout, change, name, "")
    return change, news
