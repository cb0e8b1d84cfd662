"""A host's settings file, JSON or TOML. Whatever is not ours stays as it is written."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import tomlkit

from memory_skills.errors import MemskillsError
from memory_skills.hosts.install import json_text
from memory_skills.store.files import Json, decode, encoding_of, read_bytes, write_atomically


@dataclass(frozen=True)
class SettingsFile:
    path: Path
    is_json5: bool = False

    def read(self) -> Json:
        text, is_toml = self._text(), self.path.suffix == ".toml"
        try:
            settings = tomlkit.parse(text) if is_toml else json_text.parse(text, is_json5=self.is_json5)
        except (ValueError, RecursionError, tomlkit.exceptions.TOMLKitError) as error:
            raise self.refusal(f"is not valid {'TOML' if is_toml else 'JSON'}: {error}") from None
        if not isinstance(settings, dict):
            raise self.refusal("does not hold an object")
        return settings

    @contextmanager
    def editing(self) -> Iterator[Json]:
        """Saves what the caller changes. A file with nothing left in it is removed."""
        settings, before = self.read(), self._text()
        yield settings
        if self.path.suffix == ".toml":
            after = _as_toml(settings, before)
            after = after.replace("\r\n", "\n").replace("\n", "\r\n") if "\r\n" in before else after
            after = after.rstrip() + before[len(before.rstrip()) :] if before.strip() else after
        else:
            after = json_text.edited(before, settings)
        if after.strip() in ("", "{}") and not self.path.is_symlink():
            remove_file(self.path)
        elif after != before:
            data = read_bytes(self.path)
            mark = "\ufeff" if data.decode(encoding_of(data), "replace").startswith("\ufeff") else ""
            # Dotfile managers link the settings; the link must stay one.
            write_atomically(self.path.resolve(), (mark + after).encode(), private=False)

    def refusal(self, fault: str) -> MemskillsError:
        return MemskillsError(f"{self.path} {fault}. Mend it and try again; it was not changed.")

    def _text(self) -> str:
        text = decode(read_bytes(self.path))
        return text if text.strip() or self.path.suffix == ".toml" else "{}\n"


def _as_toml(settings: Json, before: str) -> str:
    """tomlkit takes the comments after a table away with it, so a plain cut is tried first."""
    cut = re.sub(r"(?m)(?:^\r?\n)?^\[mcp_servers\.memskills\].*\n(?:\w+ = .*(?:\n|\Z))*", "", before)
    with suppress(tomlkit.exceptions.TOMLKitError):
        if tomlkit.parse(cut) == settings:
            return cut
    return tomlkit.dumps(settings)


def remove_file(path: Path) -> None:
    """With the folders that held nothing else."""
    path.unlink(missing_ok=True)
    with suppress(OSError):
        for folder in path.parents:
            if folder == Path.home():
                break
            folder.rmdir()
            if folder.name.startswith("."):
                break
