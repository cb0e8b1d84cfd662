"""What `apps` may know besides `Memory`: types, constants, and functions of their arguments alone.

Nothing here takes a `Layout`, a `Store` or a path. What needs one is a call of `Memory`.
"""

from memory_skills.capture.record import Recorded
from memory_skills.capture.transcripts import MAX_FILE_BYTES, TOO_LARGE
from memory_skills.edit.imports.formats import EMPTY
from memory_skills.edit.imports.importer import IMPORTED_NOW, SKIPPED, UNCHANGED
from memory_skills.edit.procedures import SkillDraft
from memory_skills.health.agents import advice_for, title_of
from memory_skills.health.doctor import Report
from memory_skills.health.status import Status
from memory_skills.hosts import HOSTS
from memory_skills.learn.engine import Progress
from memory_skills.learn.scope import SCOPES
from memory_skills.recall.brief import BRIEF_CHARS
from memory_skills.recall.browse import FILTERS, search_words
from memory_skills.recall.context import PROMPT_CHARS, Context
from memory_skills.recall.search import SAID, STATUSES, Explanation
from memory_skills.recall.visibility import ended_on
from memory_skills.store.bullets import MARKER, fields_of, parse_bullet
from memory_skills.store.facts import ACTIVE, FORGOTTEN, PENDING, SUPERSEDED, Fact, Question, Section, moment_of, new_id
from memory_skills.store.filenames import CATEGORIES, PROCEDURES, SKILL_FOLDERS, TEAM_FOLDERS, skill_file
from memory_skills.store.files import Json, decode
from memory_skills.store.history import MERGED, Commit
from memory_skills.store.journal import USER

__all__ = [
    "ACTIVE",
    "BRIEF_CHARS",
    "CATEGORIES",
    "EMPTY",
    "FILTERS",
    "FORGOTTEN",
    "HOSTS",
    "IMPORTED_NOW",
    "MARKER",
    "MAX_FILE_BYTES",
    "MERGED",
    "PENDING",
    "PROCEDURES",
    "PROMPT_CHARS",
    "SAID",
    "SCOPES",
    "SKILL_FOLDERS",
    "SKIPPED",
    "STATUSES",
    "SUPERSEDED",
    "TEAM_FOLDERS",
    "TOO_LARGE",
    "UNCHANGED",
    "USER",
    "Commit",
    "Context",
    "Explanation",
    "Fact",
    "Json",
    "Progress",
    "Question",
    "Recorded",
    "Report",
    "Section",
    "SkillDraft",
    "Status",
    "advice_for",
    "decode",
    "ended_on",
    "fields_of",
    "moment_of",
    "new_id",
    "parse_bullet",
    "search_words",
    "skill_file",
    "title_of",
]
