"""Files to import, and the copies that an import makes."""

from collections import Counter

NOTE = "---\nname: reviews\ndescription: review style\nmetadata:\n  type: feedback\n---\nKeep reviews to {} comments.\n"
CANARY = "How long does the canary soak in Tallinn?"
FILLER = "".join(
    f"## Area {n}\n\nModule m{n} has helpers that nobody should need to read twice.\n\n" for n in range(90)
)
GUIDE = f"""# Shop

{FILLER}## Releasing

The canary soaks for 45 minutes in Tallinn.

```sh
# not a heading
shipwright promote --wave 2
```

## Ports

| service | port |
|---|---|
| ledger | 7410 |
"""


def write(project, name, text):
    path = project.path / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def copies(project):
    return sorted(project.skill("knowledge").parent.glob("references/imported/*.md"))


def statuses(project, *paths):
    return Counter(outcome.status for outcome in project.memory.import_files(project.path / path for path in paths))
