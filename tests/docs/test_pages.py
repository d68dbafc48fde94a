import re
from functools import cache
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from typer.main import get_command

from csdt.cli.main import COMMANDS, app_for
from csdt.data_contracts.contract import Contract
from csdt_lib.model.definition import Definition
from csdt_lib.run_record import RunRecord
from csdt_lib.store.history import Entry

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])


@cache
def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text())


def links(page):
    """Each link's or picture's file, and its anchor."""
    inline = (child for token in tokens(page) for child in token.children or ())
    for target in filter(None, (each.attrGet("href") or each.attrGet("src") for each in inline)):
        path, _, anchor = target.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    """As GitHub makes them from the headings."""
    pairs = zip(tokens(page), tokens(page)[1:], strict=False)
    headings = (text.content for opening, text in pairs if opening.type == "heading_open")
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


def test_every_link_resolves():
    broken = [
        (page.name, file.name, anchor)
        for page in PAGES
        for file, anchor in links(page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]
    assert broken == []


def test_the_readme_links_to_every_page_and_every_picture_is_shown():
    assert set(ROOT.glob("docs/**/*.md")) <= {file for file, _ in links(ROOT / "README.md")}
    assert set(ROOT.glob("docs/images/*")) <= {file for page in PAGES for file, _ in links(page)}


def flags_of(command):
    own = (flag for each in command.params for flag in (*each.opts, *each.secondary_opts))
    return {"--help", *own}.union(*map(flags_of, getattr(command, "commands", {}).values()))


def test_every_flag_in_the_text_is_one_of_the_commands():
    manual = (page for page in PAGES if page.stem not in ("benchmarks", "measurements"))
    named = {
        flag for page in manual for flag in re.findall(r"`(--[a-z-]+\w)[` ]", page.read_text())
    }
    app = app_for([file.stem for file in COMMANDS])
    assert named - flags_of(get_command(app)) == set()


def test_every_script_that_is_named_exists():
    text = "".join(page.read_text() for page in PAGES)
    scripts = re.findall(r"\b((?:benchmarks|tests)/[\w/]+)\.py", text)
    scripts += [each.replace(".", "/") for each in re.findall(r"-m (benchmarks[\w.]+)", text)]
    assert [each for each in scripts if not (ROOT / f"{each}.py").exists()] == []


def test_no_example_escapes_being_run_by_naming_another_language():
    run, only_shown = {"python", "sh", "console", "toml"}, {"", "text", "json", "jinja", "sql"}
    for block in (each for page in PAGES for each in tokens(page) if each.type == "fence"):
        assert block.info in run | only_shown
        assert block.info in run or not re.search(r"^(\$ )?csdt ", block.content, re.MULTILINE)


@pytest.mark.parametrize(
    ("file", "model"),
    [
        ("model.json", Definition),
        ("run.json", RunRecord),
        ("contract.json", Contract),
        ("history.jsonl", Entry),
    ],
)
def test_every_key_of_a_stored_file_is_described(file, model):
    page = (ROOT / "docs/reference/files.md").read_text()
    section = page.split(f"## {file}\n")[1].split("\n## ")[0]
    assert model.model_fields.keys() - {"format_version"} <= set(re.findall(r"\b\w+\b", section))
