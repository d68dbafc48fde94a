import numpy as np
import pandas as pd
import pytest

from csdt_lib import Costs, InputError
from csdt_lib.costs.leaks import refuse_leaking_costs

ROW = np.arange(10_000)
FRAUD = ROW % 50 == 7
AMOUNT = np.random.default_rng(0).lognormal(4, 1, len(ROW)).round(2)
LEAKS = {
    "chargeback": np.where(FRAUD, AMOUNT, 0),
    "empty unless fraud": np.where(FRAUD, AMOUNT, np.nan),
    "a fee plus the loss": np.where(FRAUD, AMOUNT, 0) + 5,
    "some good rows disputed": np.where(FRAUD | (ROW % 200 == 0), AMOUNT, 0),
    "a quarter of frauds charged back": np.where(ROW % 200 == 7, AMOUNT, 0),
    "margin earned": np.where(FRAUD, 0, AMOUNT),
}
INNOCENT = {
    "amount": AMOUNT,
    "frauds are far larger": AMOUNT + 10_000 * FRAUD,
    "constant": np.full(len(ROW), 5),
    "rare surcharge": np.where(ROW % 199 == 0, AMOUNT, 0),
    "fee of a channel without fraud": np.where(~FRAUD & (ROW % 3 == 0), 2, 5),
    "many frauds test with 1": np.where(ROW % 100 == 7, 1, AMOUNT),
}


def check(values, actual=FRAUD):
    refuse_leaking_costs(Costs(fn="loss"), pd.DataFrame({"loss": values}), actual)


@pytest.mark.parametrize("name", LEAKS)
def test_a_column_that_gives_the_label_away_is_refused(name):
    with pytest.raises(InputError, match="'loss' gives the label away"):
        check(LEAKS[name])


@pytest.mark.parametrize("name", INNOCENT)
def test_a_column_known_in_advance_passes(name):
    check(INNOCENT[name])


def test_three_frauds_are_enough_to_show_a_leak():
    with pytest.raises(InputError, match="it is 0 on nearly all negative rows"):
        check(np.where(ROW < 3, AMOUNT, 0), ROW < 3)


def test_columns_that_leak_only_together_are_refused():
    table = pd.DataFrame({"billed": AMOUNT, "received": np.where(FRAUD, AMOUNT / 3, AMOUNT)})
    refuse_leaking_costs(Costs(fn="billed + received"), table, FRAUD)
    with pytest.raises(InputError, match="'billed - received' gives the label away"):
        refuse_leaking_costs(Costs(fn="billed - received"), table, FRAUD)


def test_a_few_frauds_that_share_a_price_by_chance_raise_no_alarm():
    generator = np.random.default_rng(0)
    for _ in range(200):
        check(generator.choice([9, 29], 300), ROW[:300] < 5)


def test_one_class_alone_shows_no_leak():
    check(np.zeros(10), np.zeros(10, bool))
