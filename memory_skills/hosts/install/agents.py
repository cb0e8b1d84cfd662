"""Setting a host up for one project or for all, and undoing that."""

import os
import shutil
from pathlib import Path

from memory_skills.hosts import HOSTS, Host, host_named
from memory_skills.hosts._common import changed_at
from memory_skills.hosts.install.parts import Part, Place
from memory_skills.hosts.install.procedure_links import link_procedures
from memory_skills.hosts.install.skill_links import link_skills, unlink_skills
from memory_skills.store.files import read_bytes, read_json, write_json
from memory_skills.store.git import exclude
from memory_skills.store.layout import Layout, home
from memory_skills.store.settings import saved_settings
from memory_skills.store.team.signposts import holds_only_signposts


def is_present(host: Host, layout: Layout) -> bool:
    own = layout.checkout / host.FOLDER
    has_settings = host.user_folder().is_dir() or (own.is_dir() and not holds_only_signposts(own))
    return has_settings or shutil.which(host.PROGRAM) is not None


def hook_commands(host: Host, layout: Layout) -> dict[str, str]:
    """Our installed command for each of the host's events, from the project's settings or the user's."""
    return next((part.installed() for part in _installed_hooks(host, layout)), {})


def has_outdated_hooks(host: Host, layout: Layout) -> bool:
    return any(part.is_outdated() for part in _installed_hooks(host, layout))


def hooks_changed_at(host: Host, layout: Layout) -> float:
    return changed_at(*(part.path for part in _installed_hooks(host, layout)))


def _installed_hooks(host: Host, layout: Layout) -> list[Part]:
    found = (host.hooks(place) for place in dict.fromkeys([_place(layout), Place(None)]))
    return next((parts for parts in found if all(part.installed() for part in parts)), [])


def is_served(layout: Layout) -> bool:
    return any(hook_commands(host_named(name), layout) for name in HOSTS)


def check(host: Host, layout: Layout, *, mcp: bool) -> None:
    """Stops at a broken settings file, before anything is written."""
    for part in _parts(host, _place(layout), mcp):
        part.installed()


def install(name: str, layout: Layout, *, mcp: bool = False) -> list[str]:
    """Returns a line for each thing that it changed."""
    host, place, changes = host_named(name), _place(layout), []
    for part in _parts(host, place, mcp):
        before = read_bytes(part.path)
        part.add()
        if read_bytes(part.path) != before:
            what = "hooks" if part in host.hooks(place) else "MCP server"
            changes.append(f"Set the {what} for {host.TITLE} in {part.path}")
        if part in _parts(host, Place(None), True) or not part.path.is_relative_to(layout.checkout):
            _save_users(name, [*_users(name), layout.checkout])
        else:
            _exclude(layout, part, present=True)
    links = link_skills(layout, host.SKILLS) if host.SKILLS and place.project else []
    link_procedures(layout)
    return list(dict.fromkeys(changes)) + links


def follow(layout: Layout) -> None:
    """After the memory has moved: point the skill links at it, and hide what is ours from a new repository."""
    place = _place(layout)
    for host in (host_named(name) for name in saved_settings(layout).get("hosts", []) if name in HOSTS):
        if place.project and host.SKILLS and os.path.isdir(layout.checkout / host.SKILLS):
            link_skills(layout, host.SKILLS)
        for part in _parts(host, Place(place.project, avoids_tracked=False), True):
            if b"memskills" in read_bytes(part.path):
                _exclude(layout, part, present=True)


def uninstall(layout: Layout) -> list[str]:
    """What stands in the user's settings stays for as long as another project depends on it."""
    changes, hosts = [], saved_settings(layout).get("hosts", []) if layout.exists() else []
    link_procedures(layout, present=False)
    for name in HOSTS:
        host, users = host_named(name), _users(name)
        others = [folder for folder in users if folder != layout.checkout and folder.is_dir()]
        shared = _parts(host, Place(None), True)
        own = [part for part in _parts(host, _place(layout), True) if part not in shared]
        for part in own + (shared if layout.checkout in users and not others else []):
            # A file that does not name us is not even parsed: it may be broken, and is none of our business.
            if (b"memskills" in read_bytes(part.path) or name in hosts) and part.installed():
                _exclude(layout, part, present=False)
                part.remove()
                changes.append(f"Removed memskills from {part.path}")
        changes += [
            f"{part.path} is tracked, so it was not edited. Take memskills out of it by hand."
            for part in _parts(host, Place(layout.checkout, avoids_tracked=False), True)
            if part not in own + shared
            and part.path.is_relative_to(layout.checkout)
            and b"memskills" in read_bytes(part.path)
        ]
        _save_users(name, others)
        changes += unlink_skills(layout, host.SKILLS) if host.SKILLS else []
    return list(dict.fromkeys(changes))


def _exclude(layout: Layout, part: Part, *, present: bool) -> None:
    if part.path.is_relative_to(layout.checkout):
        exclude(layout, [part.path.relative_to(layout.checkout).as_posix()], present=present)


def _place(layout: Layout) -> Place:
    return Place(None if layout.is_user_store or layout.is_without_init else layout.checkout)


def _parts(host: Host, place: Place, mcp: bool) -> list[Part]:
    return [*host.hooks(place), *(host.mcp(place) if mcp or host.NEEDS_MCP else [])]


def _users(name: str) -> list[Path]:
    """The projects that depend on this host's user-level settings."""
    return list(map(Path, read_json(home() / "hosts.json").get(name, [])))


def _save_users(name: str, folders: list[Path]) -> None:
    if set(folders) != set(_users(name)):
        path = home() / "hosts.json"
        write_json(path, read_json(path) | {name: sorted(set(map(str, folders)))})
