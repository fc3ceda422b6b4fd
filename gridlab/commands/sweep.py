"""`gridlab sweep`: one or two settings over several values and seeds."""

import argparse
import json
import sys
from pathlib import Path

from gridlab.commands.options.data import add_data_arguments, data_from
from gridlab.commands.options.report import add_details_option
from gridlab.commands.options.settings import add_experiment_options, experiment_from
from gridlab.errors import GridlabError
from gridlab.lab.files import check_writable
from gridlab.lab.parallel import serve
from gridlab.lab.sweep import DEFAULT_SEEDS, SweepPlan, read_values
from gridlab.lab.sweep_results import Sweep, by_label, check_table_name
from gridlab.lab.sweep_summary import conclusion, grades, settings_used, spread
from gridlab.measures.catalogue import ALL_MEASURES, DETAILS

_PRINTED = ("phi0", "quantization_error", "topographic_error")


class _Serve(argparse.Action):
    """Makes this process one that does runs for another's sweep."""

    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        serve()
        parser.exit()


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--serve", action=_Serve, nargs=0, help=argparse.SUPPRESS)
    parser.add_argument(
        "--vary",
        action="append",
        required=True,
        metavar="SETTING=A,B,…",
        help="a setting and its values, such as sigma_end=0.3,0.5,1; give it once or twice",
    )
    parser.add_argument(
        "--seeds",
        type=int,
        default=DEFAULT_SEEDS,
        metavar="N",
        help=f"runs for each value, from --seed up. Default: {DEFAULT_SEEDS}.",
    )
    parser.add_argument(
        "-o", "--output", type=Path, metavar="FILE", help="write a row a run, as .csv or .parquet"
    )
    parser.add_argument("--json", action="store_true", help="print those rows as a JSON list")
    add_details_option(parser)
    add_experiment_options(parser)
    add_data_arguments(parser)


def run(args: argparse.Namespace) -> None:
    experiment, vary = experiment_from(args), _read_vary(args.vary)
    if args.output:
        check_writable(args.output, args.data)
        check_table_name(args.output)
    plan = SweepPlan.of(data_from(args), experiment, vary, args.seeds, args.details)
    trials = []
    for trial in plan.trials():
        trials.append(trial)
        done = f"run {len(trials):,} of {plan.runs:,}"
        print(f"{done}: {trial.label}, seed {trial.seed}: {trial.grade}", file=sys.stderr)
    found = plan.result(trials)
    if args.output:
        found.save(args.output)
    print(json.dumps(found.table()) if args.json else _summary(found, args.details))


def _read_vary(texts: list[str]) -> dict[str, list[str | None]]:
    vary = {}
    for text in texts:
        name, _, values = text.partition("=")
        name = name.strip().replace("-", "_")
        if name in vary:
            raise GridlabError(f"--vary names {name} twice. Give all its values at once.")
        vary[name] = read_values(values)
    return vary


def _summary(found: Sweep, details: bool) -> str:
    keys = [*_PRINTED, *DETAILS] if details else _PRINTED
    measures = [ALL_MEASURES[key] for key in keys]
    rows = [["", *(each.symbol for each in measures), "Grades"]]
    for label, trials in by_label(found.trials).items():
        rows.append([label, *(spread(each, trials) for each in measures), grades(trials)])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["   ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    return "\n".join([*lines, "", conclusion(found), settings_used(found)])
