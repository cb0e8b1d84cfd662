"""Knowing a secret by the question that it answers."""

import re

from memory_skills.text.keywords import rarity
from memory_skills.text.secret_values import is_last_word_a_password, is_mixed, mixture
from memory_skills.text.words import STOPWORDS, stem

# What the agent wanted. The plainer the request, the less an answer has to look like a secret.
PASSWORD = "password"  # any word will do
CODE = "code"  # digits
KEY = "key"  # something mixed
UNSURE = "unsure"  # it spoke of one, or asked some turns ago

_NAMES = {
    PASSWORD: (
        r"pass(?:word|wd|phrase|code)s?|pwd?|(?<=_)pass|(?:seed|recovery|secret) phrase|\w*passwort|kennwort"
        r"|credentials?|creds|login(?: details)?|zugangsdaten|identifiants|credenciales"
        r"|mot de passe|contraseña|senha|wachtwoord|hasło|şifre\w*|парол\w+",
        "パスワード|パスフレーズ|合言葉|密[码碼]|口令|비밀번호|암호",
    ),
    CODE: (
        r"pin(?:[ -]?code)?|t?otp|cvv|(?:2fa|mfa|sms|\w+-digit|two-factor|one-time|auth\w*|verification|confirmation"
        r"|security|access|recovery|backup|login|unlock|door|activation) codes?"
        r"|(?<=the )code(?=[?:])|code(?= (?:from|sent|shown|you (?:got"
        r"|received)|(?:that|we|they|it) (?:\w+ )?(?:sent|texted))\b)|(?:bestätigungs|sicherheits|sms-|2fa-)code"
        r"|c[oó]d(?:e|igo|ice) d[ei] (?:v[ée]rifica|confirma|s[ée][cg]ur|acc?[eè]s)\w*|пин(?:-?код)?"
        r"|код(?= подтвержд| из | доступа)",
        "暗証番号|(?:認証|確認)コード|验证码|驗證碼|인증 ?(?:번호|코드)",
    ),
    KEY: (
        r"(?<!primary )(?<!foreign )(?<!sort )(?<!cache )(?<!public )(?<!partition )(?:api)?keys?|token|secret"
        r"|\w*schlüssel|clé|jeton|clave|chave|chiave"
        r"|токен\w*|ключ\w?",
        "トークン|キー|認証情報|密钥|金鑰|令牌|토큰|(?<= )키",
    ),
}
# Most replies have none of these, and the patterns are slow to compile.
_HINTS = {
    PASSWORD: (
        "passw,phrase,passcode,pw,_pass,kennwort,de passe,contraseña,senha,wachtwoord,hasło,şifre,парол,cred,login"
        ",zugangsdaten,identifiants,パス,合言葉,密码,密碼,口令,비밀번호,암호"
    ),
    CODE: "pin,otp,cvv,code,digo d,dice d,пин,код,暗証,コード,验证码,驗證碼,인증",
    KEY: (
        "key,token,secret,schlüssel,clé,jeton,clave,chave,chiave,токен,ключ"
        ",トークン,キー,認証情報,密钥,金鑰,令牌,토큰, 키"
    ),
}
_WANTING = (
    r"\b(?:what|which|enter|provide|paste|send|share|give|tell|type|supply|reply with|need|needs|have"
    r"|get|know|requires?|(?:ask|prompt|wait)(?:s|ing)? for|wants?|choose|lautet|\w*geben|gib|\w*brauche|benötige"
    r"|schick\w*|nenn\w*|quel(?:le)?|besoin|donne\w*|entre[rz]|saisi\w+|envo\w+|cuál|necesito|dame|dime|introdu\w+"
    r"|ingres\w+|proporcion\w+|env[ií]\w+|qual|preciso|informe|digite|inserisci|serve|podaj|како[йе]|нуж\w+|введи\w*"
    r"|пришли\w*|(?:под)?скаж\w+|укаж\w+|дай\w*|напиш\w+|отправ\w+|назов\w+|сообщ\w+)\b"
    r"|教え|入力|必要|ください|何|请|請|需要|什么|多少|알려|입력|필요|무엇|뭐"
)
_FOR_IT = (
    r"(?:\w+ ){0,3}(?:what is|what's|enter|provide|paste|send|share|give|tell|type|have|know)(?: me)? (?:it|them)\b"
)
# The question is about a secret, and not for one.
_ABOUT = (
    r"\b(?:where|why|when|how|who|whether|(?:should|shall) (?:i|we|the|it)(?! (?:use|set|enter|try|be\W*$))"
    r"|want me to|like me to|names?|called|variable|wo|où|dónde|onde|dove|где|куда)\b|どこ|哪里|어디"
)
# After the name of a secret, any other word makes it part of something else: "password manager", "token lifetime".
_STILL_THE_SECRET = (
    r"\W*$|\s*[^\w\s-]|\s*[^\0-~]|\s+(?:for|of|to|on|from|that|which|you|i|so|and|or|is|was|here|now|again|please"
    r"|should|shall|do|does|did|would|will|can|when|if|before|in|as|with|sent|shown|we|they|it|für|von|des|der|ein|an"
    r"|\w*geben|nennen|schicken|mitteilen|de|du|del|della|di|da|pour|para|per|que|voor|van)\b"
)
_LEAD_IN = (
    r"(?:it|that|this)(?:['’]?s| is| was| (?:should|would|will|must) be)|here(?: you go| it is|['’]s)?|try|use"
    r"|(?:es|das) (?:ist|lautet)|c['’]est|es|é|è|это|вот|держи|pass|pw|pwd|是|それは"
)
_ASIDES = (
    r"ok(?:ay)?|sure|yes|yeah|yep|oh|ah|sorry|oops|no|well|so|actually|just|still|now|probably|maybe|i think|please"
    r"|thanks|ja|klar|oui|sí|sim|да|ок|はい|好的|네"
)
# One of these alone tells the agent what to do, or where to look.
_REPLIES = (
    r"(?:yes|yeah|yep|yup|nope|nah|okay|sure|done|skip|cancel|stop|wait|later|continue|proceed|next|retry|abort|quit"
    r"|exit|help|thanks|sorry|unknown|dunno|forgot|idk|nothing|nevermind|nvm|whatever|any\w*|generate|ignore|ask|mock"
    r"|fake|dummy|placeholder|attached|manual|yourself|hold|moment|second|sec|minute|go|ahead|check|look|leave|use|keep"
    r"|make|create|run|fix|set|read|try|new|one|usual|previous|old|env|environment|dotenv|config|file|vault|keychain"
    r"|keyring|bitwarden|lastpass|keepass\w*|dashlane|doppler|oauth\d?|sso|ssh|sudo|hmm+|huh|nein|danke|weiter|später"
    r"|fertig|überspringen|keins?|merci|aucun|gracias|luego|listo|ninguna|não|obrigad[oa]|depois|pronto|grazie"
    r"|позже|потом|забыла?|дальше|готово|спасибо|отмена|expired|unchanged|same|empty|blank|unset|unsure|pass)"
)
_PLACE = (
    r"(?i)\b(?:in|into|from|under|at|on|see|check|read|ask|called|named|user(?:name)?|host|port|branch|commit|ticket"
    r"|line|version|dans|en|em|nel|unter|в|из)(?: (?:the|my|our|your|is))?:? \W?$"
)
# An answer that says where the secret is.
_POINTER = (
    r"\$?\{?[A-Z]+(?:_[A-Z]+)+\d?\}?|\$\w+|<.*>|\S*(?:://|\.env\b)\S*|[~.]{0,2}/\S+|(?:@?[a-z.][\w.-]*/)+[a-z][\w.-]*"
    r"|\S+\.(?:txt|md|json|ya?ml|toml|ini|cfg|conf|pem|key|py|[jt]s|sh|com|org|net)|(?i:1password|n/a|\w+['’]\w{1,2})"
    r"|[A-Z]{2,8}-\d{1,5}|@\S*[/\\]\S*"
)
_NAME_OF_A_THING = (
    r"[\w.+-]+@[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}|[\w./\\~-]*\.[a-z]{2,5}(?::\d+)*|[A-Z]{2,8}-\d+|--?[a-z][a-z-]+(?:=.*)?"
    r"|[a-z]{2}-[a-z]+-\d|[~.]?/[a-z][\w./-]*|(?:[a-z.][\w.-]*/)+[a-z_.-]*|[@#]\w+|[A-Z][A-Z_]+=.*"
    r"|@\S*[./\\]\S*|[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)*\.[A-Za-z_]{3,}(?:\(\))?|\(?[\d-]{9,}\)"
    r"|[a-z]+(?:/[a-z-]+){2,}\S*|\S*\.\.\.\S*"
)
# Words joined as in code, a package's name or a model's. Alone, one may still be the answer.
_IDENTIFIER = r"[A-Za-z_]+|[a-z]+\d?(?:_[a-z]+\d?)+|[A-Za-z]+(?:-(?:[a-z]+|\d[\d.]{0,2}[a-z]?))+"
_WORD = r"[!-~¡-ӿ]+"  # up to Cyrillic: other scripts run on without a space
_UNHEARD_OF = 0.95
_SHORT, _LONGEST, _ENDS = 300, 4000, 4


