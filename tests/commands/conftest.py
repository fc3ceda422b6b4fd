import pytest

from gridlab.cli import main
from tests.lab.exports.helpers import saved, specimens


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """The working folder, which holds in.csv."""
    monkeypatch.chdir(tmp_path)
    saved(specimens(), tmp_path / "in.csv")
    return tmp_path


@pytest.fixture
def gridlab(capsys):
    """Run a command that must succeed, and give its output."""

    def run(line):
        status, (out, err) = main(line.split()), capsys.readouterr()
        assert status == 0, err
        return out

    return run


@pytest.fixture
def refusal(capsys):
    """Run a command that must fail, and give its message."""

    def run(line):
        try:
            status = main(line.split())
        except SystemExit as exit:
            status = exit.code
        out, err = capsys.readouterr()
        assert status in (1, 2) and not out
        return err.splitlines()[-1]

    return run
