"""Which methods `csdt compare` tries."""

from csdt_lib.settings.base import Settings


class ComparisonSettings(Settings):
    compare: tuple[str, ...] = ()
    """Each is a model's name, and then any settings of its own: "c50 trials=10 rules"."""
