"""HEAD, in a repository that keeps its references in reftables. Asking git would cost a hook a process."""

import io
from contextlib import suppress
from pathlib import Path

_SYMBOLIC = 3  # the kinds of record below it hold that many object ids


def read_head(folder: Path) -> str:
    """As a HEAD file would have it: "ref: NAME", or a commit's id. Empty if the tables cannot be read."""
    for _ in range(3):  # git may merge tables, and delete them, after the list was read
        with suppress(OSError, IndexError):
            newest_first = reversed((folder / "tables.list").read_text("utf-8", "replace").split())
            return next(filter(None, (_head_in(folder / name) for name in newest_first)), "")
    return ""


def _head_in(table: Path) -> str:
    """Names are sorted, so it is in the first block, before all of refs/."""
    with table.open("rb") as file:
        header = file.read(32)
        start = 24 if header[4] == 1 else 28
        if header[start : start + 1] != b"r":
            return ""
        block = header + file.read(max(int.from_bytes(header[start + 1 : start + 4]) - len(header), 0))
    id_size = 32 if header[24:start] == b"s256" else 20
    end = len(block) - 2 - 3 * int.from_bytes(block[-2:])  # a list of offsets follows the records
    records, name = io.BytesIO(block[start + 4 : end]), b""
    while start + 4 + records.tell() < end and name < b"HEAD":
        shared, (length, kind) = _number(records), divmod(_number(records), 8)
        name = name[:shared] + records.read(length)
        _number(records)  # when it was written
        value = records.read(_number(records) if kind == _SYMBOLIC else kind * id_size)
        if name == b"HEAD":
            return f"ref: {value.decode('utf-8', 'replace')}" if kind == _SYMBOLIC else value[:id_size].hex()
    return ""


def _number(stream: io.BytesIO) -> int:
    value, byte = -1, 0x80
    while byte & 0x80 and value < 1 << 48:
        byte = stream.read(1)[0]
        value = (value + 1) << 7 | byte & 0x7F
    return value
