"""What a text is about, in the words that a person would file it under: its names and nouns, whole and as written."""

import re
from collections.abc import Iterator
from functools import lru_cache
from unicodedata import normalize

from memory_skills.text import arabic, unspaced
from memory_skills.text.dates import MONTHS, WEEKDAYS
from memory_skills.text.tables import look_up
from memory_skills.text.words import is_arabic, is_unspaced, stem, terms

# In any inflection.
_VERBS = """
accept add agree allow appear apply arrive ask assume avoid become begin believe belong break bring call care carry
cause change choose come confirm consider consist contain continue create decide depend describe dislike drop eat enjoy
ensure exist expect explain fail fall feel find finish fit follow forget give go handle happen hate hear help hold hope
include insist involve join keep know learn leave like listen live look lose love make matter mean mention mind miss
move need note offer own pass pay pick prefer provide put raise reach read receive refuse rely remain remember remove
replace require respond return run say see seem send serve set show sit speak specialize spend stand start stay stick
stop suggest suppose take talk tell tend think touch treat try turn understand use wait want weigh wish work write
"""
_ENGLISH = """
able actual available bad big certain current different entire exact extra first full general good great important
last late little long main new next old possible previous proper real recent right second specific third true whole
everyone everybody everything nobody none nothing e.g i.e vs aka plus ones half people person
today tomorrow tonight yesterday morning mornings afternoon afternoons evening evenings noon day days week weeks month
months year years hour hours minute minutes seconds time times moment
bit case cases end example fact kind lot lots part parts place point rest side sort stuff way ways user project
"""
_OTHERS = """
usar usa usamos usando utiliza utilizar siempre sempre nunca jamás debe deve deben devem hacer fazer ahora agora ayer
ontem hoy hoje sou com outro outra mañana amanhã antes después depois
cada todo toda todos todas solo apenas sobre entre desde hasta até
sin sem dos nuevo novo nueva nova foi fue são ter tener estar pode puede quiero quero prefiero prefiro usuario usuário
utilise utiliser utilisons toujours jamais doit hier demain aujourd hui maintenant avant après chaque tout tous sans
plus mai deve ieri oggi domani ogni tutti senza dopo prima usare usiamo
heute gestern morgen jetzt nie niemals immer alle jeden jede jeder ohne seit läuft laufen nutzen verwenden benutzen
вчера сегодня завтра всегда никогда иногда обычно например нельзя должен должна должно должны может могут будет будут
каждый каждую каждое каждого один одна одно два две три раз раза день дня дней год года лет перед между вместо кроме
около против поэтому потому пока больше меньше лучше сначала потом снова опять сразу просто именно нужен нужна нужны
иначе сперва ещё также тем нему ней ним нами вами нашим наших нашу второй первый минут часов
неё того своя своё раньше позже рядом легче однажды сверху снизу двум двух трёх плюс
четыре пять шесть семь восемь девять десять пользователь пользователя пользователю
проект проекта проекте время этих всем всей сам сама свои свою
今日 昨日 明日 今週 先週 来週 今月 先月 来月 今年 去年 来年 毎日
毎週 毎月 毎朝 毎回 今後 現在 今回 前回 以上 以下 以降 以内 以外 場合
必要 使用 利用 全部 一番 最大 最小 最初 最後 絶対 自分 本当 基本的 予定 変更 ユーザー プロジェクト
用户 项目 需要 应该 必须 不要 不能 没有 进行 采用 支持 包括 时候
东西 事情 问题 方式 情况 记住 记得 喜欢 希望 觉得 知道 负责 改为 改成
出来 用来 起来 小时 抱歉 谢谢 可能 是否 不会 不用 作为 用于 位于
保持 提供 不是 就是 还有 只能 能够 开始 继续 完成 要求 出现 导致
하지 그냥 오늘 어제 내일 항상 절대 매일 매주 지금 이제 모든 사용 사용자 프로젝트 반드시 먼저
اليوم أمس غدا يوم نستخدم يستخدم تستخدم استخدم يعمل تعمل أريد نريد أفضل تذكر مستخدم مشروع
"""