def requested(reply: str) -> str:
    """What the agent's reply asks for. Empty if no secret."""
    reply = reply[-3000:].lower().replace("’", "'")
    if not _hinted(reply):
        return ""
    # A list belongs to the line that opens it: "I need:", "- the password".
    reply = re.sub(r"\n+[ \t]*(?:[-*•]|\d+[.)]) ", ", ", re.sub(r"(?s)```.*?```|[*`]", "", reply))
    # "It is password-protected. What is it?" asks as one sentence.
    reply = re.sub(rf"(?:-protected)?[.!]\s+(?={_FOR_IT})", ", ", reply)
    found = {_wanted_in(sentence.strip()) for sentence in re.split(r"(?<=[.!?])\s|(?<=[。！？])|\n", reply)}
    return next((kind for kind in (PASSWORD, CODE, KEY, UNSURE) if kind in found), "")


def _hinted(text: str) -> list[str]:
    return [kind for kind, hints in _HINTS.items() if any(hint in text for hint in hints.split(","))]


def _wanted_in(sentence: str) -> str:
    wanted = ""
    for kind in _hinted(sentence):
        spaced, unspaced = _NAMES[kind]
        for name in re.finditer(rf"(?<![a-zа-я\d])(?:{spaced})(?![a-zа-я\d_])|{unspaced}", sentence):
            is_prompt = sentence.endswith(("?", "？", ":", "：")) and len(sentence.split()) < 7
            near = sentence[max(name.start() - 60, 0) : name.end() + 40]
            if (
                re.match(_STILL_THE_SECRET, sentence[name.end() :])
                and (is_prompt or re.search(_WANTING, near))
                and not re.search(_ABOUT, sentence[: name.start()] if sentence.isascii() else sentence)
            ):
                return kind
            wanted = UNSURE
    return wanted


