"""Which of a run's events are worth a webhook, and what it says."""

import json
from collections.abc import Sequence
from typing import Any

from tamis.contract.watches import Condition
from tamis.extract.numbers import Unreadable, to_number
from tamis.jobs.watching.data_diff import Entry
from tamis.jobs.webhooks import chat_line

Event = dict[str, Any]
_NAMED = 5
_CARRIED = 1000


def alert(
    watch_id: str, events: Sequence[tuple[str, Event]], when: Sequence[Condition]
) -> dict[str, Any] | None:
    changes = [e for kind, e in events if kind == "change" and _is_wanted(e["diff"], when)]
    failing = [e for kind, e in events if kind == "failing"]
    recovered = [e for kind, e in events if kind == "recovered"]
    said = [f"{e['url']} changed: {_summary(e['diff'])}." for e in changes]
    said += [f"{e['url']} keeps failing: {e['error']['message']}" for e in failing]
    said += [f"{e['url']} has recovered." for e in recovered]
    if not said:
        return None
    more = [f"And {len(said) - _NAMED} more."] if len(said) > _NAMED else []
    kind = "changed" if changes else "failing" if failing else "recovered"
    first = (changes or failing or recovered)[0]
    return {
        "type": f"watch.{kind}",
        "watchId": watch_id,
        "text": chat_line(" ".join(said[:_NAMED] + more)),
        "url": first["url"],
        "diff": first.get("diff"),
        "changeCount": len(changes),
        "changes": changes[:_CARRIED],
        "failing": failing[:_CARRIED],
        "recovered": recovered[:_CARRIED],
    }


def _is_wanted(diff: list[Entry] | str, when: Sequence[Condition]) -> bool:
    if not when or isinstance(diff, str):
        return True
    return any(_holds(condition, entry) for condition in when for entry in diff)


def _holds(condition: Condition, entry: Entry) -> bool:
    before, after = entry["before"], entry["after"]
    if "key" in entry and "field" not in entry:  # a whole record came or went
        before, after = (side and side.get(condition.field) for side in (before, after))
    elif entry.get("field", entry["path"]) != condition.field:
        return False
    old, new = _number(before), _number(after)
    tests = []
    if condition.below is not None:
        tests.append(new is not None and new < condition.below)
    if condition.above is not None:
        tests.append(new is not None and new > condition.above)
    if (wanted := condition.equals) is not None:
        is_number = isinstance(wanted, float | int) and not isinstance(wanted, bool)
        tests.append(new == wanted if is_number else _folded(after) == _folded(wanted))
    if (percent := condition.changed_by_percent) is not None:
        known = old is not None and new is not None
        tests.append(known and abs((new or 0) - (old or 0)) * 100 >= percent * abs(old or 0) - 1e-9)
    return all(tests)


def _number(value: Any) -> float | None:
    if isinstance(value, str):
        try:
            return to_number(value)
        except Unreadable:
            return None
    return float(value) if type(value) in (int, float) else None


def _folded(value: Any) -> str:
    return " ".join(str(value).casefold().split())


def _summary(diff: list[Entry] | str) -> str:
    if isinstance(diff, str):
        marks = [line[:1] for line in diff.splitlines()[2:] if line[1:].strip()]
        return f"{marks.count('+')} lines added, {marks.count('-')} removed"
    more = [f"{len(diff) - _NAMED} more"] if len(diff) > _NAMED else []
    return ", ".join([*map(_phrase, diff[:_NAMED]), *more])


def _phrase(entry: Entry) -> str:
    before, after = (_shown(entry[side]) for side in ("before", "after"))
    if "key" not in entry:
        return f"{entry['path']} {before} → {after}"
    if "field" in entry:
        return f"{entry['key']} {entry['field']} {before} → {after}"
    name = entry["key"] or _shown(entry["after"] or entry["before"])
    return f"{name} {'removed' if entry['after'] is None else 'added'}"


def _shown(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)[:120]
