import pytest
import typer

from csdt.cli.config import read_settings
from csdt.cli.main import app_for
from csdt_lib.errors import InputError
from csdt_lib.settings import TrainSettings
from csdt_lib.settings.costs import CostSettings

TOML = """
data = "rows.csv"
out = "store"
target = "label"
positive = 1
seed = 7
[costs]
fn = "amount"
fp = 5
"""


@pytest.fixture
def config(tmp_path):
    (tmp_path / "csdt.toml").write_text(TOML)
    return tmp_path / "csdt.toml"


def test_flags_win_over_the_file(config):
    flags = {"cost_fp": "9", "seed": 0, "reduce": False, "target": None, "ignore": ()}
    settings = read_settings(TrainSettings, flags, config)
    assert settings.costs == CostSettings(fn="amount", fp=9)
    assert (settings.seed, settings.reduce, settings.target) == (0, False, "label")
    assert settings.positive == "1"


@pytest.mark.parametrize(
    ("model", "options"),
    [
        (None, {"max_splits": 32, "max_tables": 2}),
        ("tree", {"max_leaves": 32, "max_tables": 2, "taught": False, "rules": False}),
        ("boosted", {}),
    ],
)
def test_a_model_gets_its_own_defaults_and_they_read_back(config, model, options):
    settings = read_settings(TrainSettings, {"model": model}, config)
    assert (settings.model, settings.model_options) == (model or "auto", options)
    assert TrainSettings.model_validate_json(settings.model_dump_json()) == settings


def test_directions_come_from_the_file_and_the_flags(config):
    config.write_text("rising = ['amount']\n" + TOML)
    assert read_settings(TrainSettings, {"falling": ["age"]}, config).monotone == {
        "amount": 1,
        "age": -1,
    }


def test_paths_in_the_file_start_from_its_folder(config):
    assert read_settings(TrainSettings, {}, config).data == config.parent / "rows.csv"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("max_leafs = 4\n" + TOML, "Did you mean 'max_leaves'"),
        (TOML + "tpp = 4", r"no setting 'costs\.tpp'"),
        ("folds = 1\n" + TOML, "folds"),
        ("max_leaves = 4\n" + TOML, r"\(--max-leaves\): .* is tree .*, and the model is auto"),
        ("taught = true\nmodel = 'scorecard'\n" + TOML, "--taught"),
        ("max_splits = 4\nmodel = 'tree'\n" + TOML, "--max-splits.* auto or scorecard"),
        ("max_tables = 0\nmodel = 'boosted'\n" + TOML, "--max-tables"),
        ("max_splits = 4\nmodel = 'jungle'\n" + TOML, "--model"),
        ("rising = ['age']\nfalling = ['Age']\n" + TOML, "'Age' is also named as rising"),
        ("costs = 5", "must be a table"),
        ("target = ", "not valid TOML"),
        ("", "Give --target"),
        ("[costs]\nfn = 5", "costs: give --cost-fp too"),
        ("ignore = 'age'\n" + TOML, r"\(--ignore\): write a list"),
        (TOML + "seed = 3", "'costs.seed'. Move it above"),
        (TOML + "[lookups.age]\nprise = 3", "'lookups.age.prise'. Did you mean 'price'"),
        (TOML + "[[features.spending]]\nby = 'card'", r"Set features\.spending\.amount"),
        ("as_text = ['a']\nas_time = ['a']\n" + TOML, "'a' can be only one of"),
        ("encoding = 'klingon'\n" + TOML, r"\(--encoding\): name an encoding"),
    ],
)
def test_a_bad_file_is_refused_by_name(config, text, message):
    config.write_text(text)
    with pytest.raises(InputError, match=message):
        read_settings(TrainSettings, {}, config)


def test_every_setting_has_a_flag():
    train = typer.main.get_command(app_for(["train"])).commands["train"]
    flags = {parameter.name for parameter in train.params}
    costs = {f"cost_{cell}" for cell in ("fn", "fp", "tp", "tn")}
    only_in_files = {"compare", "costs", "features", "lookups"}
    assert flags - {"config"} == (set(TrainSettings.model_fields) - only_in_files) | costs