PLAIN_VERBS = frozenset(_VERBS.split())
PLAIN_WORDS = frozenset([*(_ENGLISH + _OTHERS).split(), *MONTHS, *WEEKDAYS, *(f"{day}s" for day in WEEKDAYS)])
# Dates, and Russian verbs, participles, adjectives and adverbs by their endings.
PLAIN_FORMS = (
    r"(?:毎週)?[月火水木金土日]曜日?|[월화수목금토일]요일|[不没].{1,2}|(?:星期|周|週)[一二三四五六日天]|[一二三四五六七八九十]+[月日時年]"
    r"|(?:январ|феврал|апрел|июн|июл|сентябр|октябр|ноябр|декабр)[ьяе]|(?:март|август)[ае]?|ма[йяе]"
    r"|(?:понедельник|вторник|четверг|пятниц|суббот|воскресень)[а-я]{0,2}|сред[уы]"
    r"|[а-яё]{2,}(?:[аяеиыу]ть|[ая]ет|ует|ёт|[ая]ют|уют|[ая]ем|уем|[ау]ю|ешь|ишь|[ая]й|уй|[йиь]те|с[яь]"
    r"|[аяис]ли|[ие]ла|[аи]ло|[ео]вал|[ие]зал|йти|[вдчшщж]ил|[вджнчрс]ит|[ая]т(?<=[дзнрвж]ят)"
    r"|[ео]н[оы]|ён|[лшщчжд]ена?|ован[аоы]?|[тчьвжс]но|ски"
    r"|ы[йехм]|ыми|[кгхщшч]и[йехм]|[нщш]и[йхм](?<![еа]ни.)|[дшж]ние|ее|[нквщ](?:ая|ое|ую|ого|ому)|[нв]ой)"
)

MAX_CHARS = 40
_UNSPACED = "\u3005\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7a3"
_LETTER = rf"(?:[^\W{_UNSPACED}]|[\u0900-\u0963\u0980-\u0eff])"  # with the vowel signs of South Asian scripts
_TOKEN = re.compile(
    rf"\w+://[!-~]+|[{_UNSPACED}]+|(?<![A-Za-z.])\.?{_LETTER}+(?:[-./@'’&]{_LETTER}+)*(?:\+\+\d*|#(?![A-Za-z\d])|(?<=\d)\+)?"
    rf"|{_LETTER}+|\S"
)
_NO_NAME = re.compile(r"[\W\d_]*|\d+(?:[.:]\d+)*[-a-z]{0,6}|v\d[\d.]*|(?=.*\d)[\da-f-]{6,}|.*(?:@|://).*", re.I)
_VERB_STEMS = frozenset(map(stem, PLAIN_VERBS))
_PLAIN_FORM = re.compile(PLAIN_FORMS)
_ARTICLES = frozenset("the a an our my its their his her your this that these those each every all no any".split())
_BEFORE_A_NOUN = _ARTICLES | frozenset("of for in on with from by at via per use uses".split())
_BEFORE_A_VERB = frozenset("i we you he she they it who to must should can will not never always please don't".split())
_AFTER_A_NOUN = frozenset("is are was were must should before after go run need".split())
_SENTENCE_ENDS = frozenset(["", *".!?:;(—。"])
_NAME, _NOUN, _VERB, _ADJECTIVE = 0.3, 0.0, -0.3, -0.5

_GO_TOGETHER = {(_NAME, _NAME), (_NOUN, _NOUN), (_ADJECTIVE, _NOUN)}


def phrases(text: str) -> list[tuple[str, float]]:
    """In the text's order, each with what its kind adds to its worth."""
    found = list(_phrases(text))
    things = [each for each in found if each[1] != _ADJECTIVE]
    return things if len(things) > 1 else found  # "colourblind" is all that some facts say


def is_plain(word: str) -> bool:
    """Whether it is a date, a number or a word that fits any subject."""
    return not terms(word) or word.lower() in PLAIN_WORDS or _NO_NAME.fullmatch(word) is not None


def _phrases(text: str) -> Iterator[tuple[str, float]]:
    """Names in a row are one name, and two nouns after an article or a preposition are one thing."""
    if not text.isascii():
        text = arabic.without_marks(normalize("NFKC", text))
    tokens = ["", *_TOKEN.findall(text), ""]
    is_japanese = not text.isascii() and re.search("[\u3041-\u30fa]", text) is not None
    run: list[tuple[str, float]] = []
    opening = ""
    for before, token, after in zip(tokens, tokens[1:], [*tokens[2:], ""], strict=False):
        judged = _judged(before, token, after) if _spelling(token) else None
        if run and (not judged or (run[-1][1], judged[1]) not in _GO_TOGETHER):
            yield from _joined(run, "" if token[:1].isdigit() else opening, text)  # "row 5" is a label
            run = []
        if judged:
            opening = opening if run else before.lower()
            run.append(judged)
        elif token and is_unspaced(token):
            counter = token if before[-1:].isdigit() and token[0] >= "\u3400" else ""  # as in 4年生
            nouns = _unspaced(token, is_japanese)
            yield from (each for each in nouns if not _is_plain_form(each[0]) and not counter.startswith(each[0]))


