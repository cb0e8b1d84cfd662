"""Standard names without the imports behind them, which would take a fifth of a hook's time."""

import sys
from collections import namedtuple

TYPE_CHECKING = False
# From 3.14 on, a class body no longer holds its annotations.
if TYPE_CHECKING or sys.version_info >= (3, 14):
    from typing import Any, NamedTuple, Protocol
else:

    class _TupleMaker(type):
        def __new__(cls, name, bases, body):
            made = super().__new__(cls, name, (), body)
            return dataclass(frozen=True)(made) if bases else made

    class NamedTuple(metaclass=_TupleMaker):
        pass

    Any = Protocol = object

if TYPE_CHECKING:
    from dataclasses import dataclass, replace  # noqa: TID251
else:

    def dataclass(*, frozen):
        """Makes a named tuple, to which a subclass can add fields."""

        def make(cls):
            own, parents = cls.__annotations__, [parent for parent in cls.__bases__ if parent is not object]
            defaults = getattr(cls, "_field_defaults", {}) | {
                name: vars(cls)[name] for name in own if name in vars(cls)
            }
            fields = namedtuple(cls.__name__, [*getattr(cls, "_fields", ()), *own], defaults=defaults.values())
            body = {name: value for name, value in vars(cls).items() if name not in (*own, "__dict__", "__weakref__")}
            return type(cls.__name__, (fields, *parents), body | {"__slots__": ()})

        return make

    def replace(record, /, **changes):
        return record._replace(**changes) if isinstance(record, tuple) else type(record)(**vars(record) | changes)


__all__ = ["Any", "NamedTuple", "Protocol", "dataclass", "import_pathlib", "replace"]


def import_pathlib() -> None:
    """Before 3.13, pathlib imports all of urllib.parse for one function, which a hook seldom needs."""
    if sys.version_info >= (3, 13) or "urllib.parse" in sys.modules:
        return

    def quote_from_bytes(path: bytes) -> str:
        import urllib.parse

        return urllib.parse.quote_from_bytes(path)

    stand_in = sys.modules["urllib.parse"] = type(sys)("urllib.parse")
    vars(stand_in).update(quote_from_bytes=quote_from_bytes)
    try:
        __import__("pathlib")
    finally:
        del sys.modules["urllib.parse"]
