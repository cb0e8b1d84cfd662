"""Which facts go to the team, and in what form."""

import re
from collections.abc import Collection
from pathlib import Path

from memory_skills.store.facts import Fact
from memory_skills.store.filenames import TRACKED, is_document
from memory_skills.store.layout import Layout
from memory_skills.text.personal import is_personal

_LOCAL_PATH = (
    r"(?i)(?<![\w.:/-])(?:~\w*[/\\]|\$HOME|%USERPROFILE%|[a-z]:[/\\]|file://"
    r"|/(?:home|users|root|tmp|private|mnt|media|volumes)/)"
)
_SHARED_EXTRAS = ("speaker", "pin", "always", "ends", "doubts")


def is_shared(layout: Layout, fact: Fact, folders: Collection[str]) -> bool:
    """Whether it is in the repository's files or is to go there, where these folders are shared."""
    if not folders or fact.scope == "user" or is_document(fact.file):
        return False
    if fact.extra("share") or fact.file.startswith(TRACKED):
        return fact.extra("share") != "no"
    return f"memory-{fact.category}" in folders and may_go_unasked(layout, fact, folders)


def may_go_unasked(layout: Layout, fact: Fact, folders: Collection[str]) -> bool:
    said = " ".join([fact.text, *fact.tags])
    is_local = re.search(_LOCAL_PATH, said) or any(
        f"{path}" in said for path in (layout.root, Path.home()) if len(path.parts) > 2
    )
    # Whoever shares identity and preferences has named what they say about themselves.
    is_named = fact.category in ("identity", "preferences") and f"memory-{fact.category}" in folders
    is_agents_own = fact.extra("note")  # from an agent's personal memory
    return not is_local and not is_agents_own and (is_named or not is_personal(fact.text))


def shelf_of(layout: Layout, fact: Fact) -> str:
    """The category whose tracked files hold it. A rule that is shared singly must not open its private folder."""
    return fact.category if f"memory-{fact.category}" in layout.shared else "knowledge"


def as_shared(layout: Layout, fact: Fact) -> Fact:
    fact = fact._replace(extras=tuple(pair for pair in fact.extras if pair[0] in _SHARED_EXTRAS))
    return fact.with_extra("category", fact.category if shelf_of(layout, fact) != fact.category else "")
