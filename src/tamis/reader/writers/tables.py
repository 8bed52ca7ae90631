"""A table's cells on a grid, or the finding that it only lays out a page."""

from dataclasses import dataclass

from tamis.reader.content import HEADINGS, Block, Frame

_WIDEST = 1000
_ESSAY = 1000  # characters in one cell
_SPARE_SLOTS = 2000  # merged cells may add this many, and eight for each real cell


@dataclass(slots=True)
class Slot:
    cell: Frame
    from_left: bool = False  # covered by a cell that starts in an earlier column
    from_above: bool = False


@dataclass(slots=True)
class Grid:
    rows: list[list[Slot | None]]
    head: int  # how many rows are headers
    width: int


def parts(frame: Frame, *tags: str) -> list[Frame]:
    return [child for child in frame.children if isinstance(child, Frame) and child.tag in tags]


def holds_data(table: Frame, blocks: list[Block]) -> bool:
    rows = [parts(row, "td", "th") for row in parts(table, "tr")]
    cells = [cell for row in rows for cell in row]
    if table.element.attr("role") in ("presentation", "none") or not cells:
        return False
    if len(rows) + len(parts(table, "caption")) < len(table.children):
        return False
    if len(rows) > 1 and any(cell.tag == "th" for cell in cells):
        return True
    if len(rows) < 2 or all(sum(bool(cell.children) for cell in row) < 2 for row in rows):
        return False
    return not any(
        parts(cell, "table", "pre", "blockquote", *HEADINGS)
        or cell.end - cell.start > 8
        or sum(len(block.text) for block in blocks[cell.start : cell.end]) > _ESSAY
        for cell in cells
    )


def span(cell: Frame, name: str) -> int:
    value = (cell.element.attr(name) or "").strip()
    if not value.isdecimal() or len(value) > 9:
        return 1
    return min(int(value), _WIDEST) or (_WIDEST if name == "rowspan" else 1)


def grid_of(table: Frame) -> Grid:
    rows = sorted(parts(table, "tr"), key=lambda row: _section(row) == "tfoot")
    placed: list[dict[int, Slot]] = [{} for _ in rows]
    spare = _SPARE_SLOTS + 8 * sum(len(row.children) for row in rows)
    for top, row in enumerate(rows):
        left = 0
        for cell in parts(row, "td", "th"):
            while left in placed[top]:
                left += 1
            across, down = span(cell, "colspan"), min(span(cell, "rowspan"), len(rows) - top)
            if across * down > spare:
                across = down = 1
            spare -= across * down - 1
            for y in range(down):
                if y and rows[top + y].element.parent != row.element.parent:
                    break
                for x in range(across):
                    placed[top + y].setdefault(left + x, Slot(cell, x > 0, y > 0))
            left += across
    width = 1 + max(x for row in placed for x, slot in row.items() if not slot.from_left)
    grid = [[row.get(x) for x in range(min(width, max(row, default=-1) + 1))] for row in placed]
    head = next((y for y, row in enumerate(rows[:5]) if not _is_header(row, y)), 1)
    return Grid(grid, head, width)


def _section(row: Frame) -> str:
    return getattr(row.element.parent, "tag", "")


def _is_header(row: Frame, index: int) -> bool:
    cells = [cell for cell in parts(row, "td", "th") if cell.children]
    if _section(row) == "thead":
        return True
    if index and len(cells) < 2:  # the title of a group of rows
        return False
    return bool(cells) and all(cell.tag == "th" or (not index and _is_bold(cell)) for cell in cells)


def _is_bold(cell: Frame) -> bool:
    first = cell.children[0]
    return isinstance(first, Block) and all(
        ("strong", None) in style for text, style in first.runs if text.strip()
    )
