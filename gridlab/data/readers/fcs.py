"""Flow and mass cytometry's FCS files."""

import re
from pathlib import Path

import numpy as np

from gridlab.data.options import ReadOptions
from gridlab.data.readers.table import Column, Table, check_size, column_names

_BOOKKEEPING = re.compile(
    r"time|(event|cell)[_ ]?(length|number|#)|center|offset|width|residual|file ?number", re.I
)
_SCATTER = re.compile(r"[vbr]?[fs]sc?\b.*|[fs]sc\d.*", re.I)
_METAL = re.compile(r".*\d.*D[id]")
# The usual cofactors of asinh. On a linear scale, no detector's range ends as low as 20.
_FLOW, _MASS, _LOWEST_LINEAR_RANGE = 150.0, 5.0, 20


def read(path: Path, options: ReadOptions) -> Table:
    from flowio import FlowData

    with path.open("rb") as file:
        flow = FlowData(file, ignore_offset_error=True)  # Many cytometers end the data a byte late.
    check_size(flow.event_count, flow.channel_count, bytes_a_cell=20)
    values, channels = flow.as_array(), list(flow.pnn_labels)
    markers = [each.strip() for each in flow.pns_labels]
    stated = zip(markers, channels, strict=True)
    names = [marker if marker and markers.count(marker) == 1 else name for marker, name in stated]
    names = column_names(names, len(names))
    labels = [index for index, name in enumerate(channels) if _BOOKKEEPING.fullmatch(name)]
    stains = [i for i, name in enumerate(channels) if not (i in labels or _SCATTER.fullmatch(name))]
    notes = []
    spillover = flow.text.get("spillover") or flow.text.get("spill", "0")
    marked = flow.text.get("transformation") in ("custom", "applied")  # as R's flowCore writes it
    if marked or values.max(axis=0, initial=0)[stains].max(initial=0) < _LOWEST_LINEAR_RANGE:
        notes += ["The channels were transformed before, so they are taken as they are."]
        stains = []
    elif not options.keep_spillover and (count := _compensate(values, channels, spillover)):
        notes += [f"{count} channels are compensated with the file's spillover matrix."]
    return Table(
        list(map(Column.of_numbers, names, np.array(values.T, np.float32, order="C"))),
        declared=True,
        labels=tuple(names[index] for index in labels),
        cofactors={names[i]: _MASS if _METAL.fullmatch(channels[i]) else _FLOW for i in stains},
        notes=tuple(notes),
    )


def _compensate(values: np.ndarray, channels: list[str], spillover: str) -> int:
    """`spillover` lists n, n channels, and n × n shares. What was measured is true × shares."""
    first, *rest = (item.strip() for item in spillover.split(","))
    if count := int(first):
        # FCS 3.1 names the channels; some older files number them.
        at = [channels.index(name) if name in channels else int(name) - 1 for name in rest[:count]]
        shares = np.array(rest[count:], float).reshape(count, count)
        values[:, at] = values[:, at] @ np.linalg.inv(shares)
    return count
