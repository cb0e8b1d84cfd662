"""What the project's git history says of the shared facts."""

import re
from functools import cache, partial

from memory_skills.lean import NamedTuple
from memory_skills.store.bullets import MARKER, parse_bullet
from memory_skills.store.filenames import SKILL_FOLDERS, TRACKED
from memory_skills.store.git import project_git
from memory_skills.store.layout import Layout
from memory_skills.store.markdown import MarkdownFile

_PATHS = ("--", *(f".agents/skills/{folder}" for folder in SKILL_FOLDERS[1:]))
_PATCH = ("--patch", "--unified=0", "--no-renames", "--no-ext-diff", "--no-textconv", "--no-color")
_LOG = ("log", "--no-merges", "--full-history", "--date-order", "--no-show-signature", "--format=%x00%H", *_PATCH)


class Trail(NamedTuple):
    committed: set[str]  # ids that this branch has ever had
    deleted: set[str]  # ids that someone took out, and whose line a merge has brought back


def read_trail(layout: Layout, present: set[str]) -> Trail:
    """A line that a switch, a stash or a reset took away is in neither set, and so was not forgotten."""
    is_merging = bool(project_git(layout.checkout, "rev-parse", "--quiet", "--verify", "MERGE_HEAD"))
    log = project_git(layout.checkout, *_LOG, "HEAD", *["MERGE_HEAD"] * is_merging, *_PATHS)
    committed: set[str] = set()
    removals: dict[str, list[str]] = {}  # by id: the commits that took a line of it out, since it was last added
    for commit in reversed(log.split("\0")):
        added, removed = _ids(commit, "+"), _ids(commit, "-")
        committed |= added
        for key in added - removed:
            removals.pop(key, None)
        for key in removed - added:
            removals.setdefault(key, []).append(commit.partition("\n")[0])
    # Where another line of the fact stayed, only a repeat was taken out.
    held = cache(partial(_ids_at, layout))
    deleted = {key for key in present & removals.keys() if any(key not in held(commit) for commit in removals[key])}
    return Trail(committed, deleted - _uncommitted(layout) if deleted and not is_merging else deleted)


def _ids_at(layout: Layout, commit: str) -> set[str]:
    return set(re.findall(r"<!-- ?(\w+)", project_git(layout.checkout, "grep", "-hF", "<!--", commit, *_PATHS)))


def on_any_branch(layout: Layout) -> set[str]:
    return _ids(project_git(layout.checkout, *_LOG, "--branches", *_PATHS), "+")


def _uncommitted(layout: Layout) -> set[str]:
    """Someone has put these lines back."""
    patch = project_git(layout.checkout, "diff", "HEAD", *_PATCH, *_PATHS)
    listed = project_git(layout.checkout, "ls-files", "--others", *_PATHS).splitlines()
    new = [TRACKED + name.partition(".agents/skills/")[2] for name in listed if name.endswith(".md")]
    in_new_files = {fact.id for name in new for fact in MarkdownFile.read(layout.path(name)).facts(name)}
    return in_new_files | (_ids(patch, "+") - _ids(patch, "-"))


def _ids(patch: str, sign: str) -> set[str]:
    """Only of lines that carry theirs: a patch may hold part of a wrapped bullet, or a line of a code block."""
    lines = re.findall(rf"(?m)^\{sign}[ \t]*({MARKER}.*<!--.*)", patch)
    return {parse_bullet(line, "").id for line in lines}
