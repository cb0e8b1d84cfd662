"""From text to the terms that are indexed and searched for."""

import re
from functools import cache, lru_cache
from itertools import chain
from types import ModuleType

import Stemmer

_MAX_WORD = 60
_ACRONYMS = ("EU", "US", "IT", "DE", "ES", "LA")
_WORD = re.compile(r"\d+(?:[.:]\d+)+|[^\W_]+")
# Latin and Greek accents, the dots of ё, a stress mark, and Hebrew and Arabic vowel points; not those of й or バ.
_ACCENTS = "(?<![\u0400-\u04ff])[\u0300-\u036f]|(?<=\u0435)\u0308|[\u0301\u05b0-\u05bc\u064b-\u0652]"
_ARABIC_MARKS = frozenset("\u0640\u064b\u064c\u064d\u064e\u064f\u0650\u0651\u0652\u0670")
_FIRST_UNSPACED = "\u3005"
_SCRIPT_RUN = "([\u3005\u3400-\u9fff]+)|([\u30a1-\u30fc]+)|([\uac00-\ud7a3]+)|[\u3041-\u309f]+|([^\u3005-\ud7a3]+)"

_ENGLISH = """
a about above after again against ago all almost along already also although always am an and another any anybody
anyone anything anyway anywhere are aren around as at away be because been before being below between both btw but by
can cannot could couldn d did didn do does doesn doing don done dont down during each either else etc even ever every
few for from fyi get gets getting got had hadn has hasn have haven having he hello her here hers herself hey hi him
himself his how however i if im in into is isn it its itself ive just let lets ll m many may maybe me might mine more
most much must my myself need neither never no nor not now of off oh ok okay on once only onto or other our ours
ourselves out over per please pls quite rather re really s same shall she should shouldn since so some somebody
someone something still such sure t than thank thanks that thats the their theirs them themselves then there these
they thing things this those though through thus till to too under unless until up upon us ve very via was wasn we
well were weren what whatever whats when whenever where whether which while who whom whose why will with within
without would wouldn wow yeah yep yes yet you your yours yourself
"""
_GERMAN = """
aber als auch auf aus bei beim bis bitte da dann das dass dem den denn der des die dies diese dieser dir doch du durch
ein eine einem einen einer er es für gibt habe haben ich ihr immer ist ja kann kannst kein keine mal mein meine mich
mir mit muss nach nicht noch nur oder schon sehr sein sich sie sind soll um und uns unser unsere unter vom von vor
wann warum welche welchem welchen welcher welches wenn wer werden wie wir wird wo wurde zu zum zur über
"""
_ROMANCE = """
à ainsi al algo alla anche ao aos au aux avec avons c ce cela ces cette che faire chi ci como con cosa cual cuando
cuál cuándo cómo dans de degli dei del della delle di donde dove dónde e el ela ele elle em en essa esse est esta este
esto está están et eu fait gli ha hay il ils isso j je l la las le les leur lo los lui ma mais mes meu mi minha mio
moi mon muito muy n na nas ne nel nella non nos nossa nosso nostro notre nous nuestra nuestro não onde ont ou où para
pas pelo pero peux por porque pourquoi più qu qual quale quand quando que quel quelle quem questa questo qui quien
quién qué sa se ser ses si sono sont su suis sul sur são também también te tem tiene toi tu uma un una une uno vous y
ya yo è é ça être
"""
_RUSSIAN = """
а без бы был была были было быть в вам вас весь во вот все всего всех всё вы где да давай даже для до его ее ей если
есть еще ещё её же за зачем здесь и из или им их к как какая какие каким каких какое какой каком какую когда кого
кстати кто куда ли меня мне мной мое можешь можно мои мой моя моё мы на над надо нам нас наш наша наше нашего нашей
нашем наши не него нее нет ни них но ну нужно о об он она они оно от очень по под пожалуйста после почему при про с
свой себе себя сейчас сколько со спасибо так такой там тебе тебя теперь то тогда тоже только тут ты у уже чем через
что чтобы эта эти это этого этой этом этот эту я
"""

STOPWORDS = frozenset((_ENGLISH + _GERMAN + _ROMANCE + _RUSSIAN).split())

# Chinese has no spaces, so its function words are cut out of a run of characters.
CHINESE_STOPWORDS = (
    "什么|怎么|为什么|我们|你们|他们|这个|那个|一个|一下|哪个|哪里"
    "|可以|已经|现在|多少|[的了是在吗呢吧啊你她它这们哪谁请把给很]"
)

# Longest first.
KOREAN_PARTICLES = (
    "에서는",
    "으로는",
    "에서",
    "으로",
    "에게",
    "한테",
    "부터",
    "까지",
    "에는",
    "이야",
    *"은는이가을를에로도와과의야",
)
KOREAN_STOPWORDS = frozenset(
    "우리 저희 제가 내가 나는 저는 이거 그거 어디 언제 누구 누가 뭐야 무엇 어떤 어떻게 그리고 좀 수 것 그 이 안".split()
)