def secrets_in(answer: str, wanted: str) -> list[str]:
    """The values that the answer gives. A long message can give one at either end; its middle may be a paste."""
    lines = [line.strip() for line in answer.splitlines() if line.strip(" \t`~")]
    found = []
    for line in dict.fromkeys(lines[:_ENDS] + lines[-_ENDS:]):
        is_answer = line == lines[0] or len(answer) < _SHORT or " " not in line
        found += _mixed_words(line[: _SHORT if " " in line else _LONGEST], wanted if is_answer else UNSURE)
        found += _digits(line[:_SHORT]) if is_answer and wanted in (PASSWORD, CODE) else []
    if wanted == PASSWORD:
        found += filter(is_last_word_a_password, re.findall(r"(?im)\bpass[:=] ?(\S+)$", answer[:_SHORT]))
    return found or (_whole_answer(lines[0][:_SHORT], wanted) if lines and wanted in (PASSWORD, KEY) else [])


def _mixed_words(line: str, wanted: str) -> list[str]:
    found = []
    for word in re.finditer(_WORD, line):
        value = bare(word[0])
        if "[redacted" in value or "://" in value or not _may_be_one(value) or re.fullmatch(_NAME_OF_A_THING, value):
            continue
        is_alone = value == bare(line)
        if re.fullmatch(_IDENTIFIER, value) and not _is_scrambled(value):
            is_secret = is_alone and wanted != UNSURE
        elif wanted == UNSURE:
            # A hash or an id may well follow talk of keys, and is in hexadecimal or in small letters.
            has_all = all(re.search(kind, value) for kind in ("[a-zA-Z]", r"\d", "[!#$%&*^]."))
            is_secret = (
                (mixture(value) > 2 or has_all)
                and (is_alone or len(value) > 7)
                and not re.search(r"[(\[{<\"]|[=:].", value)
            )
            is_secret &= not re.match(r"(?i)[\da-f]{7}", value) and bool(re.search(r"[A-Z!#$%&*@^]", value))
        else:
            is_secret = is_alone or mixture(value) > 3 or not re.search(_PLACE, line[: word.start()])
            release = re.fullmatch(r"([A-Za-z]+)\d\d?(?:\.\d+)*", value)  # "postgres16"
            is_secret &= len(value) > (3 if is_alone else 5) and not (release and _is_familiar(release[1].lower()))
        found += [value] * is_secret
    return found


