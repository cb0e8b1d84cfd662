"""What editors and sync services leave beside the skill files."""

from tests.driver import texts, unrelated
from tests.project.folders import KOTLIN, LEDGER, QUAY, folder, posix_only

STRAYS = [
    "SKILL.md~",
    "#SKILL.md#",
    ".SKILL.md.swp",
    "SKILL (conflicted copy).md",
    "references/notes.md~",
    "references/~$notes.md",
    "references/notes (Ines's conflicted copy 2026-03-02).md",
    "references/notes (copia en conflicto de Ines).md",
    "references/notes.sync-conflict-20260302-101010-ABCDEFG.md",
    "references/notes_BACKUP_4242.md",
    "references/notes 2.md",
    "references/notes - Copy.md",
    "references/notes-DESKTOP-4F2K.md",
    "references/notes.bak.md",
]


@posix_only
def test_stray_files_change_nothing(project):
    skill = folder(project.skill("knowledge").parent / "references").path.parent
    (skill / "references/notes.md").write_text(f"- {QUAY}\n")
    for name in ("merge conflicts (git).md", "notes 2026.md"):
        (skill / "references" / name).write_text(f"- {unrelated(len(name))}\n")
    facts = texts(project.memory)
    for name in STRAYS:
        (skill / name).write_text(f"- {QUAY}\n- Quay runs on port 1.\n")
    for name in (".#SKILL.md", "references/.#notes.md", "SKILL.md.lock"):
        (skill / name).symlink_to("ines@laptop.4242:1700000000")
    project.memory.add(LEDGER, "knowledge")
    project.type(f"- {KOTLIN}\n")
    assert len(facts) == 3 and sorted(texts(project.memory)) == sorted([*facts, LEDGER, KOTLIN])
