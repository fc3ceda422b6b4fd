"""A session of format 1 still gets the rows that it was trained on, and its place on the Earth."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from gridlab import read_data
from gridlab.errors import GridlabError
from gridlab.lab.session import Session
from gridlab.lab.storage import referred_data
from gridlab.lab.storage.earlier_reading import migrate_reading
from tests.lab.exports.helpers import GEO_TAGS, som

pytestmark = pytest.mark.filterwarnings("ignore::gridlab.data.read.ReadWarning")
nan = np.nan
ROWS = np.random.default_rng(0).random((12, 5)).round(3)


def text_of(rows):
    return "".join(",".join(f"{value:g}" for value in row) + "\n" for row in rows)


def described(path, features, labels=(), image=None):
    source = {"paths": [str(path)], "options": {}, "example": None}
    description = {"source": source, "features": features, "labels": labels, "encodings": []}
    migrate_reading(description := description | {"image": image and image | {"source": source}})
    return description


CLASSED = np.column_stack([ROWS, np.arange(12) % 2])
NUMBERED = np.vstack([np.arange(1, 6), ROWS])
INVENTED = [f"column{number}" for number in range(1, 7)]
# What 0.1.0 made of each.
READINGS = {
    "a.csv": (
        "x,y,a,b\n181072,333611,-9999,<1\n181025,333558,2,3\n181165,333537,4,5\nNotes,,,\n",
        ["x", "y", "a", "b"],
        [[181072, 333611, -9999, nan], [181025, 333558, 2, 3], [181165, 333537, 4, 5]],
    ),
    "footer.csv": (
        "a,b\n1.5,2\n3,4\n5,6\n,late\n",
        ["a", "b"],
        [[1.5, 2], [3, 4], [5, 6], [nan] * 2],
    ),
    "classes.data": (text_of(CLASSED), INVENTED, CLASSED),
    "numbered.csv": (text_of(NUMBERED), INVENTED[:5], NUMBERED),
    "weka.arff": ("@relation r\n@data\n" + text_of(CLASSED), INVENTED, CLASSED),
    "sompak.dat": ("5\n" + text_of(ROWS).replace(",", " "), INVENTED[:5], ROWS),
}


@pytest.mark.parametrize("name", READINGS)
def test_a_file_reads_as_it_did(tmp_path, name):
    text, features, values = READINGS[name]
    (path := tmp_path / name).write_text(text)
    data = read_data(path, **described(path, features)["source"]["options"])
    assert data.features == features
    assert_array_equal(data.values, values)


def test_other_rows_are_never_taken_for_those_that_were_trained_on(tmp_path, monkeypatch):
    monkeypatch.setattr(referred_data, "MAX_EMBEDDED_BYTES", 0)
    np.save(path := tmp_path / "a.npy", ROWS)
    Session.start(read_data(path), som()).save(tmp_path / "a.gridlab")
    monkeypatch.setattr(referred_data, "read_source", lambda _: read_data(path).take(np.s_[1:]))
    with pytest.raises(GridlabError, match="no longer gives the rows"):
        Session.load(tmp_path / "a.gridlab").locate_data([path])


def test_the_tags_of_a_geotiff_become_its_georeference():
    tags = [[code, kind, len(value), list(value)] for code, (kind, value) in GEO_TAGS.items()]
    tags.append([34737, 2, 0, "Réseau|"])
    found = described("a.tif", ["band1"], image={"georeference": tags})["image"]["georeference"]
    assert found["transform"] == (30, 0, 288776.25, 0, -30, 9120760.75)
    assert "UTM zone 25S" in found["crs"]
