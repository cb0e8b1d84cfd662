"""Which facts go to the team, and in what form."""

import re
from collections.abc import Collection
from pathlib import Path

from memory_skills.store.bullets import format_shared_bullet
from memory_skills.store.facts import Fact, Section
from memory_skills.store.layout import Layout
from memory_skills.text.personal import is_personal
from memory_skills.text.secrets import redact

_LOCAL_PATH = (
    r"(?i)(?<![\w.:/-])(?:~\w*[/\\]|\$HOME|%USERPROFILE%|[a-z]:[/\\]|file://"
    r"|/(?:home|users|root|tmp|private|mnt|media|volumes)/)"
)


def is_shared(layout: Layout, fact: Fact, folders: Collection[str]) -> bool:
    """Whether it is in the repository's files or is to go there, where these folders are shared."""
    if not folders or fact.scope == "user" or isinstance(fact, Section):
        return False
    if fact.share or fact.is_tracked:
        return fact.share != "no"
    return f"memory-{fact.category}" in folders and may_go_unasked(layout, fact, folders)


def may_go_unasked(layout: Layout, fact: Fact, folders: Collection[str]) -> bool:
    said = " ".join([fact.text, *fact.tags])
    is_local = re.search(_LOCAL_PATH, said) or any(
        f"{path}" in said for path in (layout.root, Path.home()) if len(path.parts) > 2
    )
    # Whoever shares identity and preferences has named what they say about themselves.
    is_named = fact.category in ("identity", "preferences") and f"memory-{fact.category}" in folders
    is_agents_own = fact.imported_from  # from an agent's personal memory
    return not is_local and not is_agents_own and (is_named or not is_personal(fact.text))


def shelf_of(layout: Layout, fact: Fact) -> str:
    """The category whose tracked files hold it. A rule that is shared singly must not open its private folder."""
    return fact.category if f"memory-{fact.category}" in layout.shared else "knowledge"


def shared_bullet(layout: Layout, fact: Fact) -> str:
    return redact(format_shared_bullet(fact, names_category=shelf_of(layout, fact) != fact.category))
