"""Give each level of a text column one spelling."""

from collections import Counter
from collections.abc import Callable

import pyarrow as pa
import pyarrow.compute as pc

from csdt_lib.tables.cells import Cells
from csdt_lib.tables.spellings import FALSE, MISSING, NULLS, TRUE, folded

FEW_LEVELS = 255  # a column with more may hold codes, in which letter case counts
_FEW_SPELLINGS = 20_000


def without_nulls(cells: Cells, levels: tuple[str, ...] = ()) -> Cells:
    return cells.without(pc.is_in(cells.text, pa.array(NULLS - {*levels}, cells.text.type)))


def common_levels(cells: Cells) -> tuple[str, ...]:
    """The commonest spelling of each level, unless there are many levels."""
    if len(cells.text) > _FEW_SPELLINGS:
        return ()
    spellings: dict[str, Counter[str]] = {}
    for cell, rows in zip(cells.text.to_pylist(), cells.counts.tolist(), strict=True):
        if cell is not None:
            spellings.setdefault(folded(cell), Counter())[cell] += rows
    if len(spellings) > FEW_LEVELS:
        return ()
    return tuple(sorted(max(sorted(rows), key=rows.__getitem__) for rows in spellings.values()))


def respelt(cells: Cells, levels: tuple[str, ...], *, are_known: bool) -> pa.Array:
    """Each cell as the level that it stands for. Beside known levels, "n/a" is not a new one."""
    if not levels:
        return cells.text
    key = _key_for(levels) if are_known else folded
    exact, keys = set(levels), Counter(map(key, levels))
    spelling: dict[str, str | None] = dict.fromkeys(MISSING - {"na", "none"} if are_known else ())
    spelling |= {key(level): level for level in levels if keys[key(level)] == 1}
    return pa.array(
        [
            cell if cell is None or cell in exact else spelling.get(key(cell), cell)
            for cell in cells.text.to_pylist()
        ],
        cells.text.type,
    )


def _key_for(levels: tuple[str, ...]) -> Callable[[str], str]:
    """Where the levels are yes and no, TRUE and 1 are spellings of the first."""
    if not {folded(level) for level in levels} <= TRUE | FALSE | MISSING:
        return folded
    answers = dict.fromkeys(TRUE, "yes") | dict.fromkeys(FALSE, "no")
    return lambda cell: answers.get(folded(cell), folded(cell))
