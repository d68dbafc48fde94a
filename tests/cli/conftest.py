import pytest
from pipeline_fixtures import *  # noqa: F403

from csdt.cli.main import main


@pytest.fixture
def csdt(capsys):
    def run(*words):
        with pytest.raises(SystemExit) as end:
            main([str(word) for word in words])
        return end.value.code, *capsys.readouterr()

    return run
