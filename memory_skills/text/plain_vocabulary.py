"""Words that say something about a subject, and are not one: nobody would file a fact under them."""

from memory_skills.text.dates import MONTHS, WEEKDAYS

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
