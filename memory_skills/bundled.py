"""The template files that ship with the package."""

from pathlib import Path
from string import Template

_PACKAGE = Path(__file__).parent


def template_path(name: str) -> Path:
    # A wheel has the templates inside the package, a checkout beside it.
    folder = _PACKAGE / "templates"
    return (folder if folder.is_dir() else _PACKAGE.parent / "templates") / name


def render(name: str, **values: str) -> str:
    """Fill in a template's `$variables`. A missing one is an error."""
    return Template(template_path(name).read_text("utf-8")).substitute(values)
