"""What other ways to decide would have saved."""

from csdt_lib.evaluation.results.figures import Result

BLACK_BOX_TREES = 100  # the rival of a model that had no booster to teach it


class Saved(Result):
    money_saved: float
    savings: float | None
    prices: float = 0
    waiting: float = 0
    alerts: float
    accuracy: float
    recall: float | None
    margin: float
    """How far chance in the rows could put `money_saved` from the model's: 95%, paired by row."""
    p_value: float | None
    """Of the corrected t-test against the model, over the held-out tests."""


class SavedAtSize(Saved):
    max_splits: int
    splits: float
    """How many the rounds' models used, on average."""


class Comparison(Result):
    """The model and other ways to decide, on the same rows. All are held out, never blended."""

    model: Saved
    no_splits: Saved | None = None
    """Deciding from the base rate and each row's costs alone."""
    cost_blind: Saved | None = None
    """A plain tree that makes the fewest errors."""
    black_box: Saved | None = None
    current: Saved | None = None
    by_size: tuple[SavedAtSize, ...] = ()
    no_tables: Saved | None = None
    """None unless some round's readable model had a level table."""
    all_columns: Saved | None = None
    """None unless some round's reduction dropped a column."""
    no_resampling: Saved | None = None
    price_blind: Saved | None = None
    """A tree that knows the costs of errors alone, and is billed for its look-ups."""
    by_strategy: dict[str, Saved] = {}  # noqa: RUF012
    """The same tree under each way to order its look-ups."""
