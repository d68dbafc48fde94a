import subprocess
import sys

WARM_THEN_FIT = """
import runpy
import numpy as np
from csdt_lib import ReadableClassifier
from csdt_lib.engine.frontier import grow_small_nodes

runpy.run_module("csdt_lib.engine.warming", run_name="__main__")
print(len(grow_small_nodes.signatures))
values = np.random.default_rng(0).random((100, 2))
ReadableClassifier(max_splits=2).fit(values, values[:, 0] > 0.7)
print(len(grow_small_nodes.signatures))
"""


def test_the_grower_compiled_ahead_is_the_one_that_a_fit_needs():
    said = subprocess.check_output([sys.executable, "-c", WARM_THEN_FIT], text=True)
    assert said.split() == ["1", "1"]