_IRREGULAR = """
ate:eat eaten:eat became:become began:begin begun:begin bought:buy broke:break broken:break brought:bring built:build
came:come caught:catch children:child chose:choose chosen:choose drank:drink drawn:draw drew:draw driven:drive
drove:drive fed:feed feet:foot fell:fall felt:feel flew:fly flown:fly forgot:forget forgotten:forget fought:fight
found:find froze:freeze frozen:freeze gave:give given:give goes:go gone:go grew:grow grown:grow heard:hear held:hold
hid:hide hidden:hide hung:hang indices:index kept:keep knew:know known:know learnt:learn led:lead left:leave lent:lend
lost:lose made:make meant:mean men:man met:meet mice:mouse paid:pay people:person ran:run ridden:ride rode:ride
said:say sang:sing sat:sit saw:see seen:see sent:send shot:shoot shown:show slept:sleep sold:sell spent:spend
spoke:speak spoken:speak stood:stand sung:sing swam:swim taken:take taught:teach thought:think threw:throw
thrown:throw told:tell took:take understood:understand went:go woke:wake women:woman won:win wore:wear worn:wear
written:write wrote:write
"""
IRREGULAR_FORMS = dict(pair.split(":") for pair in _IRREGULAR.split())


def words(text: str) -> list[str]:
    """The content words as written. Identifiers come whole and in parts; Chinese and Japanese as character pairs."""
    if not text.isascii():
        from unicodedata import normalize

        text = normalize("NFKC", text)
        if not _ARABIC_MARKS.isdisjoint(text):  # they would cut a word apart
            text = _arabic().without_marks(text)
    if "++" in text or "#" in text:
        for name, spelled in (("C++", "Cpp"), ("C#", "Csharp"), ("F#", "Fsharp")):
            if name in text or name.lower() in text:
                text = re.sub(rf"(?ai)\b{re.escape(name)}(?![a-z])", f"{spelled} ", text)
    # "won't" is not the past of "win".
    text = text.replace("’", "'").replace("on't", "").replace("ON'T", "") if "on" in text.lower() else text
    return list(chain.from_iterable(map(_parts, _WORD.findall(text))))


def terms(text: str) -> list[str]:
    return list(_terms(text)) if len(text) < 1000 else list(map(stem, words(text)))


@lru_cache(maxsize=2000)
def _terms(text: str) -> tuple[str, ...]:
    return tuple(map(stem, words(text)))


def is_unspaced(word: str) -> bool:
    """Whether it is Chinese, Japanese or Korean."""
    return _FIRST_UNSPACED <= word[0] <= "\ud7a3"


def is_arabic(word: str) -> bool:
    return "\u0600" <= word[0] <= "\u06ff"


def _arabic() -> ModuleType:
    """Loaded only for those who write it."""
    from memory_skills.text import arabic

    return arabic


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    word = word.lower()
    if is_unspaced(word):
        return word.removesuffix("ー")
    if "\u0400" <= word[0] <= "\u04ff":
        return str(_stemmer("russian").stemWord(word.replace("ё", "е")))
    if is_arabic(word):
        return str(_arabic().stem(word))
    # One stemmer for all Latin scripts: a short prompt does not tell its language, and both sides must agree.
    return str(_stemmer("english").stemWord(IRREGULAR_FORMS.get(word) or without_accents(word)))


@cache
def _stemmer(language: str) -> Stemmer.Stemmer:
    return Stemmer.Stemmer(language, 0)


def without_accents(word: str) -> str:
    if word.isascii():
        return word
    from unicodedata import combining, normalize

    return "".join(char for char in normalize("NFD", word.replace("ß", "ss")) if not combining(char)) or word


def folded(text: str) -> str:
    """As a person's search sees it: without case, width or accents. A mark that makes another letter stays."""
    if text.isascii():
        return text.lower()
    from unicodedata import normalize

    return normalize("NFC", re.sub(_ACCENTS, "", normalize("NFKD", text).casefold().replace("’", "'")))


@lru_cache(maxsize=100_000)
def _parts(word: str) -> tuple[str, ...]:
    if not word.isascii() and any(map(is_unspaced, word)):
        return tuple(_unspaced_parts(word))
    if len(word) > _MAX_WORD or (is_arabic(word) and _arabic().is_stopword(word)):
        return ()
    parts = [word]
    if word.isascii() and not (word.isalpha() and (word[1:].islower() or word.isupper())) and not word.isdigit():
        pieces = re.findall(r"[A-Z]+s?(?![a-z])|[A-Z]?[a-z]+|\d+(?:[.:]\d+)*", word)
        parts += [piece for piece in pieces if piece != word and (len(piece) > 2 or piece[0].isdigit())]
    return tuple(part for part in parts if part.lower() not in STOPWORDS or part in _ACRONYMS)


def _unspaced_parts(word: str) -> list[str]:
    parts: list[str] = []
    for han, katakana, hangul, other in re.findall(_SCRIPT_RUN, word):
        if han:
            parts += [pair for run in re.split(CHINESE_STOPWORDS, han) for pair in _pairs(run)]
        elif katakana.strip("ー"):
            parts.append(katakana[:_MAX_WORD])
        elif hangul:
            parts += _pairs(korean_base(hangul))
        elif other:
            parts += _parts(other)
    return parts


def _pairs(run: str) -> list[str]:
    return [run[start : start + 2] for start in range(max(len(run) - 1, 1))] if run else []


def korean_base(word: str) -> str:
    """Without its particle or verb ending. Empty for a word that carries no topic."""
    if word in KOREAN_PARTICLES or word in KOREAN_STOPWORDS:
        return ""
    particle = next((particle for particle in KOREAN_PARTICLES if word.endswith(particle)), "")
    base = re.sub("(?<=..)(?:입니|이에|예요|합니|했|해|하|한|할|됐|되|돼|습니).*", "", word.removesuffix(particle))
    return "" if base in KOREAN_STOPWORDS else base


ACKNOWLEDGEMENTS = frozenset(
    "go ahead continu proceed good great nice perfect cool fine right look lgtm thx ty cheer note understood welcom "
    "approv ping pong keep aliv keepal heartbeat".split()
)  # as terms
