"""A memory for coding agents: markdown skill files that fill themselves."""

from memory_skills.errors import MemskillsError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_skills.memory import Memory

__version__ = "0.1.0"
__all__ = ["Memory", "MemskillsError", "__version__"]


def __getattr__(name: str) -> object:
    # Imported on demand, because every hook call imports this package.
    if name == "Memory":
        from memory_skills.memory import Memory

        return Memory
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
