from pathlib import Path

import numpy as np
import pytest

from gridlab.data.read import read_data

DATA = Path(__file__).parents[3] / "shared" / "data"
pytestmark = pytest.mark.skipif(not DATA.is_dir(), reason="other people's data files are absent")


@pytest.mark.parametrize(
    ("pattern", "options", "shape", "labels", "first"),
    [
        ("images/L7_ETMs.tif", {}, (352 * 349, 6), 0, 69),
        ("images/LT5*", {"bands": [1, 2, 3, 4, 5, 7]}, (310 * 287, 6), 0, 74),
        ("speech/*.csv", {"features": "mel1..mel19"}, (4500, 19), 4, 11.29),
        ("fcps/Atom.csv", {}, (800, 3), 1, -4.82249),
        ("sompak/ex.dat", {}, (3840, 5), 0, 13.57557),
        ("sompak/lvqpak_ex1.dat", {}, (1962, 20), 1, 21.47),
        ("sompak/iris_somtoolbox.data", {}, (150, 4), 1, 5.1),
        ("tables/iris.csv", {}, (150, 4), 1, 5.1),
        ("tables/penguins.csv", {}, (344, 4), 4, 39.1),
        ("tables/penguins_raw.csv", {}, (344, 6), 11, 39.1),
        ("tables/decathlon.csv", {}, (41, 12), 2, 11.04),
        ("tables/cement.csv", {}, (13, 5), 0, 78.5),
        ("tables/AirQuality*", {}, (9326, 13), 0, 2.6),
        ("tables/gistemp_GLB.csv", {}, (143, 18), 1, -0.18),
        ("tables/breast*", {}, (699, 10), 1, 5),
        ("tables/ionosphere.csv", {}, (351, 34), 1, 1),
        ("tables/housing.data", {}, (506, 14), 0, 0.00632),
        ("tables/glove*", {}, (76, 50), 1, 0.418),
        ("tables/datasets.xlsx", {}, (32, 11), 0, 21),
        ("tables/datasets.xlsx", {"sheet": "chickwts"}, (71, 1), 1, 179),
        ("tables/datasets.xlsx", {"sheet": "quakes"}, (1000, 3), 2, 562),
        ("tables/meuse.csv", {}, (155, 11), 3, 11.7),
    ],
)
def test_a_real_file(pattern, options, shape, labels, first):
    data = read_data(sorted(DATA.glob(pattern)), **options)
    assert (data.values.shape, len(data.labels), data.values[0, 0]) == (shape, labels, first)
    assert not data.notes


def test_a_hash_is_a_label_in_sompak():
    assert np.sum(read_data(DATA / "sompak/lvqpak_ex1.dat").labels["label"] == "#") == 478
