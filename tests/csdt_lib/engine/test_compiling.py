import os
import shutil
import subprocess
import sys
from pathlib import Path

import csdt_lib
from csdt_lib.engine.compiling import NOTICE

BIN_TWO_VALUES = """
import numpy as np
from csdt_lib.engine.binning import Binner
from csdt_lib.engine.threads import SERIAL
print(Binner([np.array([0.5])]).bin_all([np.arange(2)], 2, SERIAL).ravel())
"""


def test_kernels_run_when_no_folder_can_hold_their_cache(tmp_path):
    # A file where a folder should be stops root too, which permissions would not.
    installed = tmp_path / "csdt_lib"
    source = Path(csdt_lib.__file__).parent
    shutil.copytree(source, installed, ignore=shutil.ignore_patterns("__pycache__"))
    (installed / "engine" / "__pycache__").touch()
    (home := tmp_path / "home").touch()
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(("NUMBA_", "XDG_"))}
    result = subprocess.run(
        [sys.executable, "-c", BIN_TWO_VALUES],
        cwd=tmp_path,
        env=inherited | {"HOME": str(home)},
        capture_output=True,
        text=True,
    )
    assert result.stdout == "[1 2]\n", result.stderr
    assert result.stderr == NOTICE + "\n"
    assert not list(tmp_path.rglob("*.nbi"))


def test_cached_kernels_load_in_silence():
    command = [sys.executable, "-c", BIN_TWO_VALUES]
    subprocess.run(command, check=True, capture_output=True)
    assert subprocess.run(command, check=True, capture_output=True).stderr == b""
