"""Whether a sentence is about a person rather than a project. It errs towards yes, which only keeps a fact private."""

import re

from memory_skills.text.keywords import subjects
from memory_skills.text.words import terms

_THE_SPEAKER = (
    r"(?i)(?<![\w/.-])(?:i|im|ive|my|mine|me|myself|(?:^|the )user(?:['’]s| \w+s| had| will)"
    r"|я|меня|мне|мной|мо(?:й|я|ё|е|и|его|ей|их|ю)|пользовател[ья]|ich|mein\w*|mir|mich|je|j(?=['’])|mon|ma|mes|moi"
    r"|yo|mis?|soy|tengo|estoy|meus?|minhas?|sou|tenho|mi[oae]|miei|ik|mijn|jestem|mój|moja|benim|tôi|saya)(?![\w/-])"
    r"|私|僕|俺|自分|我(?!们|們)|(?:^| )(?:저는|나는|제가|내가|제 |내 )"
)
_PRIVATE_LIFE = (
    r"(?i)\b(?:salar|wages?\b|pay ?(?:rise|raise|cut)|(?:a|her|his|their) (?:raise|bonus)|earns?\b|mortgage|debts?\b"
    r"|therap|psych|counsell?or|dentist|doctor['’]s|diagnosed with (?-i:[A-Z])|chemo|recovering from a|injur"
    r"|lives? (?:at|in|with) (?-i:[\dA-Z])|rent\b|\d+k (?:a|per) year"
    r"|medicat|allerg|pregnan|surgery|hospital|cancer|diabet|depress|anxi|adhd|autis|burn-?out"
    r"|sick\b|ill\b|illness|disabilit|rehab|(?:on|maternity|paternity|parental|medical) leave|funeral|divorc|dating"
    r"|wife|husband|spouse|[gb]\w{2,3}friend|daughter|son\b|kids?\b|mother|father|mum\b|mom\b|dad\b|birthday|born\b"
    r"|religio|church|mosque|gay\b|visa (?:status|expires)|passport|home address"
    r"|(?:phone|mobile|cell) number"
    r"|resign|quitting|laid off|(?:being|getting|be) (?:fired|let go)|interviewing|job offer"
    r"|performance (?:review|improvement|plan)|(?:day|hourly) rate|iban\b|krebs"
    r"|зарплат|оклад|болеет|болезн|больнич|врач|терап|беремен|развод|жен[аы]\b|муж\b|увольн|телефон"
    r"|gehalt|krank|schwanger|salaire|malade|enceinte|salári|sueldo|enferm|embaraz|doente|grávid|stipendio|malat)"
    r"|給[料与]|年収|病|通院|入院|妊娠|離婚|退職|電話番号|工资|薪|怀孕|离婚|电话|연봉|월급|병원|임신"
    r"|(?<![\w.-])0\d{2,4}[ -]?\d{3,4} ?\d{3,5}\b"
    r"|\+\d[\d ()-]{8,}\d|\(\d{3}\) ?\d{3}-\d{4}|\b\d{3}-\d{3}-\d{4}\b|@(?:gmail|hotmail|yahoo|icloud|outlook|proton)"
)
_PRIVATE_SUBJECTS = frozenset(
    """addiction adoption allergies babies bereavement cardiology childcare colds dating dental diabetes dieting
    digestion divorce doctors eldercare eyesight fatigue gambling gynecology headaches hearing homebuying inheritance
    intolerances jobsearch landlords marriage medication menshealth neurodiversity pain parenting pediatrics phobias
    pregnancy psychology rehabilitation relatives religion retirement romance salary smoking studentloans surgery
    teenagers therapy toddlers vaccines visas weddings""".split()
)
_MAINLY = 0.7


def is_personal(text: str) -> bool:
    if re.search(_THE_SPEAKER, text) or re.search(_PRIVATE_LIFE, text):
        return True
    return sum(share**2 for name, share in subjects(terms(text)).items() if name in _PRIVATE_SUBJECTS) > _MAINLY
