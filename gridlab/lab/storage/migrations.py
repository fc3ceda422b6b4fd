"""A document of an earlier format, brought up to today's. docs/sessions.md lists the changes."""

from typing import Any

from gridlab.lab.storage.earlier_reading import migrate_reading
from gridlab.lab.storage.schema import VERSION

Json = dict[str, Any]


def migrated(document: Json) -> Json:
    for version in range(document["version"], VERSION):
        _STEPS[version](document)
    return document | {"version": VERSION}


def _from_format_1(document: Json) -> None:
    for data in document["data"]:
        name = data["description"].pop("distribution")
        data["description"]["draw"] = name and {"name": name}
        migrate_reading(data["description"])
    for each in [*document["runs"], *document["snapshots"]]:
        each["experiment"]["preparation"] = {"robust": False}
    for run in document["runs"]:
        for segment in run["segments"]:
            segment["revision"] = 1
            for state in segment["states"]:
                _state_from_format_1(state, segment["resolved"])


def _state_from_format_1(state: Json, settings: Json) -> None:
    growth = {
        "calm_epochs": state.pop("calm_epochs"),
        "need": state.pop("growth_need", None),
        "fits": state.pop("fits", []),
    }
    if settings["kind"] == "igg":
        state |= {"lattice": None, "memory": growth}
    else:
        lattice = {name: settings[name] for name in ("shape", "wrapped")}
        state |= {"lattice": lattice | {"kind": settings["lattice"]}, "memory": None}


_STEPS = {1: _from_format_1}
