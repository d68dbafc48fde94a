"""Each page's examples run in order, in a folder of its own.

A `console` block shows output. Its wording is compared and its numbers are not; `...` is any text.
"""

import doctest
import re
import shlex
import subprocess
import tomllib
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
import tomlkit
from sybil import Sybil
from sybil.parsers.markdown import CodeBlockParser, PythonCodeBlockParser

from csdt.cli.main import main

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
NUMBER = re.compile(r"\d{8}T\d{6}Z-\w{6}|-?\d[\d,]*(\.\d+)?")


def csdt(*words):
    if words[0] == "train":
        words += ("--folds", "2")  # quicker
    elif words[0] == "init":
        Path("csdt.toml").unlink()  # it never overwrites one
    elif not Path("store").exists() and "store" in words:
        csdt("train")
    runs = sorted(Path("store/runs").glob("*"), key=lambda run: run.stat().st_mtime_ns)
    with redirect_stdout(StringIO()) as said, pytest.raises(SystemExit) as end:
        main([runs[-1].name if word == "RUN" else word for word in words])
    assert end.value.code == 0, f"csdt {shlex.join(words)}"
    return said.getvalue()


# The rest would install things or start servers, so they are checked without being run.
def make(*words):
    subprocess.run(["make", "--dry-run", *words], cwd=ROOT, check=True, capture_output=True)


def pip(verb, target):
    folder, *extras = re.findall(r"[^][,]+", target)
    project = tomllib.loads((ROOT / folder / "pyproject.toml").read_text())["project"]
    assert verb == "install"
    assert set(extras) <= project["optional-dependencies"].keys()


def prefect(*words):
    from prefect.cli._app import _app

    _app.parse_args([word for word in words if word != "&"], exit_on_error=False)


def export(*assignments):
    from prefect import settings

    for name in (each.partition("=")[0] for each in assignments):
        assert not name.startswith("PREFECT_") or hasattr(settings, name), name


def run(line):
    programs = {each.__name__: each for each in (csdt, make, pip, prefect, export)}
    words = shlex.split(line, comments=True)
    if words[0].startswith("PREFECT_"):
        export(words.pop(0))
    return programs[words[0]](*words[1:])


def run_commands(example):
    for line in example.parsed.splitlines():
        run(line)


def run_transcript(example):
    for step in re.split(r"^\$ ", example.parsed, flags=re.MULTILINE)[1:]:
        line, _, shown = step.partition("\n")
        said = run(line)
        want, got = (NUMBER.sub("0", text) for text in (shown.rstrip() + "...", said))
        assert doctest.OutputChecker().check_output(want, got, doctest.ELLIPSIS), said


def use_settings(example):
    """Train by them, laid over the quick ones. Those of a whole file stay, as csdt.toml."""
    shown, usual = tomllib.loads(example.parsed), tomllib.loads(Path("csdt.toml").read_text())
    file = Path("csdt.toml" if "out" in shown else "part.toml")
    file.write_text(tomlkit.dumps(usual | shown))
    with TemporaryDirectory() as store:
        csdt("train", "--config", str(file), "--out", store)


EXAMPLES = Sybil(
    [
        PythonCodeBlockParser(),
        CodeBlockParser("sh", run_commands),
        CodeBlockParser("console", run_transcript),
        CodeBlockParser("toml", use_settings),
    ]
)


@pytest.mark.usefixtures("server", "team_folder")
@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if any(EXAMPLES.parse(page))],
    ids=lambda page: page.relative_to(ROOT).as_posix(),
)
def test_the_examples_run(page, monkeypatch):
    monkeypatch.setattr("csdt.cli.demo.run_demo", lambda *_: None)  # tests/cli runs it
    monkeypatch.setattr("csdt.flows.serving.run_until_stopped", lambda deployments: None)
    for example in EXAMPLES.parse(page):
        example.evaluate()
