import subprocess
import sys
from html.parser import HTMLParser

import numpy as np
import pytest

from gridlab import Experiment, GridlabError, export, generate, place, read_data, read_text
from gridlab.lab.run import Run
from tests.lab.exports.helpers import customers, saved, scene_file, som, trained


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.texts = [], [], []
        self.feed(path.read_text("utf-8"))
        self.text = " ".join(self.texts)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.texts += [" ".join(data.split())] if data.strip() else []


def reported(run, tmp_path):
    export(run, "report", tmp_path / "report.html")
    return Page(tmp_path / "report.html")


def test_the_report_tells_the_runs_own_figures_and_needs_no_other_file(tmp_path):
    given = customers()
    given.loc[41, "basket"] = 95
    run = trained(saved(given, tmp_path / "in.csv"), som((8, 8)).changed(n_clusters=3))
    page = reported(run, tmp_path)
    clusters = run.clusters().of_rows(run.map.two_nearest(run.data.values))
    for _, rows in given.groupby(clusters):
        assert {str(len(rows)), f"{rows.income.mean():,.0f}", f"{rows.target.mean():.0%}"} <= set(
            page.texts
        )
    assert run.topography().verdict in page.texts
    assert "c041" in page.texts and "basket 95 (usual:" in page.text
    assert page.tags.count("figure") == 3 + len(run.data.features)
    assert "read_data('in.csv'" in page.text and str(tmp_path) not in page.text
    assert all(value.startswith("#") for name, value in page.attributes if name in ("href", "src"))


def test_the_users_text_stays_text(tmp_path):
    markup = '<i>"&</i>'
    given = customers().rename(columns={"visits": f"v{markup}", "group": f"g{markup}"})
    given[f"g{markup}"] += markup
    run = trained(saved(given, tmp_path / "in.csv"))
    run.adopt(run.segmentation().renamed(0, "<script>A & B</script>"))
    place(run, tmp_path / "in.csv", tmp_path / "report.html")
    page = Page(tmp_path / "report.html")
    assert {f"v{markup}", "<script>A & B</script>", "Placed: in"} <= set(page.texts)
    assert ("title", f"v{markup}") in page.attributes
    assert "script" not in page.tags


def test_a_pasted_table_is_not_copied_into_the_report(tmp_path):
    run = Run.start(read_text(customers(60).to_csv(index=False)), som())
    run.run_to()
    page = reported(run, tmp_path)
    assert "pasted table" in page.text and "c059" not in page.text


@pytest.mark.parametrize(
    "experiment",
    [
        som((12,)),
        som((3, 3, 3)),
        som(lattice="hexagonal"),
        Experiment.of(training={"kind": "igg", "max_units": 20}),
    ],
)
def test_every_unit_of_any_lattice_is_drawn(tmp_path, experiment):
    run = Run.start(generate("cross", 500), experiment)
    with pytest.raises(GridlabError, match="trained map"):
        reported(run, tmp_path)
    run.run_to()
    paths = [value for name, value in reported(run, tmp_path).attributes if name == "d"]
    assert sum(path.count("z") for path in paths) == 5 * run.map.lattice.units


def test_an_image_and_a_wide_table_are_reported(tmp_path):
    scene_file(tmp_path / "scene.tif", (40, 50))
    assert "scene.tif" in reported(trained(tmp_path / "scene.tif"), tmp_path).texts
    np.save(tmp_path / "wide.npy", np.random.default_rng(0).normal(size=(80, 300)))
    run = Run.start(read_data(tmp_path / "wide.npy"), som())
    run.run_to()
    assert "only those 48 are shown" in reported(run, tmp_path).text


def test_the_report_needs_no_qt(tmp_path):
    script = (
        "import sys; from gridlab.cli import main; "
        "status = main(['train', 'cross', '--som=3x3', '--report', sys.argv[1]]); "
        "sys.exit(status or 'PyQt6' in sys.modules)"
    )
    subprocess.run(
        [sys.executable, "-c", script, tmp_path / "r.html"], check=True, capture_output=True
    )
    assert "gridlab train cross --som=3x3" in Page(tmp_path / "r.html").text
