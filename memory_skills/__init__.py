"""A memory for coding agents: markdown skill files that fill themselves.

The names in `__all__` are public. Every module below this one is private, but for the adapters in `integrations`.
"""

from memory_skills.errors import ConflictError, MemskillsError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_skills.memory import Memory
    from memory_skills.recall.context import Context
    from memory_skills.store.facts import Fact

__version__ = "0.1.0"
__all__ = ["ConflictError", "Context", "Fact", "Memory", "MemskillsError", "__version__"]


def __getattr__(name: str) -> object:
    # Imported on demand, because every hook call imports this package.
    if name in __all__:
        from memory_skills import memory

        return getattr(memory, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
