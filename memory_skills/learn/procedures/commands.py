"""The commands in a text, and which code in a user's message is their own."""

import re

from memory_skills.capture.commands import is_looking
from memory_skills.text.plain import one_line
from memory_skills.text.sentences import own_words

# A fence with its language and content, or a span.
_CODE = (
    r"(?ms)^[ \t]*(?P<fence>```+|~~~+)(?P<language>[^\n`]*)\n(?P<block>.*?)^[ \t]*(?P=fence)[ \t\r]*$"
    r"|`(?P<span>[^`\n]+)`"
)
_SHELLS = ("sh", "bash", "zsh", "fish", "shell", "console", "powershell", "pwsh", "ps1", "cmd", "bat")
_PROGRAMS = (
    "ansible-playbook|apt|aws|az|brew|bun|bundle|cargo|cmake|composer|conda|curl|deno|docker|dotnet|flutter|gcloud|gh"
    "|git|gradle|helm|kubectl|mvn|npm|npx|pip|pnpm|poetry|psql|pytest|python3|rsync|scp|ssh|sudo|systemctl|terraform"
    "|twine|uv|yarn"
)
_IN_PROSE = (
    rf"(?a)(?<![\w./-])(?:(?:{_PROGRAMS}|(?<=run )make|(?<=then )make) +-{{0,2}}[a-z](?:[\w:/.-]*\w)?|\./[\w/.-]*\w)"
)
_COMMAND = rf"(?a)(?:[A-Z_]+=\S* )*(?:\.{{1,2}}[/\\]\S+|(?:{_PROGRAMS})$|[a-z][\w./-]* [\w./~$\"'@-])"
_SOURCE_CODE = r"[;{,:]$|^\S+ \S+ ?= |^\S+(?: \S+)?\(|^(?:import|from|return|const|let|var|def|class|if|for|new|await) "
_STAND_IN = r"Code(\d+)Here"
_MAX_OWN_LINES = 20


def code_in(text: str) -> list[str]:
    """Each span, and each line of each block."""
    return [line for code in re.finditer(_CODE, text) for line in lines_of(code["block"] or code["span"] or "")]


def blocks_in(text: str) -> list[str]:
    """Each line of each block."""
    return [line for code in re.finditer(_CODE, text) for line in lines_of(code["block"] or "")]


def prose_of(text: str) -> str:
    return re.sub(_CODE, "\n", text)


def lines_of(code: str) -> list[str]:
    """Whole lines, without a shell's prompt and comments."""
    lines = (one_line(line).removeprefix("$ ") for line in re.sub(r"\\\r?\n", " ", code).splitlines())
    return list(filter(None, (re.sub(r"""(?:^| )#(?: [^"']*)?$|^#.*""", "", line) for line in lines)))


def parts_of(command: str) -> list[str]:
    return command.split(" && ")


def named_in_prose(text: str) -> list[str]:
    """The first two words of each command that is not marked as code."""
    return list(map(one_line, re.findall(_IN_PROSE, prose_of(text))))


def ordered_in_prose(text: str) -> list[str]:
    """Of those, the ones that cannot be talk about a tool, as "the npm registry" is."""
    prose = one_line(prose_of(text))

    def is_order(name: str) -> bool:
        opening = re.escape(name)
        return (
            re.search(rf"(?i)\b(?:run|execute) {opening}|{opening}(?: \S+){{0,3}} (?:--?\w|[|>~/])", prose) is not None
        )

    return [name for name in named_in_prose(text) if " -" in name or "/" in name or is_order(name)]


def commands_in(text: str) -> list[str]:
    """What looks like a command that does something. A guess, which only decides what a model is shown."""
    shell = (code for code in re.finditer(_CODE, text) if code["span"] or _is_shell(code))
    lines = (
        part for code in shell for line in lines_of(code["block"] or code["span"] or "") for part in parts_of(line)
    )
    return [
        line for line in dict.fromkeys([*filter(_is_command, lines), *named_in_prose(text)]) if not is_looking(line)
    ]


def kind_of(command: str) -> str:
    """The same for one release and the next."""
    return re.sub(r"\d+", "0", re.sub(r"\"[^\"]*\"|'[^']*'", '""', command))


def without_source_code(reply: str) -> str:
    return re.sub(_CODE, lambda code: code[0] if code["span"] or _is_shell(code) else "", reply)


def typed_with_code(message: str) -> str:
    """The user's own words with the commands among them. A word stands in for each, and goes where a paste goes."""
    kept: list[str] = []

    def stand_in(code: re.Match[str]) -> str:
        if not (code["span"] or (_is_shell(code) and code["block"].count("\n") <= _MAX_OWN_LINES)):
            return code[0]
        kept.append(code[0] if code["span"] else f"\n{code[0]}\n")
        return f"Code{len(kept) - 1}Here"

    typed = own_words(re.sub(_CODE, stand_in, re.sub(_STAND_IN, "", message)), keep_markers=True)
    return re.sub(_STAND_IN, lambda word: "".join(kept[int(word[1]) :][:1]), typed)


def _is_command(line: str) -> bool:
    return bool(re.match(_COMMAND, line)) and not re.search(_SOURCE_CODE, line)


def _is_shell(code: re.Match[str]) -> bool:
    language = code["language"].strip().lower()
    return language in _SHELLS or (not language and all(map(_is_command, lines_of(code["block"]))))