def _joined(run: list[tuple[str, float]], opening: str, text: str) -> list[tuple[str, float]]:
    phrase, kind = " ".join(word for word, _ in run), run[-1][1]
    is_name = kind == _NAME and len(run) <= 3 and phrase in text and phrase.replace(" ", "").isalpha()
    is_thing = kind == _NOUN and len(run) == 2 and opening in _BEFORE_A_NOUN and phrase in text.lower()
    return [(phrase, kind)] if (is_name or is_thing) and len(phrase) <= MAX_CHARS else run


def _judged(before: str, token: str, after: str) -> tuple[str, float] | None:
    word, before = _spelling(token), before.lower()
    low = word.lower()
    is_capital = word != low and (
        before not in _SENTENCE_ENDS or word[1:] != low[1:] or _is_unheard_of(low, after.istitle())
    )
    is_shouted = len(word) > 2 and word.isupper() and (_is_plain_form(low) or _english_kind(low) == "-")
    if (is_capital and not is_shouted) or not word.replace("-", "").isalpha():
        return word, _NAME
    if _is_plain_form(low):
        return None
    kind, after = _english_kind(low), after.lower()
    if kind in ("-", "a"):
        return (low, _ADJECTIVE) if kind == "a" else None
    is_verb = after in _ARTICLES or after in ("it", "them", "me", "us") or before in _BEFORE_A_VERB
    if before in _ARTICLES or not (is_verb or (kind and before not in _BEFORE_A_NOUN and after not in _AFTER_A_NOUN)):
        return low, _NOUN
    # "Deploy" is a task that someone may ask for; "deploys" only tells what something does.
    return None if low.endswith("s") and kind != "v" and before != "to" else (low, _VERB)


@lru_cache(maxsize=100_000)
def _english_kind(word: str) -> str:
    """Empty for a noun, "v" for a verb, "s" for its form in -s, "a" for an adjective, and "-" for any other word."""
    return look_up("english.tsv", word) or ("-" if re.fullmatch(r"[a-z-]{3,}(?:[^e]ed|ally)", word) else "")


@lru_cache(maxsize=100_000)
def _is_unheard_of(word: str, is_before_a_name: bool) -> bool:
    """Whether a sentence's first word is a name, and not a capital for its place alone."""
    is_rare = is_before_a_name or not look_up("rarity.tsv", stem(word))
    return is_rare and not (_is_plain_form(word) or _english_kind(word))


@lru_cache(maxsize=100_000)
def _spelling(token: str) -> str:
    """The token as a keyword, or nothing if it can never be one."""
    if not token or is_unspaced(token):
        return ""
    word = re.sub(r"['’]s$|^(?:[ldjnsLD]|qu|dell|all)['’]", "", token)
    word = word.rpartition("/")[2] if len(word) > 25 and "://" not in word else word
    if is_plain(word) or len(word) > MAX_CHARS or re.search("['’](?:t|re|ve|ll|d|m)$", word):
        return ""
    word = arabic.without_article(word) if is_arabic(word) else word
    return (
        "" if word.lower() in PLAIN_WORDS or len(word) < (3 if word.isalpha() and not word.isupper() else 2) else word
    )


@lru_cache(maxsize=100_000)
def _is_plain_form(word: str) -> bool:
    if word.isascii():
        return stem(word) in _VERB_STEMS and not word.endswith(("ings", "ment", "ion", "ions", "ments", "ce"))
    return word in PLAIN_WORDS or len(word) > MAX_CHARS or _PLAIN_FORM.fullmatch(word) is not None


def _unspaced(run: str, is_japanese: bool) -> list[tuple[str, float]]:
    if run[0] >= "\uac00":
        return [(word, _NOUN) for word in unspaced.korean_nouns(run)]
    if is_japanese:
        return [(word, _NOUN) for word in unspaced.japanese_nouns(run)]
    return [(word, _NOUN if is_noun else _VERB) for word, is_noun in unspaced.chinese_words(run)]
