import argparse
import subprocess
import sys

from hypothesis import given
from hypothesis import strategies as st

from gridlab.commands.options.reading import add_reading_options, reading_arguments, reading_options

WORDS = st.text('ab-9 ,="\né', min_size=1, max_size=5)
LISTS = st.lists(WORDS, min_size=1, max_size=3)


@given(LISTS, st.dictionaries(WORDS, LISTS, min_size=1, max_size=2))
def test_options_survive_the_command_line(names, by_column):
    options = {"features": names, "ordered": by_column, "missing": ["-9999", "-1"], "header": 0}
    options |= {"separator": "tab", "decimal": ",", "bands": [3, 1], "nodata": -1.5, "sheet": "2"}
    options |= {"transpose": True, "keep_codes": True, "format": "text"}
    add_reading_options(parser := argparse.ArgumentParser())
    assert reading_options(parser.parse_args(reading_arguments(options))) == options


def test_heavy_libraries_wait_until_they_are_needed():
    script = (
        "import sys, gridlab.commands.options.reading; assert 'numpy' not in sys.modules;"
        "import gridlab.data.read, gridlab.data.scaling;"
        "print({'duckdb', 'rasterio', 'sklearn', 'scipy', 'PIL'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
