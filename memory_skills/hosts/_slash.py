"""The user's own words in a prompt that begins with a slash."""

import re

# Their arguments are a setting, a name, or text for a later prompt, and tell the agent nothing.
_HOUSEKEEPING = frozenset(
    """add-dir advisor agents branch cd clear color compact config context copy cost doctor effort exit export fast
    feedback bug help hooks ide login logout loop mcp memory model output-style permissions plugin rename resume rewind
    sandbox schedule status statusline tasks theme usage""".split()
)
# What follows a path that is the subject of a statement: "/healthz must…", "/tmp and /var are…", "/v1 only serves…".
_PREDICATE = (
    r"(?:(?:and|or) /\S+ |(?:endpoint|route|path|page|folder|directory) )?"
    r"(?:(?:always|never|only|now|still|also|no longer) \w+[^s\W]s"
    r"|(?:must|should|shall|can|could|will|would|may|is|are|was|were|has|have|does)(?:n['\u2019]t|not|['\u2019]t)?"
    r"|won['\u2019]t|needs|requires|returns|responds|redirects|serves|accepts|expects|holds|contains|uses|stays|lives"
    r"|belongs|takes|gets|goes)\b(?![^.!\n]{0,300}\?)"
)


def without_command(prompt: str) -> str:
    """A command's arguments without its name, or all of a sentence about a path."""
    opening = re.match(r"\s*/([\w:-]{1,100})(?:\s+|$)", prompt)
    if not opening:
        return prompt
    name, rest = opening[1], prompt[opening.end() :]
    if name != "plan" and re.match(_PREDICATE, rest):
        return f"/{name} {rest}"
    # Text in this tag is not recorded, but its secrets are still known in the reply.
    return f"<command-args>{rest}</command-args>" if name in _HOUSEKEEPING else rest
