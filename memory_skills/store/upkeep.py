"""Keeping the skill files short, and their keywords current."""

from memory_skills.store import topics
from memory_skills.store.change import Change
from memory_skills.store.description import refresh_description
from memory_skills.store.editing import edit_file
from memory_skills.store.files import read_bytes, read_json, write_json
from memory_skills.store.history import FILED_BY_TOPIC, KEYWORDS_ONLY
from memory_skills.store.layout import CATEGORIES, is_document, skill_file
from memory_skills.store.markdown import MarkdownFile
from memory_skills.store.store import Store


def refresh_descriptions(store: Store, *, always: bool = False) -> None:
    """Bring the keywords up to date with hand edits. The caller is `writing`."""
    marker = store.layout.state / "keywords-due"
    if always or marker.exists():
        for category in CATEGORIES:
            edit_file(store.layout, skill_file(category), Change())
        store.history.commit(KEYWORDS_ONLY)
        marker.unlink(missing_ok=True)


def fit_files(store: Store) -> None:
    """Move what overflows to topic files, and bring their list up to date. The caller is `writing`."""
    layout, marker = store.layout, store.layout.state / "fitted.json"
    marks = {name: mark for name, mark in layout.signatures().items() if not is_document(name)}
    changed = {name for name, _ in read_json(marker).items() ^ marks.items()}
    folders = {name.partition("/")[0] for name in changed}
    before = {name: read_bytes(layout.path(name)) for name in marks if name.partition("/")[0] in folders}
    files = {name: MarkdownFile(data) for name, data in before.items()}
    change = Change(subject=FILED_BY_TOPIC)
    for name in topics.fit(files, changed):
        if name.endswith("/SKILL.md"):
            refresh_description(files[name], name)
        change.rewrite(name, before.get(name, b""), files[name].to_bytes())
    if change.rewrites:
        store.apply(change)
    write_json(marker, {n: mark for n, mark in layout.signatures().items() if not is_document(n)}, durable=False)
