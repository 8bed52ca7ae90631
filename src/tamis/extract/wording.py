"""How languages write numbers, dates, money, and yes and no. All in lower case, with no accents."""

# ruff: noqa: SIM905

import unicodedata


def fold(text: str) -> str:
    """Lower case, with no accents."""
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


DECIMAL_COMMA = frozenset(
    "az be bg bs ca cs da de el es et eu fi fr gl hr hu hy id is it ka kk lb lt lv mk nb nl nn no "
    "pl pt ro ru sk sl sq sr sv tr uk uz vi en-za".split()
)
DECIMAL_POINT_REGIONS = frozenset({"de-ch", "it-ch", "de-li", "es-mx", "es-us", "es-pe", "es-pr"})
MONTH_FIRST = frozenset({"en-us", "en-ph", "es-us"})
EITHER_ORDER = frozenset({"", "en", "en-ca"})

CURRENCY = (
    r"(?:(?:US|CA|AU|NZ|HK|CDN|NT|MX|[ACRS])\s?)?\$|[€£¥₹₽₩₺₴₪₫฿₸₱円元원]"
    r"|(?<![^\W\d])(?:USD|EUR|GBP|CHF|CAD|AUD|NZD|JPY|CNY|INR|SEK|NOK|DKK|PLN|CZK|HUF|RON|BGN|HRK"
    r"|RUB|UAH|TRY|BRL|MXN|ZAR|AED|SAR|KZT|SGD|HKD|KRW|TL|Ft|Rs|Rp|RM|[Kk]r|kn|z[łl]|Kč|lei|[Ee]uros?"
    r"|руб|грн|лв|тг)(?![^\W\d])"
)
FREE = frozenset("free gratis gratuit gratuito kostenlos zdarma бесплатно".split())
MAGNITUDES = {
    "k": 10**3, "K": 10**3, "thousand": 10**3, "M": 10**6, "million": 10**6, "millions": 10**6,
    "Mio": 10**6, "Millionen": 10**6, "millones": 10**6, "milioni": 10**6, "bn": 10**9,
    "billion": 10**9, "Mrd": 10**9,
}  # fmt: skip
NUMBER_WORDS = {"zero": 0, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5}

_MONTH_NAMES = (
    "january jan januar janner janvier janv enero ene gennaio gen janeiro januari stycznia styczen "
    "ledna leden ocak января январь ianuarie tammikuuta",
    "february feb februar fevrier fevr fev febrero febbraio fevereiro februari lutego luty unora "
    "unor subat февраля февраль februarie helmikuuta",
    "march mar marz mrz mars marzo marco maart mrt marts marca marzec brezna brezen "
    "mart марта март martie marcius maaliskuuta",
    "april apr avril avr abril abr aprile kwietnia kwiecien dubna duben nisan апреля "
    "апрель aprilie aprilis huhtikuuta",
    "may mai mayo maggio mag maio mei maj maja kvetna kveten mayıs мая маи majus toukokuuta",
    "june jun juni juin junio giugno giu junho czerwca czerwiec cervna cerven haziran июня июнь "
    "iunie junius kesakuuta",
    "july jul juli juillet juil julio luglio lug julho lipca lipiec cervence cervenec temmuz июля "
    "июль iulie julius heinakuuta",
    "august aug aout agosto ago augustus augusti sierpnia sierpien srpna srpen agustos августа "
    "август augusztus elokuuta",
    "september sep sept septembre septiembre settembre set setembro wrzesnia wrzesien zari eylul "
    "сентября сентябрь septembrie szeptember syyskuuta",
    "october oct oktober okt octobre octubre ottobre ott outubro out pazdziernika "
    "pazdziernik rijna rijen ekim октября октябрь octombrie lokakuuta",
    "november nov novembre noviembre novembro listopada listopad listopadu kasım ноября ноябрь "
    "noiembrie marraskuuta",
    "december dec dezember dez decembre diciembre dic dicembre dezembro desember des grudnia "
    "grudzien prosince prosinec aralık декабря декабрь decembrie joulukuuta",
)
MONTHS = {name: n for n, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}

# Whole answers, and then phrases that may stand in a longer text. No is tried before yes.
YES = frozenset("true yes y 1 on ja oui si sim tak ano да ✓ ✔ ✅".split())
NO = frozenset("false no n 0 off nein non nao nee nej nie ne нет ✗ ✘ ❌".split())
UNAVAILABLE = (
    "out of stock|outofstock|sold out|soldout|unavailable|not available|not in stock|no stock|"
    "no longer available|not currently available|not yet available|discontinued|back in stock soon|"
    "backorder|back order|preorder|pre order|presale|coming soon|ausverkauft|vergriffen|"
    "nicht verfugbar|nicht lieferbar|nicht auf lager|nicht vorratig|nicht mehr|rupture|epuise|"
    "indisponible|non disponible|pas disponible|plus disponible|pas en stock|agotado|sin stock|"
    "no disponible|sin existencias|fuera de stock|esaurito|non disponibile|esgotado|indisponivel|"
    "sem stock|sem estoque|fora de estoque|uitverkocht|niet op voorraad|niet leverbaar|"
    "niet beschikbaar|niedostepny|brak|slut i lager|ej i lager|udsolgt|utsolgt|ikke pa lager|"
    "vyprodano|neni skladem|нет в наличии|0 in stock|0 available|0 left|none left"
).split("|")
AVAILABLE = (
    "in stock|instock|available|limitedavailability|instoreonly|onlineonly|low stock|left|"
    "ready to ship|add to cart|add to basket|auf lager|verfugbar|lieferbar|vorratig|en stock|"
    "disponible|disponibile|disponivel|em stock|em estoque|op voorraad|leverbaar|beschikbaar|"
    "dostepny|w magazynie|i lager|pa lager|skladem|в наличии"
).split("|")
NEGATIONS = frozenset(
    "not no never nicht kein pas non niet nao nie ikke ej when soon"
    " bald demnachst bientot prochainement pronto proximamente presto binnenkort breve".split()
)
