"""The examples in the docs run as they are written, and the links lead somewhere."""

import re
import shlex
from pathlib import Path

import numpy as np
import pytest

from gridlab.cli import main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
COMMAND = re.compile(
    r"(?:gridlab|python3 packaging/launch\.py) ((?:train|measure|place|export) .*)"
)


TEXTS = {page.name: page.read_text("utf-8") for page in PAGES}
for section in (ROOT / "tests" / "released-examples.md").read_text("utf-8").split("\n## ")[1:]:
    TEXTS[f"0.1.0 {section.splitlines()[0]}"] = section


def examples(page):
    """The page's Python blocks and windowless commands, in order."""
    for language, code in re.findall(r"^```(\w*)\n(.*?)^```", TEXTS[page], re.M | re.S):
        if language == "python":
            yield code
        elif language == "sh":
            lines = code.replace("\\\n", " ").splitlines()
            yield from (
                shlex.split(match[1], comments=True) for match in map(COMMAND.match, lines) if match
            )


def write_table(name, features):
    values = np.random.default_rng(0).normal(size=(300, len(features)))
    np.savetxt(name, values, "%.4f", ",", header=",".join(features), comments="")


@pytest.mark.parametrize("page", [page for page in TEXTS if any(examples(page))])
def test_examples_run(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    if page != "README.md":  # its examples need nothing but a clone
        write_table("penguins.csv", ["bill", "flipper", "mass"])
        write_table("speech.csv", [f"mel{band}" for band in range(1, 20)])
        assert main(["train", "penguins.csv", "--som", "4x4", "-o", "run.gridlab"]) == 0
    names = {}
    exec("import gridlab", names)
    for example in examples(page):
        if isinstance(example, list):
            assert main(example) == 0
            continue
        capsys.readouterr()
        exec(example, names)
        printed = capsys.readouterr().out
        for stated in re.findall(r"^print\(.*\n# (.*)", example, re.M):
            assert stated in printed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_use_only_names_at_the_top_level(page):
    assert not re.findall(r"(?:from|import) gridlab\.\w+", TEXTS[page.name])
