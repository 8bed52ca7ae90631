"""The pinned figures that no change may fall below."""

import tomllib

from gate import ROOT

PATH = ROOT / "bench" / "accuracy_floors.toml"
MARGIN = 0.015
_HEAD = (
    "# The least F1 and the most wrong for each row. `python bench/accuracy.py --pin` writes it."
)


def shortfalls(section, scores):
    floors, found = _read().get(section, {}), []
    for name, score in scores.items():
        if score.crashes:
            found.append(f"{name}: {score.crashes} internal errors")
        if not (floor := floors.get(name)):
            found.append(f"{name}: no floor is pinned under [{section}]")
            continue
        if score.f1 < floor["f1"]:
            found.append(f"{name}: F1 is {score.f1:.3f}, under {floor['f1']}")
        if score.wrong > floor["wrong"]:
            found.append(f"{name}: wrong is {score.wrong:.3f}, over {floor['wrong']}")
    return found


def pin(section, scores):
    """Rows that were not run keep their floors."""
    sections = _read()
    sections.setdefault(section, {}).update(
        (name, {"f1": max(score.f1 - MARGIN, 0), "wrong": min(score.wrong + MARGIN, 1)})
        for name, score in scores.items()
    )
    lines = [_HEAD]
    for title, floors in sections.items():
        lines += ["", f"[{title}]"]
        lines += [
            f'"{name}" = {{ f1 = {floor["f1"]:.3f}, wrong = {floor["wrong"]:.3f} }}'
            for name, floor in floors.items()
        ]
    PATH.write_text("\n".join(lines) + "\n")


def _read():
    return tomllib.loads(PATH.read_text()) if PATH.exists() else {}
