"""The tables that come with scikit-learn."""

from gridlab.data.readers.table import Column, Table
from gridlab.errors import GridlabError

EXAMPLES = {
    "iris": "150 flowers of three species, with four measurements each",
    "wine": "178 wines from three cultivars, with 13 chemical measurements each",
    "digits": "1,797 handwritten digits of 8 × 8 pixels",
}


def read_bundled(name: str) -> Table:
    if name not in EXAMPLES:
        raise GridlabError(f'There is no example "{name}". There are {", ".join(EXAMPLES)}.')
    from sklearn import datasets

    bunch = getattr(datasets, f"load_{name}")()
    columns = list(map(Column.of_numbers, bunch.feature_names, bunch.data.T))
    label = Column.of_words("class", bunch.target_names.astype(str)[bunch.target].tolist())
    return Table([*columns, label], declared=True)
