"""A request to a model, the shapes of its replies, and reading them."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Literal, TypeVar

import json_repair
from pydantic import BaseModel, BeforeValidator, Field, ValidationError, model_validator

from memory_skills.errors import EngineError
from memory_skills.store.filenames import CATEGORIES
from memory_skills.store.files import Json
from memory_skills.text.plain import one_line, shorten

# A category of the model's own invention is no reason to lose the fact.
Category = Annotated[
    Literal["identity", "knowledge", "lessons", "preferences"],
    BeforeValidator(lambda name: next((own for own in CATEGORIES if own[:6] == str(name).lower()[:6]), "knowledge")),
]


@dataclass(frozen=True)
class Request:
    instructions: str
    data: str
    schema: Json  # of the reply


@dataclass(frozen=True)
class Reply:
    text: str
    tokens: int  # read and written, as the provider counts them
    dollars: float | None = None  # at list price; None where none is known


Call = Callable[[Request], Reply]


class Shape(BaseModel):
    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, value: object) -> object:
        return {key: each for key, each in value.items() if each is not None} if isinstance(value, dict) else value


class Noted(Shape):
    turn: int = 0
    user_said: str = ""
    agent_said: str = ""
    fact: str
    category: Category = "knowledge"
    keywords: list[str] = []
    always: bool = False
    replaces: list[str] = []


class Withdrawn(Shape):
    turn: int = 0
    quote: str
    id: str


class Notes(Shape):
    notes: list[Noted]
    withdrawn: list[Withdrawn] = []


class Pair(Shape):
    note: str
    fact: str


class Written(Shape):
    fact: str
    category: Category = "knowledge"
    keywords: list[str] = []
    always: bool = False
    made_from: list[str] = Field([], alias="from")
    replaces: list[str] = []


class Unclear(Shape):
    note: str
    facts: list[str]


class Recapped(Shape):
    goal: str = ""
    state: str = ""
    next: str = ""


class Verdicts(Shape):
    drop: list[str] = []
    repeats: list[Pair] = []
    write: list[Written] = []


class Reconciled(Verdicts):
    retract: list[Pair] = []
    ask: list[Unclear] = []
    recap: Recapped = Recapped()


class Described(Shape):
    file: str
    summary: str


class Summaries(Shape):
    summaries: list[Described]


class Step(Shape):
    do: str
    command: str = ""


class Drafted(Shape):
    name: str
    title: str = ""
    description: str
    user_said: str = ""
    steps: list[Step]
    traps: list[str] = []


class Edit(Shape):
    old: str
    new: str


class Amended(Shape):
    skill: str
    user_said: str = ""
    edits: list[Edit]


class Procedures(Shape):
    new: list[Drafted] = []
    changes: list[Amended] = []


Read = TypeVar("Read", bound=Shape)


def read_reply(text: str, shape: type[Read]) -> Read:
    try:
        return shape.model_validate(_object_in(text, set(shape.model_fields)))
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise EngineError(f"The model's reply is not the JSON that was asked for ({place}: {first['msg']}).") from None


def schema_of(shape: type[Shape]) -> Json:
    """In the strict form that providers take: every field required, no defaults and no references."""
    whole = shape.model_json_schema()

    def strict(part: Json) -> Json:
        part = whole["$defs"][part["$ref"].rpartition("/")[2]] if "$ref" in part else part
        if "properties" in part:
            fields = {name: strict(field) for name, field in part["properties"].items()}
            return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}
        kept = {key: part[key] for key in ("type", "enum") if key in part}
        return kept | ({"items": strict(part["items"])} if "items" in part else {})

    return strict(whole)


def _object_in(text: str, keys: set[str]) -> Json:
    """The JSON object with one of these keys, even inside a code fence or between chatty sentences."""
    text = text.rpartition("</think>")[2]
    for opening in list(re.finditer(r"\{", text))[:20]:
        try:
            value, _ = json.JSONDecoder(strict=False).raw_decode(text, opening.start())
        except ValueError:
            continue
        if keys & value.keys() or text.strip() == "{}":
            return dict(value)
    # Repair mends quotes and commas. It would also complete a reply that was cut off, which must fail instead.
    if text.count("{") == text.count("}") and text.count("[") == text.count("]"):
        value = json_repair.loads(text[text.find("{") : text.rfind("}") + 1])
        if isinstance(value, dict) and keys & value.keys():
            return value
    raise EngineError(
        f"The model's reply is not the JSON that was asked for: {shorten(one_line(text), 120) or '(empty)'}"
    )
