"""How much each piece of evidence counts, in log-odds against "the page lacks this field".

They are chosen, not fitted. `bench/confidence.py` shows how often each confidence is then right.
"""

Features = dict[str, float]

RECORD: Features = {
    "bias": -3.5,
    # How the value appearances.
    "fit": 1.0, "misfit": -4.0, "telling": 3.0, "off_pattern": -1.2, "contact_link": 1.5,
    "pieces": -0.7, "fragment": -0.5, "paragraph": 3.0, "picture": 4.0,
    # What the words around it call it.
    "label": 7.5, "label_akin": 5.8, "label_part": -1.0, "after_word": 5.0, "after_akin": 2.5,
    "before_word": 5.5, "own_words": 4.0, "is_label": -5.0, "holds_label": -2.5,
    "hinted": 7.0, "narrowed": -7.0, "unqualified": -4.0,
    "common_label": -2.5, "foreign_label": -2.0,
    # What its markup calls it.
    "itemprop": 7.3, "class": 5.4, "outer_class": 2.5, "joined": 7.0, "link_path": 3.0,
    "data_attribute": 4.2, "in_address": 2.0,
    # Embedded data.
    "jsonld": 17.0, "jsonld_akin": 5.5, "jsonld_aside": -8.0, "jsonld_site": -12.0,
    "jsonld_volatile": -8.0, "data_array": 2.0, "meta": 5.2, "script": 3.5,
    "script_several": -1.5, "only_data": 4.0, "unseen": -4.0, "unprinted": -9.0,
    # Titles.
    "h1": 3.5, "heading": 1.2, "echo": 3.0, "subject": 2.5, "subtitled": -2.5, "site_name": -7.0,
    "leads_away": -2.0, "is_heading": -3.0,
    # Where it stands.
    "distance": -0.8, "above": -0.5, "first": 1.0, "agreed": 1.0, "repeats": 0.3,
    # Signs that it is some other value.
    "other_name": -4.0, "outer_other": -2.0, "chrome": -2.7, "hidden": -3.0, "repeated": -3.8,
    "suggested": -4.0,
    "struck": -6.0, "struck_wanted": 3.0, "on_sale": 1.5, "superseded": -4.0, "own_site": -6.0,
}  # fmt: skip

COLUMN: Features = {
    "bias": -3.6,
    # How its values look.
    "fit": 2.3, "misfit": -5.0, "telling": 3.5, "filled": 1.8, "constant": -3.0, "pieces": -0.7,
    "fragment": -0.7, "compound": -2.0, "prose": 3.5, "paragraph": 1.5, "address": 4.5,
    "title_address": 2.0, "spare": 3.4,
    # What the page calls it.
    "head": 8.0, "head_akin": 6.0, "label": 6.0, "class": 5.0, "outer_class": 2.5, "own_words": 5.0,
    "near_word": 4.0, "icon": 4.0, "link_path": 2.5, "data_attribute": 3.5,
    # Titles.
    "heading": 3.0, "link": 2.0, "lead": 2.0, "varied": 1.0, "is_title": -3.5,
    # Signs that it is some other column.
    "foreign_head": -2.4, "foreign_name": -2.9, "other_name": -4.0, "is_label": -4.0,
    "hidden": -3.0, "struck": -6.0, "struck_wanted": 3.0, "on_sale": 1.5,
    "hinted": 7.0, "narrowed": -7.0, "unqualified": -4.0,
}  # fmt: skip


def score_of(features: Features, weights: Features = RECORD) -> float:
    return sum(weights[name] * value for name, value in features.items())