def _is_scrambled(value: str) -> bool:
    """Its capitals come too often to be the starts of words."""
    return value.isalpha() and mixture(value) > len(value) / 5


def _may_be_one(value: str) -> bool:
    if re.fullmatch(_REPLIES, value.lower().rstrip("!?")):
        return False
    # People write passwords that begin like code or a variable.
    return is_mixed(value) or (mixture(value) > 4 and not re.fullmatch(r"[A-Z\d_${}]+|[\W\d]+\w?", value))


def bare(word: str) -> str:
    """Without the quotes and punctuation around it. "!" and "?" are as likely to be its own."""
    word = word.strip("\"'`“”‘’«»,;.:")
    while len(word) > 2 and word[0] + word[-1] in ("**", "()", "[]"):
        word = word[1:-1].strip("\"'`")
    return word


def _digits(line: str) -> list[str]:
    groups = r"\d{3,4}(?:[ -]\d{3,4}){1,3}|\d(?:[ -]\d){3,7}|\d{3,12}"
    numbers = re.finditer(rf"(?<![!-&*-9;-_a-z])(?:{groups})(?![a-zA-Z\d%]|[.:/-]\d)", line)
    return [
        number[0]
        for number in numbers
        if (len(number[0]) > 3 or number[0] == bare(line))
        and not re.search(_PLACE, before := line[: number.start()])
        and not re.search(r"(?i)(?:\b(?:since|until|error|status|lines) |[/(]\S*|\d-|host:)$", before)
        and not re.match(r" (?:ms|px|rows|users|lines|times|seconds)\b", line[number.end() :])
    ]


def _whole_answer(line: str, wanted: str) -> list[str]:
    """What stands alone, or after words such as "it's", need not look like a secret."""
    line = re.sub(rf"(?i)^(?:(?:{_ASIDES})(?:[,.!:、，]\s*|\s+))+|(?:です|だよ|입니다|이에요|예요)?。?$", "", line)
    lead_in = re.match(rf"(?i)(?:{_LEAD_IN})(?:[:,]? +|(?<![ -~]))(?:(?:{_ASIDES}) )?|[\w.@-]+ / ", line)
    loose = None if lead_in else re.match(r"(?i).*(?:\b(?:is|was|(?:set|changed) it to)|\bone,) ", line)
    rest = line[opening.end() if (opening := lead_in or loose) else 0 :]
    if quoted := re.match(r"""["'`“«「]([^"'`”»」]{4,100})["'`”»」]""", rest):
        return [quoted[1]] if wanted == PASSWORD and not loose and _is_no_pointer(quoted[1]) else []
    ending = r"[.,;](?: |$)| [-—(]" + (r"| (?:and|but|for|last|now|i think)\b" if opening else "")
    value = bare(re.split(ending, rest)[0])
    words = value.lower().rstrip("!?").split()
    if not words or any(word in STOPWORDS or re.fullmatch(_REPLIES, word) for word in words):
        return []
    if len(words) > 1:
        is_phrase = wanted == PASSWORD and len(words) > 3 and re.fullmatch("[a-z ]+", value) and not loose
        return [value] if is_phrase else []
    if not _is_no_pointer(value) or len(value) < (4 if wanted == PASSWORD else 12) or max(value) >= "\u3000":
        return []
    if not value.rstrip("!?").isalpha():
        return [value] if not loose or is_mixed(value) else []
    goes_on = not opening and value != bare(rest)  # "Great, now…", "Timur, the admin, has it"
    is_doubtful = loose or goes_on or not value.isascii() or re.match("(?i)use|try", line)  # "use sqlite"
    if (goes_on and not value.islower()) or (is_doubtful and _is_familiar(words[0])):
        return []
    return [value] if not opening or is_last_word_a_password(value) else []


def _is_no_pointer(value: str) -> bool:
    return not re.fullmatch(_POINTER, value) and "[redacted" not in value and any(map(str.isalnum, value))


def _is_familiar(word: str) -> bool:
    return rarity(stem(word)) < _UNHEARD_OF
