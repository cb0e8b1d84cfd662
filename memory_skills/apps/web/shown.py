"""A form carries each fact as it was on the screen, so that `Memory` can refuse to act on one that has changed."""

from pydantic import BaseModel, ValidationError

from memory_skills.errors import MemskillsError
from memory_skills.values import Fact


class _Shown(BaseModel):
    id: str
    text: str
    category: str
    status: str
    tags: tuple[str, ...]
    replaces: tuple[str, ...]
    layer: str
    file: str


def as_shown(fact: Fact) -> str:
    return _Shown.model_validate(fact, from_attributes=True).model_dump_json()


def from_shown(field: str | None) -> Fact:
    try:
        return Fact(**_Shown.model_validate_json(field or "").model_dump())
    except ValidationError:
        raise MemskillsError("The form does not say which fact it is about. Reload the page, and try again.") from None
