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
            if not bases:
                return super().__new__(cls, name, bases, body)
            fields = body["__annotations__"]
            made = namedtuple(name, fields, defaults=[body[field] for field in fields if field in body])
            for key in body.keys() - fields.keys():
                setattr(made, key, body[key])
            return made

    class NamedTuple(metaclass=_TupleMaker):
        pass

    Any = Protocol = object

__all__ = ["Any", "NamedTuple", "Protocol", "import_pathlib"]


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
