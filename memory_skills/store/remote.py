"""`memskills sync`: the store's history through any git remote. Only what is committed there can leave."""

import io
import re
import tarfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from memory_skills.errors import MemskillsError
from memory_skills.store.change import Change, is_own_file
from memory_skills.store.files import read_bytes, touch
from memory_skills.store.git import private_git, private_git_bytes, remote_git
from memory_skills.store.history import FETCHED, MERGED
from memory_skills.store.layout import FORGOTTEN_FILE, PENDING_FILE, SCRATCH_FILE, SYNCED, user_layout
from memory_skills.store.merging import merged_files
from memory_skills.store.settings import save_settings, saved_settings
from memory_skills.store.store import Store
from memory_skills.text.secrets import redact

_TRIES = 3


@dataclass(frozen=True)
class Synced:
    url: str
    received: int  # commits
    sent: int


def sync(store: Store, url: str | None, scrub: Callable[[bytes], bytes]) -> Synced:
    """`scrub` takes what was purged here out of a file that comes in."""
    url = url or saved_settings(store.layout).get("remote")
    if not url:
        raise MemskillsError("No remote is set. Name one the first time: memskills sync URL")
    url = str(Path(url).resolve()) if Path(url).exists() else url
    # A branch of our own, so that a remote which also holds code is safe, and one can hold both stores.
    branch = "refs/heads/memskills-user" if store.layout == user_layout() else "refs/heads/memskills"
    received = 0
    for tries_left in reversed(range(_TRIES)):
        theirs = _fetch(store, url, branch)
        with store.writing():
            received += _merge(store, theirs, scrub) if theirs else 0
            save_settings(store.layout, remote=url)
        sent = _count(store, f"{theirs}..HEAD" if theirs else "HEAD")
        try:
            if sent:
                remote_git(store.layout.history, "push", "--no-signed", "--", url, f"HEAD:{branch}")
            break
        except MemskillsError as error:
            # Another machine may have pushed meanwhile.
            if not tries_left or not re.search("fetch first|non-fast-forward|cannot lock ref", str(error)):
                raise _failure(f"{url} rejected the push", error) from None
    return Synced(redact(url), received, sent)


def _fetch(store: Store, url: str, branch: str) -> str:
    history = store.layout.history
    (history / ".git" / f"{FETCHED}.lock").unlink(missing_ok=True)  # of a sync that was killed
    try:
        if not remote_git(history, "ls-remote", "--", url, branch):
            return ""
        remote_git(history, "fetch", "--no-tags", "--no-write-fetch-head", "--", url, f"+{branch}:{FETCHED}")
    except MemskillsError as error:
        raise _failure(f"Cannot reach {url}", error) from None
    return private_git(history, "rev-parse", FETCHED).strip()


def _failure(what: str, error: MemskillsError) -> MemskillsError:
    return MemskillsError(redact(f"{what}:\n{error}\nNothing is lost. Run `memskills sync` again when that is mended."))


def _merge(store: Store, theirs: str, scrub: Callable[[bytes], bytes]) -> int:
    layout = store.layout
    store.history.commit("Update the memory")
    if not (received := _count(store, f"HEAD..{theirs}")):
        return 0
    ours = {name: read_bytes(layout.path(name)) for name in (*layout.skill_files(), PENDING_FILE, FORGOTTEN_FILE)}
    incoming = {name: scrub(data) for name, data in _files_at(store, theirs).items()}
    change = Change(subject=MERGED, merged=theirs)
    for name, data in merged_files(_common_files(store, theirs), ours, incoming).items():
        if data != ours.get(name, b""):
            change.rewrite(name, ours.get(name, b""), data)
    touch(layout.state / SYNCED)
    store.apply(change)
    return received


def _common_files(store: Store, theirs: str) -> dict[str, bytes]:
    try:
        return _files_at(store, private_git(store.layout.history, "merge-base", "HEAD", theirs).strip())
    except MemskillsError:
        return {}  # the two were begun apart


def _files_at(store: Store, commit: str) -> dict[str, bytes]:
    archive = private_git_bytes(store.layout.history, "archive", "--format=tar", commit)
    with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        members = [
            member for member in tar if member.isfile() and is_own_file(member.name) and member.name != SCRATCH_FILE
        ]
        return {member.name: file.read() for member in members if (file := tar.extractfile(member))}


def _count(store: Store, commits: str) -> int:
    return int(private_git(store.layout.history, "rev-list", "--count", commits))
