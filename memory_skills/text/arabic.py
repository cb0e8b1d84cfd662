"""Arabic terms. Affixes are taken off lightly: what matters is that all forms of a word end up alike."""

import re

_MARKS = dict.fromkeys([*range(0x064B, 0x0660), 0x0670, 0x0640])  # vowel marks, and the stretching stroke
_VARIANTS = str.maketrans("أإآٱىیةکؤئ٠١٢٣٤٥٦٧٨٩۰۱۲۳۴۵۶۷۸۹", "ااااييهكءء01234567890123456789")
_ARTICLE = re.compile("[وف]?(?:[بك]?ال|لل)(?=..)")
_ATTACHED = "وفبلك"  # and, so, with, for, like
_ENDING = re.compile("(?:ات|(?<=...)ت(?=.))?(?:هما|ها|هم|هن|كم|نا|ه|ي|(?<=...)ك)?$")
_INFLECTION = re.compile("(?<=...)(?:ون|ين|ان|وا|ا|ي|ت)$")
_STOPWORDS = frozenset(
    """
    في من إلى على عن مع عند لدى بين حتى منذ بعد قبل خلال حول دون ضد تحت فوق و أو ثم لكن بل أم إن أن إذا لو لأن كي لكي
    لا لم لن ما ليس ليست قد لقد سوف هل ماذا لماذا متى أين كيف كم أي أية هذا هذه ذلك تلك هؤلاء هنا هناك الذي التي الذين
    أنا نحن أنت أنتم هو هي هم هما هن كان كانت كانوا يكون تكون يجب يمكن يمكنك يتم تم كل بعض غير أيضا فقط جدا دائما أبدا
    الآن نعم شكرا رجاء فضلك أرجو عندما بينما حيث كما مثل إلا له لها لهم لي لنا لك به بها فيه فيها منه منها عليه عليها
    علينا عنه إليه معه معي لدي لدينا عندي عندنا أنه أنها بأن يا حسنا طيب شو ايش وين ليش اللي مش
    """.translate(_VARIANTS).split()
)


def without_marks(text: str) -> str:
    return text.translate(_MARKS)


def is_stopword(word: str) -> bool:
    word = word.translate(_VARIANTS)
    return word in _STOPWORDS or (word[0] in "وف" and word[1:] in _STOPWORDS - {"قد", "هم", "كل", "حول", "لي"})


def without_article(word: str) -> str:
    return word[found.end() :] if (found := _ARTICLE.match(word)) else word


def stem(word: str) -> str:
    word = word.translate(_VARIANTS)
    # A word's own first letter may look attached. It then goes in every form of the word, which does no harm.
    while (rest := without_article(word)) != word or (word[0] in _ATTACHED and len(_bare(rest := word[1:])) >= 3):
        word = rest
    return _INFLECTION.sub("", bare if len(bare := _bare(word)) >= 2 else word)


def _bare(word: str) -> str:
    """Without a possessive, the feminine ending or its plural."""
    return _ENDING.sub("", word, count=1)
