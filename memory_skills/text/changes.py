"""The words with which people say that something is no longer as it was."""

import re
from functools import lru_cache

# These say so by themselves. The classifiers and the loader read both lists too.
_PLAIN_CHANGE = (
    r"(?i)\b(?:no longer|any ?more|correction|as of|these days"
    r"|from (?:here on|today)|moved|changed|switch(?:ed|ing)|renamed"
    r"|replace[ds]|migrated|upgraded|downgraded|bumped|raised"
    r"|lowered|dropped|slipped|postponed|pushed (?:to|back)|passed to"
    r"|(?:took|taken|takes|taking) over|handed|scratch that|scrap"
    r"|больше не|пере(?:нес|нёс|ш|ех|да|име|ве)\w+|(?:с|по)менял\w*"
    r"|сдвину\w+|подня\w+|снизи\w+|nicht mehr|verschoben|désormais|ya no)\b"
    r"|変更|変わっ|変え[たま]|移行|延期|ずれ[てた]|引っ越|引き継|乗り換|交代|やめ[たま]|今日から|改成|改为|改到|换成|不再|변경|바뀌|바꿨"
)
# These are as often about something else.
_HINTED_CHANGE = (
    r"(?i)\b(?:now|instead|again|actually|wrong|move|change|stopped|теперь|вместо|отныне|jetzt|statt|maintenant|ahora|agora|adesso)\b"
    r"|になった|になりま|ではなく|じゃなく|이제"
)


@lru_cache(maxsize=4096)
def names_a_plain_change(text: str) -> bool:
    return re.search(_PLAIN_CHANGE, text) is not None


@lru_cache(maxsize=4096)
def hints_at_a_change(text: str) -> bool:
    return re.search(_HINTED_CHANGE, text) is not None


def names_a_change(text: str) -> bool:
    return names_a_plain_change(text) or hints_at_a_change(text)
