"""The part of a Claude Code transcript that the user took back. Its rows form a tree, by `parentUuid`."""

from memory_skills.hosts import _common as common
from memory_skills.store.files import Json


def without_rewound(rows: list[Json]) -> list[Json]:
    """Only a prompt that a later one replaced goes, with all below it.

    Following the parents of the last row would lose more: parallel tool calls fork too, and a chain can be broken.
    """
    tree: dict[str, Json] = {}
    for row in rows:
        if isinstance(row.get("uuid"), str) and not row.get("isSidechain"):
            tree.setdefault(row["uuid"], row)
    gone = _replaced_prompts(tree)
    for key, row in tree.items():
        if _parent(row) in gone:
            gone.add(key)
    return [row for row in rows if str(row.get("uuid")) not in gone]


def _replaced_prompts(tree: dict[str, Json]) -> set[str]:
    places = {key: place for place, (key, row) in enumerate(tree.items()) if _is_prompt(row)}
    last_below = dict(places)
    for key, row in reversed(tree.items()):
        last_below[_parent(row)] = max(last_below.get(_parent(row), 0), last_below.get(key, 0))
    follows = _messages_followed(tree)
    latest = {follows[key]: place for key, place in places.items()}
    # A branch that went on after the later one began is a second window on the session.
    return {key for key in places if last_below[key] < latest[follows[key]]}


def _messages_followed(tree: dict[str, Json]) -> dict[str, str]:
    """For each row, the message before it. Rows of the client's own may lie between, and differ by branch."""
    follows: dict[str, str] = {}
    for key, row in tree.items():
        parent = _parent(row)
        if parent:
            follows[key] = follows[parent] if parent in follows and _is_filler(tree[parent]) else parent
        else:
            # A rewind to the very start leaves two typed prompts without a parent. Any other root stands alone.
            is_typed = "parentUuid" in row and common.at(row, "origin").get("kind") == "human"
            follows[key] = f"start of {row.get('sessionId')}" if is_typed else f"before {key}"
    return follows


def _parent(row: Json) -> str:
    """A compaction begins a new chain, and names the row that it follows in another field."""
    return str(row.get("parentUuid") or row.get("logicalParentUuid") or "")


def _is_filler(row: Json) -> bool:
    is_message = row.get("type") in ("user", "assistant") and not row.get("isMeta")
    return not is_message and row.get("subtype") != "compact_boundary"


def _is_prompt(row: Json) -> bool:
    blocks = common.objects(common.at(row, "message").get("content"))
    is_result = any(block.get("type") == "tool_result" for block in blocks)
    return row.get("type") == "user" and not (is_result or row.get("isMeta") or row.get("isCompactSummary"))
