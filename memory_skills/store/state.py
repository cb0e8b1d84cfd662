"""Whether the store has work waiting, asked as cheaply as a hook needs."""

from memory_skills.store.files import read_bytes, read_json
from memory_skills.store.layout import COMMITTED, SCRATCH_FILE, UNFINISHED, Layout

WORKER_LOCK = "worker.lock"
# A call is an empty file, so that it outlives a worker that is killed before answering.
TURN = "turn-ended"
BOUNDARY = "session-ended"
CODE = "code-changed"


def has_hand_edits(layout: Layout) -> bool:
    """Or anything else that the next writer has to account for."""
    if (layout.state / UNFINISHED).exists():
        return True
    return layout.signatures() != read_json(layout.state / COMMITTED)


def has_notes(layout: Layout) -> bool:
    return b"\n- " in read_bytes(layout.path(SCRATCH_FILE))
