"""The compiler on one small page, with no service round it."""

from support.shop import document
from tamis.compiler.index.page import PageIndex
from tamis.compiler.lifecycle.review import review
from tamis.compiler.scoring.scorer import Scorer
from tamis.extract.schema import parse_schema
from tamis.page.document import Page
from tamis.page.source import Source


def source(body, lang="en", path="/p/1"):
    html = document(body, lang=lang).encode()
    return Source(html, "text/html; charset=utf-8", f"https://a.example{path}")


def compiled(body, fields, is_list=False, **page):
    scorer = Scorer(PageIndex(Page(source(body, **page))))
    return review(scorer, parse_schema(fields, is_list), [], [])


def guessed(body, fields, is_list=False, **page):
    result = compiled(body, fields, is_list, **page).result
    return result and result.data


def likeliest(outcome, name):
    """The value that was given, or else the one suggested first. For a list, the first record's."""
    if suggested := (outcome.result or outcome).suggestions.get(name):
        return suggested[0][0]
    value = outcome.result.data
    value = value[0] if isinstance(value, list) else value
    for step in name.split("."):
        value = value[step]
    return value
