"""Time the refusal of an input past each limit, in a new process that may take 2 GB.

python -m benchmarks.limits
"""

import bz2
import gzip
import json
import lzma
import resource
import subprocess
import sys
import zipfile
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
import pyarrow as pa
import pyarrow.parquet
import xlsxwriter

from benchmarks.timing import print_table

CAP = 2 << 30
ROWS = b"0,0\n" * (1 << 22)  # 16 MB
READ = "from csdt_lib import read_table; table = read_table(path)"
ADMIT = (
    f"{READ}; from csdt.data_contracts.admission import admit; "
    "from csdt.data_contracts.roles import Roles; "
    "admit(table, Roles(target='y', allow=['x']))"
)
COST = "from csdt_lib import Costs; Costs(fn=open(path).read())"
LOAD = "from csdt_lib import load_model; load_model(path)"


def packed_files(folder: Path) -> Iterator[tuple[str, Path, str]]:
    packers = {"gz": gzip.compress, "bz2": bz2.compress, "xz": lzma.compress}
    for suffix, pack in (packers | {"zst": pa.Codec("zstd").compress}).items():
        (path := folder / f"rows.csv.{suffix}").write_bytes(
            bytes(pack(b"a,b\n")) + bytes(pack(ROWS)) * 640
        )
        yield f"10 GB of rows in .{suffix}", path, READ
    with (
        zipfile.ZipFile(path := folder / "strings.xlsx", "w", zipfile.ZIP_DEFLATED) as archive,
        archive.open("xl/sharedStrings.xml", "w") as part,
    ):
        part.writelines([ROWS] * 16)
    yield "256 MB in an .xlsx", path, READ
    zeros = pa.chunked_array([np.zeros(1 << 24, np.int8)] * 16)
    pyarrow.parquet.write_table(pa.table({"x": zeros}), path := folder / "zeros.parquet")
    yield "268 million zeros in Parquet", path, READ
    with xlsxwriter.Workbook(path := folder / "far.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write(0, 0, "a")
        sheet.write(1_048_575, 16_383, 1)
    yield "A sheet of 17 billion empty cells", path, READ


def text_files(folder: Path) -> Iterator[tuple[str, Path, str]]:
    numbers = range(1_100_000)
    leaf = {"rows": 1, "value": [0.5, 0.5]}
    splits = (leaf | {"split": {"column": "x", "cut": n, "left": 2 * n + 1}} for n in range(9999))
    deep = {
        "format_version": 1,
        "form": "tree",
        "classes": [0, 1],
        "positive": 1,
        "costs": {},
        "columns": [{"name": "x", "kind": "number"}],
        "trees": [{"nodes": [node for split in splits for node in (split, leaf)] + [leaf]}],
    }
    for title, name, text, code in [
        ("A million columns", "wide.csv", ",".join(f"c{n}" for n in numbers) + "\n", READ),
        ("A line of 100 MB", "long.csv", "a,b\n1," + "x" * 100_000_000, READ),
        (
            "A million levels",
            "levels.csv",
            "x,y\n" + "".join(f"a{n},{n % 2}\n" for n in numbers),
            ADMIT,
        ),
        ("A million classes", "classes.csv", "x,y\n" + "".join(f"1,{n}\n" for n in numbers), ADMIT),
        ("A cost of 2 MB", "cost.txt", "a+" * 1_000_000 + "a", COST),
        ("A tree 9,999 splits deep", "deep.json", json.dumps(deep), LOAD),
        ("A million nested brackets", "nested.json", "[" * 1_000_000, LOAD),
    ]:
        (folder / name).write_text(text)
        yield title, folder / name, code


def refusal(title: str, path: Path, code: str) -> list[str]:
    start = perf_counter()
    run = subprocess.run(
        [sys.executable, "-c", f"path = {str(path)!r}; {code}"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (CAP, CAP)),
        capture_output=True,
        text=True,
        check=False,
    )
    last_line = run.stderr.strip().rpartition("\n")[2].split(f"{path}:")[-1]
    return [title, f"{perf_counter() - start:.1f}", last_line[:150] or "NOT REFUSED"]


if __name__ == "__main__":
    with TemporaryDirectory() as name:
        inputs = [*packed_files(Path(name)), *text_files(Path(name))]
        print_table(["Input", "Seconds", "Outcome"], (refusal(*each) for each in inputs))
