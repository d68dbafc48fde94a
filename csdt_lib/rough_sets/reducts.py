"""The classic reducts: fewest columns that keep a measure of the training rows at its target."""

from collections.abc import Iterator, Sequence

import numpy as np

from csdt_lib.rough_sets.blocks import Blocks, blocks_of, blocks_without_each, split_blocks
from csdt_lib.rough_sets.measures import Measure
from csdt_lib.tables.columns import Floats, Integers

MAX_ENUMERATED_CELLS = 150_000_000  # subsets x rows; a few seconds
MIN_ROWS_CHARGED = 2_000  # what Python's overhead makes a subset cost, however few its rows
_ROUNDING = 1e-12

Columns = list[int]


class Search:
    """Columns are positions in `codes`, and those in `keep` belong to every result.

    The target is the measure of all columns, less `tolerance`. A measure is monotone if one more
    column can never lower it.
    """

    def __init__(
        self,
        codes: Integers,
        measure: Measure,
        keep: Sequence[int] = (),
        tolerance: float = 0.0,
        is_monotone: bool = True,
    ) -> None:
        self._codes, self._measure, self._keep = codes, measure, list(keep)
        self._is_monotone = is_monotone
        self._columns = list(range(len(codes)))
        full = measure(blocks_of(codes))
        self._target = full - tolerance - _ROUNDING * (1 + abs(full))

    def core(self) -> Columns:
        """The columns without which all the others miss the target."""
        redundant = self._redundant(self._columns)
        return [column for column in self._columns if column not in redundant]

    def reduct(self, prices: Floats | None = None, price_power: float = 1.0) -> Columns:
        """Add the best column until the target is met; then delete the redundant, dearest first."""
        price = np.zeros(len(self._codes)) if prices is None else prices
        chosen = self.core() if self._is_monotone else self._keep.copy()
        blocks = self._blocks(chosen)
        while self._measure(blocks) < self._target:
            chosen.append(self._best_addition(blocks, chosen, price, price_power))
            blocks = split_blocks(blocks, self._codes[chosen[-1]])
        while redundant := self._redundant(chosen):
            chosen.remove(max(redundant[::-1], key=lambda column: price[column]))
        if self._is_monotone or not self._can_enumerate(len(chosen) - len(self._keep)):
            return chosen
        # Here some columns may be redundant together, though none is alone.
        return self._minimal_subsets(self._keep, chosen)[0]

    def all_reducts(self) -> list[Columns] | None:
        """Every reduct of a monotone measure, shortest first; None if that would take too long."""
        core = self.core()
        if not self._can_enumerate(len(self._columns) - len(core)):
            return None
        return self._minimal_subsets(core, self._columns)

    def cheapest(self, prices: Floats) -> Columns:
        """The columns whose measure is best net of their prices, none of them redundant."""
        priced = [c for c in self._columns if prices[c] > 0 and c not in self._keep]
        free = [column for column in self._columns if column not in priced]

        def total(candidate: tuple[Columns, Blocks]) -> float:
            return float(prices[candidate[0]].sum()) - self._measure(candidate[1])

        if self._can_enumerate(len(priced)):
            chosen, _ = min(self._subsets(free, self._blocks(free), priced), key=total)
        else:
            chosen, _ = min(self._purchases(free, priced, prices), key=total)
        keep = [chosen.index(column) for column in self._keep]
        return [chosen[each] for each in Search(self._codes[chosen], self._measure, keep).reduct()]

    def _blocks(self, columns: Columns) -> Blocks:
        return blocks_of(self._codes[columns])

    def _gains(self, blocks: Blocks, columns: Columns) -> Floats:
        after = [self._measure(split_blocks(blocks, self._codes[column])) for column in columns]
        return np.asarray(np.subtract(after, self._measure(blocks)))

    def _best_addition(self, blocks: Blocks, chosen: Columns, prices: Floats, power: float) -> int:
        """Free columns go first. A gain of 0 is taken too, as an XOR starts with one."""
        left = [column for column in self._columns if column not in chosen]
        if free := [column for column in left if prices[column] == 0]:
            return free[self._gains(blocks, free).argmax()]
        return left[(self._gains(blocks, left) / prices[left] ** power).argmax()]

    def _redundant(self, columns: Columns) -> Columns:
        without = zip(columns, blocks_without_each(self._codes[columns]), strict=True)
        return [
            column
            for column, blocks in without
            if column not in self._keep and self._measure(blocks) >= self._target
        ]

    def _can_enumerate(self, n_columns: int) -> bool:
        rows = max(self._codes.shape[1], MIN_ROWS_CHARGED)
        return bool(rows << n_columns <= MAX_ENUMERATED_CELLS)

    def _subsets(
        self, chosen: Columns, blocks: Blocks, optional: Columns
    ) -> Iterator[tuple[Columns, Blocks]]:
        """`chosen` with each subset of `optional`, at the price of one split apiece."""
        yield chosen, blocks
        for index, column in enumerate(optional):
            finer = split_blocks(blocks, self._codes[column])
            yield from self._subsets([*chosen, column], finer, optional[index + 1 :])

    def _minimal_subsets(self, base: Columns, columns: Columns) -> list[Columns]:
        optional = [column for column in columns if column not in base]
        subsets = self._subsets(base, self._blocks(base), optional)
        enough = [set(each) for each, blocks in subsets if self._measure(blocks) >= self._target]
        minimal: list[set[int]] = []
        for subset in sorted(enough, key=len):
            if not any(smaller <= subset for smaller in minimal):
                minimal.append(subset)
        return [sorted(subset) for subset in minimal]

    def _purchases(
        self, chosen: Columns, priced: Columns, prices: Floats
    ) -> Iterator[tuple[Columns, Blocks]]:
        """`chosen`, and what it becomes as each next column is bought, best net gain first."""
        blocks = self._blocks(chosen)
        yield chosen, blocks
        while left := [column for column in priced if column not in chosen]:
            best = left[(self._gains(blocks, left) - prices[left]).argmax()]
            chosen, blocks = [*chosen, best], split_blocks(blocks, self._codes[best])
            yield chosen, blocks
