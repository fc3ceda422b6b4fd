import json

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_equal

from gridlab.data.read import read_data, read_text
from gridlab.lab.storage.datasets import pack, unpack


def stored(data):
    description, arrays = pack(data)
    assert all(array.dtype.kind in "biuf" for array in arrays.values())
    assert sum(array.nbytes for array in arrays.values()) < 1_000_000
    return unpack(json.loads(json.dumps(description, allow_nan=False, default=str)), arrays)


def test_a_table_with_one_very_long_label():
    rows = [f"{i},{'é' * 200_000 if i == 3 else f'w{i}'},{'ab'[i % 2]},{i / 2}" for i in range(99)]
    data = read_text("\n".join(["Title", "id,word,kind,x", *rows]), categorical="kind")
    assert_equal(vars(stored(data)), vars(data))


def test_an_image(tmp_path):
    tags = [(33550, 12, 3, (30.0, 30.0, 0.0)), (34737, 2, 0, "WGS 84|")]
    tifffile.imwrite(path := tmp_path / "a.tif", np.eye(6, dtype=np.uint8), extratags=tags)
    data = read_data(path, nodata=0)
    assert_equal(vars(stored(data).image), vars(data.image))


def test_damage_is_reported():
    description, arrays = pack(read_text("x,y\n1.5,2\n3,4\n"))
    with pytest.raises(ValueError, match="do not fit"):
        unpack(description | {"features": ["x"]}, arrays)
