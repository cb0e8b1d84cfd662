"""`memskills sync`: fetch, merge and push one store, through a remote that was named for it."""

from dataclasses import dataclass
from pathlib import Path

from memory_skills.capture.purged import purged_since, without_purged_lines
from memory_skills.edit.purge import purge_others
from memory_skills.errors import MemskillsError
from memory_skills.hosts.install.procedure_links import link_procedures
from memory_skills.store.filenames import PROCEDURES
from memory_skills.store.procedures import as_text
from memory_skills.store.settings import save_settings
from memory_skills.store.store import Store
from memory_skills.store.team.remote import Remote, remote_key, remote_of
from memory_skills.store.topics import fit_files
from memory_skills.text.secrets import redact

_TRIES = 3


@dataclass(frozen=True)
class Synced:
    url: str
    received: int  # commits
    sent: int


def as_remote(url: str) -> str:
    return str(Path(url).resolve()) if Path(url).exists() else url


def sync(store: Store, url: str | None) -> Synced:
    layout = store.layout
    if not (url := as_remote(url) if url else remote_of(layout)):
        flag = " --user" * (layout.is_user_store)
        raise MemskillsError(f"No remote is set. Name one the first time: memskills sync{flag} URL")
    remote, received = Remote(store, url), 0

    def admits(name: str, data: bytes) -> bool:
        """Another machine's skill may still hold what was purged here."""
        return not name.startswith(PROCEDURES) or without_purged_lines(layout, as_text(data)) == as_text(data)

    for _ in range(_TRIES):
        remote.fetch()
        # Another machine may have learned a purged fact too, under an id of its own.
        twins = purged_since(layout, remote.facts())
        if (purged := remote.newly_purged()) or twins:
            purge_others(store, purged, twins)
            remote.fetch()  # the purge has rewritten what was fetched
        with store.writing():
            received += remote.merge(admits)
            link_procedures(layout)
            save_settings(layout, **{remote_key(layout): url})
            fit_files(store)
        if (sent := remote.push()) is not None:
            return Synced(redact(url), received, sent)
    raise MemskillsError(redact(f"Other machines keep pushing to {url}. Nothing is lost: run `memskills sync` again."))
