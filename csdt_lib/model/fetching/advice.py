"""What a model says of rows whose look-ups may not have been made yet.

An empty or absent cell has not been fetched, unless the row's `NAME_fetched` says that it has.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from csdt_lib.model.definition import Definition
from csdt_lib.model.fetching.clerk import NO_STOP, clerks
from csdt_lib.model.reasons import Explainer
from csdt_lib.model.rules import joined
from csdt_lib.model.scorer import Scorer
from csdt_lib.model.tariff import Tariff
from csdt_lib.tables.columns import Flags, Floats, Integers, is_text, level_names, numbers


class Advice(NamedTuple):
    chances: Floats
    reasons: "pd.Categorical[str]"
    fetch: "pd.Categorical[str]"  # empty where the decision is final


def advise(scorer: Scorer, explainer: Explainer, tariff: Tariff, table: pd.DataFrame) -> Advice:
    model = scorer.model
    tariff = tariff.only(model.columns_needed)
    table = table.assign(**{name: np.nan for name in tariff.lookups if name not in table})
    known = np.zeros((len(table), len(tariff.lookups)), bool)
    for name, position in tariff.position.items():
        known[:, position] = _is_known(table, name)
    parts = [
        (clerk.orders(np.arange(len(clerk.known))), clerk.stops, clerk.chances())
        for clerk in clerks(scorer, tariff, table, known)
    ]
    orders, stops, chances = map(np.concatenate, zip(*parts, strict=True))
    reasons = _with_stops(explainer.reasons(table), model, tariff, stops, orders)
    return Advice(chances, reasons, _spelt(orders, list(tariff.lookups)))


def _is_known(table: pd.DataFrame, name: str) -> Flags:
    column, flag = table[name], Tariff.flag_of(name)
    is_filled = level_names(column)[0] >= 0 if is_text(column) else column.notna().to_numpy()
    return np.asarray(is_filled | (numbers(table[flag]) > 0) if flag in table else is_filled)


def _with_stops(
    reasons: "pd.Categorical[str]",
    model: Definition,
    tariff: Tariff,
    stops: Integers,
    orders: Flags,
) -> "pd.Categorical[str]":
    """A row that stopped short of a leaf gets the path so far, and why it went no further."""
    if (stops == NO_STOP).all():
        return reasons
    tree, texts = model.trees[0], list(reasons.categories)
    unbought = "is not worth its price" if tariff.declines else "is not fetched"
    first_text = np.zeros(len(tree.nodes), np.intp)
    for node, path in model.wording.paths(tree, leaves_only=False):
        if split := tree.nodes[node].split:
            first_text[node] = len(texts)
            texts += [joined((*path, f"{split.column} {why}")) for why in (unbought, "is awaited")]
    codes = np.where(stops == NO_STOP, reasons.codes, first_text[stops] + orders.any(axis=1))
    return pd.Categorical(texts).take(codes)


def _spelt(orders: Flags, names: list[str]) -> "pd.Categorical[str]":
    codes = np.zeros(len(orders), np.intp)
    for flags in orders.T:
        codes = pd.factorize(2 * codes + flags)[0]
    examples = orders[np.unique(codes, return_index=True)[1]]
    return pd.Categorical([", ".join(np.array(names, object)[own]) for own in examples]).take(codes)
