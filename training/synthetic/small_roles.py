"""The grammar of amounts: the roles that one can have, and the markup that shows each."""

from dataclasses import dataclass, replace

from .design import element
from .small_frame import classed, meaningless

# role: its size against the price to pay, its classes, words before it, words after it
ROLES = {
    "sale": (
        (1, 1),
        "sale|sale-price|now|price-now|offer|offer-price|special-price|price price--sale|deal"
        "|price sale|current|new-price|discounted|final-price",
        "Now|Now only|Sale|Sale price|Offer|Offer price|Today|Our price|Special price|Reduced to",
        "now|on sale|today only|sale price",
    ),
    "old": (
        (1.1, 1.7),
        "old|was|old-price|price old|price was|price--old|regular-price|compare-at|original-price"
        "|strike|before|previous-price|price-was",
        "Was|Was|Previously|Regular price|Originally|Old price|Before|Usually|Normally",
        "before the sale|originally|previously|regular price",
    ),
    "rrp": (
        (1.1, 1.6),
        "rrp|msrp|list-price|price rrp|price--list",
        "RRP|MSRP|List price|Recommended retail price|SRP",
        "RRP|MSRP|list price",
    ),
    "trade": (
        (0.6, 0.9),
        "trade|trade-price|price trade|wholesale|price--trade",
        "Trade|Trade price|Wholesale price|Trade customers",
        "trade|for trade accounts|wholesale",
    ),
    "member": (
        (0.7, 0.95),
        "member|member-price|price member|club-price|price--members",
        "Members|Member price|Members pay|Club price",
        "for members|with membership|members only",
    ),
    "delivery": (
        (0.03, 0.3),
        "delivery|shipping|shipping-cost|postage|price shipping|delivery-price",
        "Delivery|Shipping|Postage|P&amp;P|Plus delivery|Standard shipping|Delivery from",
        "delivery|shipping|postage|for delivery|shipping fee",
    ),
    "unit": (
        (0.05, 2.5),
        "unit-price|per-unit|price-per-unit|price unit-price|price--unit|price price--base",
        "Unit price|Price per kg|Per litre|Per 100 g",
        "per kg|/ kg|/100 ml|per litre|per metre|per unit",
    ),
    "instalment": (
        (0.08, 0.34),
        "instalment|installments|finance|monthly|price monthly|pay-later",
        "Or 3 payments of|4 instalments of|Pay monthly from|Finance from|Or 12 x|10x de",
        "a month|/mo|per month for 12 months|x 4 interest-free payments",
    ),
    "deposit": (
        (0.1, 0.4),
        "deposit|deposit-amount|price deposit|down-payment",
        "Deposit|Refundable deposit|Reserve with a deposit of|Down payment",
        "deposit|deposit required|down payment",
    ),
    "tax": (
        (0.16, 0.17),
        "tax|vat|tax-amount|vat-amount",
        "VAT|Tax|Of which VAT|Sales tax|GST amount",
        "of that is tax|in tax|of which is VAT",
    ),
    "net": (
        (0.83, 0.84),
        "ex-vat|price-excl-tax|net-price|price ex-tax",
        "Excl. VAT|Ex VAT|Price excluding tax|Before tax|Net price|Without GST",
        "ex VAT|excl. tax|+ VAT|before tax|ex. GST|net",
    ),
    "gross": (
        (1, 1),
        "inc-vat|price-incl-tax|gross-price|price inc-tax",
        "Incl. VAT|Inc VAT|Price including tax|With tax|Gross price",
        "inc VAT|incl. tax|including VAT|with tax|inc. GST",
    ),
    "saving": (
        (0.1, 0.5),
        "saving|you-save|discount-amount|savings|price saving",
        "Save|You save|Saving|Discount",
        "off|saved|saving",
    ),
    "gift": (
        (0.2, 2),
        "gift-card|voucher|gift-wrap|price gift-card",
        "Gift cards from|Gift wrap|Add a gift card for|Extended warranty",
        "gift card|voucher with your next order|for gift wrapping",
    ),
    "hidden": ((0.5, 1.5), "", "", ""),
    "aside": ((0.3, 2), "", "", ""),
    "promo": ((0.3, 2), "", "", ""),
    "related": ((0.3, 2), "", "", ""),
}
PLACED = ("hidden", "aside", "promo", "related")
TAGS = ["p", "p", "span", "span", "div", "div", "b", "strong"]
ONE_TEXT = [
    "Was {old} Now {pay}",
    "Was {old}, now {pay}",
    "Now {pay}, was {old}",
    "{pay} (was {old})",
    "Now {pay} (previously {old})",
    "Reduced from {old} to {pay}",
    "{pay} instead of {old}",
    "{pay}, down from {old}",
    "Save {percent}% - now {pay}, was {old}",
    "Save {percent}%: {pay} (usually {old})",
    "Was {old} | Now {pay} | Save {saving}",
    "Save {saving}! Was {old}, now only {pay}",
    "Regular price {old} Sale price {pay}",
]


