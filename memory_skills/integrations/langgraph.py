"""A LangGraph store whose items are facts in each user's memory: `food/diet: {"text": "I am vegan."}`."""

import asyncio
import json
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from os import PathLike
from typing import Any, Unpack, cast

from memory_skills import ConflictError, Fact, Memory, MemskillsError
from memory_skills.integrations.common import Options, needs_extra
from memory_skills.text.cleaning import without_private
from memory_skills.text.plain import visible
from memory_skills.text.secrets import redact

with needs_extra("langgraph"):
    from langgraph.store.base import BaseStore, GetOp, ListNamespacesOp, Op, PutOp, Result, SearchItem, SearchOp
    from langgraph.store.memory import InMemoryStore

Namespace = tuple[str, ...]

_USER = "{user_id}"
_PLAIN_LABEL = r"[^\W_][\w@.+-]*"
_STRING = r'"(?:[^"\\]|\\.)*"'
_LABEL = f"{_PLAIN_LABEL}|{_STRING}"
_ITEM = re.compile(rf"((?:{_LABEL})(?:/(?:{_LABEL}))*): (\{{.*\}})")


class MemskillsStore(BaseStore):
    """`namespace` is how every namespace begins, and says which of its labels is the user's id."""

    def __init__(
        self, root: str | PathLike[str], *, namespace: Namespace = ("memories", _USER), **options: Unpack[Options]
    ) -> None:
        if isinstance(namespace, str) or namespace.count(_USER) != 1:
            raise MemskillsError(f'The namespace needs "{_USER}" as one of its labels, as in ("memories", "{_USER}").')
        self.memory_of = partial(Memory.for_user, root, **options)
        self._root, self._pattern = root, tuple(namespace)

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        return [self._run(op) for op in ops]

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return await asyncio.to_thread(self.batch, list(ops))

    def _run(self, op: Op) -> Result:
        if isinstance(op, GetOp):
            return next(iter(self._at(op.namespace, op.key).values()), None)
        if isinstance(op, SearchOp):
            return self._search(op)
        if isinstance(op, ListNamespacesOp):
            return self._list(op)
        while True:
            with suppress(ConflictError):  # another writer came between reading and writing
                self._put(op)
                return None

    def _put(self, op: PutOp) -> None:
        if op.ttl is not None:
            raise NotImplementedError("MemskillsStore has no TTL. Leave it out.")
        memory, old = self.memory_of(self._user_in(op.namespace)), list(self._at(op.namespace, op.key))
        if op.value is not None:
            text = _as_text([*op.namespace[len(self._pattern) :], op.key], op.value)
            if old:
                memory.update(old.pop(0), text, verbatim=True)
            else:
                memory.add(text, verbatim=True)
        if old:  # also the twin that is left when two writers have made one key at once
            memory.forget_many(old)

    def _search(self, op: SearchOp) -> list[SearchItem]:
        """As with a vector store, a query only orders the items: those that match it come first."""
        user_id = self._user_in(op.namespace_prefix)
        items = self._items(user_id)
        best = self.memory_of(user_id).search(op.query, len(items)) if op.query else []
        places = {fact.id: place for place, fact in enumerate(best)}
        current = {(item.namespace, item.key): fact for fact, item in reversed(items.items())}
        everything = SearchOp(op.namespace_prefix, op.filter, len(items))
        found = cast(list[SearchItem], _answer(everything, [items[fact] for fact in current.values()]))
        passing = {current[item.namespace, item.key] for item in found}
        ordered = sorted(filter(passing.__contains__, items), key=lambda fact: places.get(fact.id, len(places)))
        return [items[fact] for fact in ordered[op.offset : op.offset + op.limit]]

    def _list(self, op: ListNamespacesOp) -> Result:
        place = self._pattern.index(_USER)
        prefixes = (each.path for each in op.match_conditions or () if each.match_type == "prefix")
        named = {path[place] for path in prefixes if len(path) > place} - {"*"}
        # LangGraph allows no period in a label, so no namespace can name such a user.
        users = [user for user in Memory.users(self._root) if "." not in user and (not named or user in named)]
        return _answer(op, [item for user in users for item in self._items(user).values()])

    def _at(self, namespace: Namespace, key: str) -> dict[Fact, SearchItem]:
        items = self._items(self._user_in(namespace))
        return {fact: item for fact, item in items.items() if (item.namespace, item.key) == (tuple(namespace), key)}

    def _items(self, user_id: str) -> dict[Fact, SearchItem]:
        """Newest first."""
        base = self._base_of(user_id)
        return {fact: _as_item(base, fact) for fact in self.memory_of(user_id).facts()}

    def _base_of(self, user_id: str) -> Namespace:
        return tuple(user_id if label == _USER else label for label in self._pattern)

    def _user_in(self, namespace: Namespace) -> str:
        user_id = dict(zip(self._pattern, namespace, strict=False)).get(_USER)
        if user_id is None or tuple(namespace[: len(self._pattern)]) != self._base_of(user_id):
            raise MemskillsError(
                f"The namespace {namespace} names no user. Begin it with {self._pattern}, "
                "or give MemskillsStore another pattern as namespace."
            )
        return user_id


def _answer(op: SearchOp | ListNamespacesOp, items: list[SearchItem]) -> Result:
    """Filters and wildcards mean what they do in LangGraph's own store, because it is the one that applies them."""
    store = InMemoryStore()
    store.batch([PutOp(item.namespace, item.key, item.value) for item in items])
    return store.batch([op])[0]


def _as_text(path: list[str], value: Mapping[str, Any]) -> str:
    try:
        stored = _json(dict(value))
    except (TypeError, ValueError) as error:
        raise MemskillsError(f"The value is not a JSON object ({error}), so nothing was stored.") from None
    text = "/".join(label if re.fullmatch(_PLAIN_LABEL, label) else _json(label) for label in path) + f": {stored}"
    # Behind an escape, the memory's own check would not see them.
    strings = (visible(json.loads(each)) for each in re.findall(_STRING, text))
    if any(redact(without_private(each)) != each for each in strings):
        raise MemskillsError("The item holds a secret or a <private> passage, so nothing was stored. Leave that out.")
    return text


def _json(value: object) -> str:
    """Readable in any script, but with escapes for the spacing and the invisible marks that a bullet would lose."""
    text = json.dumps(value, ensure_ascii=False, allow_nan=False)
    text = text if visible(text) == text else json.dumps(value)
    return re.sub("(?<= ) ", r"\\u0020", "".join(c if c.isprintable() else json.dumps(c)[1:-1] for c in text))


def _as_item(base: Namespace, fact: Fact) -> SearchItem:
    """A fact that was not put here, but learned or typed, has its id as its key."""
    path, value = [fact.id], {"text": fact.text}
    if found := _ITEM.fullmatch(fact.text):
        with suppress(ValueError):
            labels = re.findall(_LABEL, found[1])
            path, value = [json.loads(each) if each[0] == '"' else each for each in labels], json.loads(found[2])
    said = datetime.fromisoformat(fact.time or "1970-01-01")
    said = said if said.tzinfo else said.replace(tzinfo=UTC)
    return SearchItem((*base, *path[:-1]), path[-1], value, said, said)
