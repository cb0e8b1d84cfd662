"""Reading a hook's event from stdin. Some hosts leave stdin open, so it ends with the first whole JSON object."""

import _thread
import json
import os
from contextlib import suppress

from memory_skills.errors import MemskillsError
from memory_skills.store.files import Json

MAX_PAYLOAD_BYTES = 64_000_000
_STDIN_SECONDS = 1.5


def read_payload() -> Json:
    """Empty if no JSON object arrives in time."""
    data, found = bytearray(), list[Json]()
    reading = _thread.allocate_lock()  # threading is slow to import
    reading.acquire()

    def read() -> None:
        _read(data, found)
        reading.release()

    _thread.start_new_thread(read, ())
    reading.acquire(timeout=_STDIN_SECONDS)
    if found:
        return found[0]
    if len(data) > MAX_PAYLOAD_BYTES:
        raise MemskillsError(f"An event is at most {MAX_PAYLOAD_BYTES // 10**6} MB; a larger one was not recorded")
    try:
        return _parse(data)
    except ValueError:
        return {}
    except RecursionError:
        raise MemskillsError("An event's JSON was nested too deeply to be read, and was not recorded") from None


def _read(data: bytearray, found: list[Json]) -> None:
    tried = 0
    with suppress(OSError, RecursionError):
        while len(data) <= MAX_PAYLOAD_BYTES and (chunk := os.read(0, 1 << 20)):
            data += chunk
            # Pasted code is full of braces, and parsing again at each would take quadratic time.
            if chunk.rstrip().endswith(b"}") and 2 * tried < len(data) <= MAX_PAYLOAD_BYTES:
                tried = len(data)
                with suppress(ValueError):
                    found.append(_parse(data))
                    return


def _parse(data: bytearray) -> Json:
    value = json.loads(data.decode("utf-8", "replace").removeprefix("\ufeff"), strict=False)
    return value if isinstance(value, dict) else {}
