"""What to do about an error or a warning, as data, so that each client can say it in its own terms.

A message is its cause and then its advice in the API's terms. A client that knows the advice's
code shows the cause and its own words; any other shows the message.
"""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Self

from tamis.contract.teach_command import teach_command

Json = dict[str, Any]
# For each code, a sentence with `{value}` places, or a function of the values.
Wording = Mapping[str, str | Callable[[Json], str]]

_TEACH_LEADS = {
    "not_found": "If the page has them, show it once",
    "unresolved": "To settle it",
    "new_layout": "Teach the new one",
}


def teach_sentence(values: Json, page: str | None = None, flags: Iterable[str] = ()) -> str:
    """It ends in a `tamis teach` command. Nothing may follow that, or it could not be copied."""
    page, flags = page or values["url"] or "FILE", [*flags, *["--list"] * values["list"]]
    command = teach_command(page, values["fields"], values["suggested"], flags)
    is_filled = command != teach_command(page, values["fields"], {}, flags)
    caution = " (what is filled in is a suggestion, so check it first)" if is_filled else ""
    return f"{_TEACH_LEADS[values['reason']]}{caution}: {command}"


API_WORDING: Wording = {
    "teach": teach_sentence,
    "more_time": "Try again, or raise timeoutMs.",
    "log_in": "Give `login`, or your session in `cookies`.",
    "other_country": "Name another in `country`.",
    "free_compiler": "Try `compiler: free`.",
    "model_compiler": "It is sent only under `compiler: model`.",
    "buy_credits": "Buy more, or use `compiler: free`.",
    "include_subdomains": "`includeSubdomains` takes them in.",
    "include_paths": "Start higher up, or give `includePaths`, to take them in.",
    "name_link": "If it has one, name it in `detail.link`.",
    "list": "`GET /v1/{things}` lists them.",
    "list_versions": "`GET /v1/extractors/{id}/versions` lists them.",
    "replace_extractor": "To replace its rules, write to that id: `PUT /v1/extractors/{id}`.",
}


class Advised(str):
    """A message that carries its advice as data. Joining it to other text leaves only the text."""

    advice: Json

    @classmethod
    def of(cls, text: str, advice: Json) -> Self:
        message = cls(text)
        message.advice = advice
        return message


def advised(cause: str, code: str, **values: Any) -> Advised:
    advice = {"code": code, "values": values, "cause": cause}
    return Advised.of(worded(advice, API_WORDING) or cause, advice)


def advice_of(message: str) -> Json | None:
    return message.advice if isinstance(message, Advised) else None


def joined(*messages: str | None) -> str:
    """One message, with the advice of the last that has any, and the cause of each."""
    parts = [message for message in messages if message]
    given = [advice_of(part) for part in parts]
    causes = [
        advice["cause"] if advice else part for part, advice in zip(parts, given, strict=True)
    ]
    last = next(filter(None, reversed(given)), None)
    text = " ".join(parts)
    return Advised.of(text, last | {"cause": " ".join(filter(None, causes))}) if last else text


def advice_in(warnings: Iterable[str]) -> list[Json] | None:
    """The advice of those that have some, each with its warning's place. None if none has."""
    given = enumerate(map(advice_of, warnings))
    return [advice | {"warning": place} for place, advice in given if advice] or None


def worded(advice: Json | None, wording: Wording) -> str | None:
    """The cause, and then the advice. None if `wording` lacks its code."""
    if not advice or (words := wording.get(advice["code"])) is None:
        return None
    said = words(advice["values"]) if callable(words) else words.format_map(advice["values"])
    return f"{advice['cause']} {said}".strip()


def worded_warnings(reply: Json, wording: Wording) -> list[str]:
    given = {advice["warning"]: advice for advice in reply.get("advice") or ()}
    return [worded(given.get(n), wording) or text for n, text in enumerate(reply["warnings"])]
