"""What a commit took out of a file, and where it stood, so that an undo can put it back with its section."""

import re
from collections.abc import Collection
from itertools import groupby

from memory_skills.store.markdown import FRONT_MATTER, MarkdownFile
from memory_skills.store.topic_list import without_list


def lost_lines(before: bytes, after: bytes, reworded: Collection[str]) -> list[str]:
    """Each run of lines follows the line that stood above it. `reworded` are bullets that come back in another way."""
    old, new = _lines(before), _lines(after)
    bullets = {line for bullet in MarkdownFile(after).bullets() for line in bullet.splitlines()}
    if set(new) - set(old) - bullets - {""}:
        return []  # prose was reworded, and would then be there twice
    staying = {*new, *(line for bullet in reworded for line in bullet.splitlines())} - {""}
    found, anchor = [], ""
    for stays, group in groupby(old, staying.__contains__):
        run = list(group)
        if stays:
            anchor = run[-1]
        elif anchor and (text := "\n".join(run).rstrip("\n")):
            found += [anchor, f"{text}\n"]
    return found


def _lines(data: bytes) -> list[str]:
    body = without_list(re.sub(FRONT_MATTER, "", MarkdownFile(data).text))
    return body.encode("utf-8", "replace").decode().replace("\r\n", "\n").split("\n")
