"""Words that carry no topic. One set serves all languages, so words that mean something in English are left out."""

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
