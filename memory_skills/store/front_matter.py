"""The YAML at the top of a markdown file. python-frontmatter reads it. A hook only has to know where it ends."""

import re

from memory_skills.store.files import Json

_HEADER = r"\A\s*---[ \t]*\r?\n(?=(?:[ \t\r]*(?:#.*)?\n)*[ \t]*[\w\"'-]+[ \t]*:)((?:.*\n)*?)---[ \t]*(?:\r?\n|\Z)"


def body_start(text: str) -> int:
    return header.end() if (header := re.match(_HEADER, text)) else 0


def without_front_matter(text: str) -> str:
    return text[body_start(text) :]


def read_front_matter(text: str) -> Json | None:
    """None if it is not valid YAML."""
    import frontmatter
    import yaml

    header = re.match(_HEADER, text)
    try:
        # First in pure Python, where nesting that is too deep is an error. It would crash the C parser.
        yaml.compose(header[1] if header else "", yaml.SafeLoader)
        return dict(frontmatter.parse(header[0] if header else "")[0])
    except Exception:  # PyYAML raises all kinds, such as KeyError for `!!bool maybe`
        return None


def with_value(text: str, key: str, value: str) -> str:
    """In the place of the old one. Writing all of the YAML anew would lose a person's comments and quoting."""
    import yaml

    if not ((header := re.match(_HEADER, text)) and (root := yaml.compose(header[1], yaml.SafeLoader))):
        return text
    for name, old in reversed(root.value):
        if name.value == key:
            new = yaml.safe_dump(value, default_style='"', width=10**9, allow_unicode=True).strip()
            end = len(header[1][: old.end_mark.index].rstrip())
            return text[: header.start(1) + old.start_mark.index] + str(new) + text[header.start(1) + end :]
    return text


def has_line(text: str, pattern: str) -> bool:
    """For the rules of Cursor and Claude Code, whose front matter is often no YAML: `globs: *.ts`."""
    return re.search(f"(?m)^{pattern}", text[: body_start(text)]) is not None


def applies_always(text: str) -> bool:
    """How Cursor marks a rule that every session needs."""
    return has_line(text, r"""(?i:alwaysApply:\s*["']?true)\b""")