@dataclass(frozen=True)
class Mark:
    """The markup of one amount. `place` says where its words go."""

    tag: str
    name: str = ""
    wrapper: str = ""
    before: str = ""
    after: str = ""
    place: str = "inside"

    def show(self, text):
        words = " ".join(filter(None, [self.before, text, self.after]))
        if self.place == "inside" or words == text:
            html = classed(self.tag, self.name, words)
            return classed("div", self.wrapper, html) if self.wrapper else html
        tag = "span" if self.tag in ("p", "div") else self.tag
        parts = [self.before, self.after]
        if self.place != "wrapper":
            parts = [part and element(self.place, part) for part in parts]
        inner = " ".join(filter(None, [parts[0], classed(tag, self.name, text), parts[1]]))
        return classed("div" if self.wrapper else "p", self.wrapper, inner)


def worded(rng, mark, role, side=None):
    place = rng.choice(["inside", "inside", "wrapper", "wrapper", "span", "small", "label"])
    if (side or rng.choice(["before", "before", "after"])) == "after":
        return replace(mark, after=rng.choice(ROLES[role][3].split("|")), place=place)
    words = rng.choice(ROLES[role][2].split("|"))
    colon = "" if words.split()[-1] in ("of", "from", "for", "to", "x") else rng.choice(["", ":"])
    return replace(mark, before=words + colon, place=place)


def plain(rng):
    """The price to pay, with little or nothing to say so."""
    usual = rng.choice(["amount", "cost", "product-price", "value", "money"])
    mark = Mark(rng.choice(TAGS), rng.choice(["", meaningless(rng), "price", "price", usual]))
    if rng.random() < 0.12:
        return replace(mark, before="Price:", place=rng.choice(["inside", "wrapper", "span"]))
    return replace(mark, wrapper=rng.choice([""] * 8 + ["price", "buy"]))


def marked(rng, role):
    """One or two signs of the role."""
    mark = Mark(rng.choice(TAGS), rng.choice(["", "", "price", "amount", meaningless(rng)]))
    signs = ["class", "class", "wrapper", "words", "words", "words"]
    signs += ["tag"] * {"old": 4, "sale": 1}.get(role, 0)
    for sign in dict.fromkeys(rng.sample(signs, rng.choice([1, 1, 2]))):
        name = rng.choice(ROLES[role][1].split("|"))
        if sign == "words":
            mark = worded(rng, mark, role)
        elif sign == "tag":
            tags = ["ins"] if role == "sale" else ["del", "del", "s", "s", "strike"]
            mark = replace(mark, tag=rng.choice(tags))
        else:
            mark = replace(mark, **{"name" if sign == "class" else "wrapper": name})
    return mark


def usurping(rng, role, former):
    """The role in the element that used to hold the price, given away by something around it."""
    mark = Mark(former.tag, former.name, former.wrapper)
    if rng.random() < 0.3:
        return replace(mark, wrapper=rng.choice(ROLES[role][1].split("|")))
    return worded(rng, mark, role)


def placed(rng, role, mark, text, other, heading):
    """An amount that only its place gives away. `other` names another product."""
    amount = classed(mark.tag, mark.name, text)
    if role == "hidden":
        how = rng.choice([{"hidden": "hidden"}, {"style": "display:none"}])
        if rng.random() < 0.5:
            return element("div", amount, **how)
        return element(mark.tag, text, **{"class": mark.name}, **how)
    link = element("a", other, href=f"/p/{rng.randint(10, 999)}")
    if role == "promo":
        lead = rng.choice(["Deal of the week", "Don't miss", "Featured", "New in"])
        inner = heading(f"{lead}: {other}") if rng.random() < 0.6 else f"{lead}: {link} "
        name = rng.choice(["promo", "banner", "promo-banner", "advert", "promotion"])
        return classed(rng.choice(["div", "aside"]), name, inner + amount)
    lead = rng.choice(["You may also like", "Related", "Customers also bought", "Recently viewed"])
    if role == "aside":
        return element("aside", f"{rng.choice(['', element('h3', lead)])}{link} {amount}")
    card = classed("div", rng.choice(["card", "item", ""]), f"{link} {amount}")
    return classed("section", rng.choice(["related", "upsell", ""]), element("h3", lead) + card)
