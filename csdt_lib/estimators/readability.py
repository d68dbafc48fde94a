"""The limits that keep a model readable."""

from csdt_lib.engine.criteria import entropy
from csdt_lib.engine.splitting import SplitRules
from csdt_lib.model.conditions import MAX_NAMED_LEVELS

MAX_TABLES = 2
READABLE_BANDS = 5
# A cut gets one more digit only if that gains a tenth of a nat, which no test could detect.
READABLE_SPLITS = SplitRules(entropy, 0.0, max_levels=MAX_NAMED_LEVELS, digit_price=0.1)
