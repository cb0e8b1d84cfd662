"""Changing one of the memory's files, which an editor may be saving at the same moment."""

from memory_skills.store.change import Change
from memory_skills.store.description import refresh_description
from memory_skills.store.files import read_bytes, write_atomically
from memory_skills.store.git import is_tracked
from memory_skills.store.layout import Layout
from memory_skills.store.markdown import MarkdownFile
from memory_skills.store.restore import skeleton
from memory_skills.store.summaries import write_summary

COPY_MARKER = ".memskills-copy"


def edit_file(layout: Layout, name: str, change: Change) -> None:
    path, gone = layout.path(name), set(change.remove.get(name, []))
    while True:
        before = read_bytes(path)
        file = MarkdownFile(before or skeleton(name))
        file.replace(dict(_pairs(change.reworded.get(name, []))))
        for anchor, lines in _pairs(change.restored.get(name, [])):
            file.insert_after(anchor, lines)
        file.edit(gone, [bullet for bullet in change.add.get(name, []) if bullet not in gone])
        if name in change.summaries:
            write_summary(file, change.summaries[name])
        if name.endswith("/SKILL.md"):
            refresh_description(file, name)
        after = file.to_bytes()
        # An editor takes no lock, and may have saved meanwhile.
        if read_bytes(path) == before:
            break
    if after != before:
        write_file(layout, name, after)
    _update_copies(layout, name, after)


def _pairs(flat: list[str]) -> list[tuple[str, str]]:
    return list(zip(flat[::2], flat[1::2], strict=True))


def rewrite_file(layout: Layout, name: str, expected: bytes, data: bytes) -> None:
    path = layout.path(name)
    if read_bytes(path) != expected:
        return  # done before a crash, or edited since
    if data:
        write_file(layout, name, data)
    else:
        path.unlink(missing_ok=True)
    _update_copies(layout, name, data)


def write_file(layout: Layout, name: str, data: bytes) -> None:
    if not layout.is_private(name):
        layout.project_skills.mkdir(parents=True, exist_ok=True)  # shared with other skills, so with the usual mode
    write_atomically(layout.path(name), data)


def _update_copies(layout: Layout, name: str, data: bytes) -> None:
    # Where symlinks are unavailable, a host's folder holds copies.
    if name.partition("/")[0] in layout.shared:
        return
    for marker in layout.checkout.glob(f".*/skills/{name.partition('/')[0]}/{COPY_MARKER}"):
        if marker.resolve() != marker or is_tracked(layout.checkout, str(marker)):
            continue
        write_atomically(marker.parent.parent / name, data)
