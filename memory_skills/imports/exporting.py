"""The whole memory as one file."""

import json

from memory_skills.store.files import decode, read_bytes
from memory_skills.store.store import Store


def export_memory(store: Store) -> bytes:
    with store.writing():
        files = {name: decode(read_bytes(store.layout.path(name))) for name in store.layout.skill_files()}
    return json.dumps({"files": files}, ensure_ascii=False, indent=1).encode()
