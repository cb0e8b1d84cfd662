"""Standard names without the imports behind them, which would take a fifth of a hook's time."""

import sys
from collections import namedtuple

TYPE_CHECKING = False


def _named_tuple(name: str, body: "dict[str, Any]", fields: "list[str]") -> type:
    made = namedtuple(name, fields, defaults=[body[field] for field in fields if field in body])  # type: ignore[misc]
    for key in body.keys() - fields:
        setattr(made, key, body[key])
    return made


# From 3.14 on, a class body no longer holds its annotations.
if TYPE_CHECKING or sys.version_info >= (3, 14):
    from typing import Any, NamedTuple, Protocol
else:

    class _TupleMaker(type):
        def __new__(cls, name, bases, body):
            return _named_tuple(name, body, body["__annotations__"]) if bases else super().__new__(cls, name, (), body)

    class NamedTuple(metaclass=_TupleMaker):
        pass

    Any = Protocol = object

if TYPE_CHECKING:
    from dataclasses import dataclass, replace  # noqa: TID251
else:

    def dataclass(*, frozen):
        """Makes a named tuple, to which a subclass can add fields."""

        def make(cls):
            body = {name: value for name, value in vars(cls).items() if name not in ("__dict__", "__weakref__")}
            if (parent := cls.__base__) is object:
                return _named_tuple(cls.__name__, body, cls.__annotations__)
            own = _named_tuple(cls.__name__, parent._field_defaults | body, [*parent._fields, *cls.__annotations__])
            return type(cls.__name__, (own, parent), {"__slots__": (), "__module__": cls.__module__})

        return make

    def replace(record, /, **changes):
        return record._replace(**changes) if isinstance(record, tuple) else type(record)(**vars(record) | changes)


__all__ = ["Any", "NamedTuple", "Protocol", "dataclass", "import_pathlib", "replace"]


def import_pathlib() -> None:
    """Before 3.13, pathlib imports all of urllib.parse for one function, which a hook seldom needs.

    That is 2 ms, or a twelfth of the hook that runs after every file an agent opens.
    """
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
