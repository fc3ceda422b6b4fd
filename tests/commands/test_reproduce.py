import pytest

from gridlab.cli import main
from gridlab.commands import reproduce
from gridlab.lab.papers.gallery import entries, entry_named


def test_every_claim_holds_on_20_seeds(capsys):
    assert main(["reproduce"]) == 0
    table = capsys.readouterr().out
    assert all(claim.text in table for entry in entries() for claim in entry.claims)
    assert "20/20" in table and "synthetic" in table


def test_a_claim_that_fails_gives_a_failing_exit(capsys, monkeypatch):
    wrong = entry_named("chain").changed(claims=entry_named("square").claims)
    monkeypatch.setattr(reproduce, "entries", lambda: [wrong])
    assert main(["reproduce", "--seeds", "2"]) == 1
    assert "0 of 2 claims hold" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "named"), [(["--speech", "absent.csv"], "absent.csv"), (["--seeds=0"], "--seeds")]
)
def test_bad_input_is_refused_before_any_run(arguments, named, capsys):
    assert main(["reproduce", *arguments]) == 1
    printed = capsys.readouterr()
    assert named in printed.err and not printed.out
