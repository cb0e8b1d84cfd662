"""Which memory a command or a program gets for a folder, and making it if it is asked to."""

from pathlib import Path

from memory_skills.errors import BusyError, MemskillsError, NoMemoryError
from memory_skills.project.finding import moves_held, settled
from memory_skills.project.moving import mend, move, take_in
from memory_skills.store.cache import make_cache
from memory_skills.store.layout import Layout, key_of, user_layout
from memory_skills.store.locating import in_project, memory_at, own_layout, place_of, shelves_for, without_init
from memory_skills.store.renames import path_in, shelved
from memory_skills.store.settings import saved_settings
from memory_skills.store.store import LOCK_SECONDS, Store

_WAIT_SECONDS = 5  # for a worker to leave, before a command goes on with the memory where it is


def open_store(folder: Path, *, create: bool = False) -> Store:
    """The current folder stands for the project that it is in, and any other for itself."""
    layout, notices = _settled(folder)
    if _is_named(folder) and layout.checkout.resolve() != folder.resolve():
        outer, layout = layout, in_project(place_of(folder))
        if outer.exists() and not create:
            raise NoMemoryError(
                f"No memory in {layout.root}. Make one with `Memory.init`, or open that of {outer.checkout}."
            )
    if create and not layout.exists():
        is_invited = saved_settings(user_layout()).get("hosts")
        layout = without_init(layout) if is_invited else layout if _is_current(folder) else _for_program(layout)
    if not (create or layout.exists()):
        raise NoMemoryError(" ".join([f"No memory in {layout.root}. Run `memskills init` there.", *notices]))
    store = Store(layout)
    store.warnings += notices
    if create:
        store.create()
    layout.check_format()
    make_cache(layout)
    return store


def init_for_program(folder: Path) -> Store:
    """Without git its state is in the folder, which a program may delete, back up or mount as a whole."""
    _, notices = _settled(folder)
    place = own_layout(folder) if _is_current(folder) else place_of(folder)
    found = memory_at(place)
    return _created(found if found and not found.is_without_init else _for_program(place), found, notices)


def init_project(folder: Path, former: Path | None = None) -> Store:
    """For `memskills init`. `former` is where the project was, or its memory's state folder."""
    _, notices = _settled(folder)
    place = own_layout(folder)
    if former:
        _attach(place, _left_at(former, place))
    return _created(place, memory_at(place), [] if former else notices)


def find_memory(folder: Path) -> Layout:
    """The one that serves a folder anywhere in its project, whether or not it exists."""
    return _settled(folder)[0]


def reopened(store: Store) -> Store:
    """A program may hold a memory open for longer than it stays in one place."""
    if store.reread().exists():
        return store
    moved = open_store(store.layout.checkout)
    moved.warnings[:0] = store.warnings
    return moved


def _settled(folder: Path) -> tuple[Layout, list[str]]:
    with settled(folder, _WAIT_SECONDS) as found:
        return found


def _is_current(folder: Path) -> bool:
    try:
        return folder.samefile(".")
    except OSError:
        return False


def _is_named(folder: Path) -> bool:
    return not (_is_current(folder) or (folder / ".git").exists())


def _for_program(place: Layout) -> Layout:
    return place if (place.checkout / ".git").exists() or place.is_user_store else in_project(place)


def _created(layout: Layout, found: Layout | None, notices: list[str]) -> Store:
    if found and found.state != layout.state:
        with moves_held(LOCK_SECONDS):
            if found.exists():
                _move(found, layout)
    store = Store(layout)
    store.warnings += notices
    store.create()
    return store


def _move(source: Layout, target: Layout) -> None:
    if move(source, target, LOCK_SECONDS).state != target.state:
        raise BusyError(f"Another memskills process is using {source.state}. Try again when it is done.")
    mend(target, LOCK_SECONDS)


def _left_at(former: Path, place: Layout) -> Layout:
    former = former.expanduser().resolve()
    for state, note in shelved(shelves_for(place, every=True)):
        if former == state.resolve() or (path_in(note) == former if note else key_of(former) == state.name):
            return place.kept_in(state)
    raise MemskillsError(
        f"No memory is kept for {former}. Name the folder that the project was in, or a memory in "
        f"{' or '.join(map(str, shelves_for(place, every=True))) or 'MEMSKILLS_HOME'}."
    )


def _attach(place: Layout, old: Layout) -> None:
    with moves_held(LOCK_SECONDS):
        current = memory_at(place)
        if current is None:
            _move(old, place)
        elif current.state == old.state:
            return
        elif current.is_without_init:  # made since the move, so the old one has the history that is worth keeping
            _move(old, place)
            take_in(place, current, LOCK_SECONDS)
        else:
            take_in(current, old, LOCK_SECONDS)
