"""The `hedgerow` command. A subcommand's module is imported only when it runs, which keeps `--help` instant."""

import argparse
import importlib
import io
import os
import re
import sys
from collections.abc import Sequence

from hedgerow.errors import InputError, StoreError


def main(arguments: Sequence[str] | None = None) -> int:
    if arguments is None:
        _speak_unicode()
    options = _parser().parse_args(arguments)
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):  # idle thread pools only slow the start
        os.environ.setdefault(name, "1")
    module, function = options.handler
    try:
        return getattr(importlib.import_module(f"hedgerow.cli.{module}"), function)(options) or 0
    except (InputError, StoreError, OSError) as error:
        from hedgerow.cli.terminal import printable

        if not isinstance(error, BrokenPipeError):
            print(f"hedgerow: {printable(str(error))}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("hedgerow: interrupted; what was done is stored, and the same command continues", file=sys.stderr)
        return 130


def _speak_unicode() -> None:
    """Under an ASCII locale Python can neither print an accented name nor hand it to Arrow as a path."""
    if sys.getfilesystemencoding() == "ascii":
        os.execve(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]], os.environ | {"PYTHONUTF8": "1"})
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for what another locale lacks


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="hedgerow", description="Benchmark Bayesian optimisation.")
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, module: str, summary: str) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=summary, description=summary[0].upper() + summary[1:] + ".")
        sub.set_defaults(handler=(module, f"{name}_command"))
        return sub

    run = command("run", "studies", "run what the store lacks of a study, and write the report")
    _study_arguments(run)
    run.add_argument("--workers", type=int, metavar="N", help="default: all cores; 0 runs here, without Ray")
    run.add_argument("--address", metavar="A", help="join a Ray cluster: auto, or HOST:PORT")
    run.add_argument(
        "--parallelism", choices=["auto", "runs", "nested"], help="within each run; default: the study's, or auto"
    )
    run.add_argument("--no-report", action="store_true", help="leave the report to `hedgerow report`")
    run.epilog = "Exit status: 0 when all is done, 1 when runs failed, 2 for bad input, 130 when interrupted."

    plan = command("plan", "studies", "count a study's runs and estimate their cost")
    _study_arguments(plan)
    plan.add_argument("--pilot", type=float, default=20, metavar="SECONDS", help="time to spend measuring (20)")

    command("status", "stores", "show a store's progress and failures").add_argument("store", metavar="STORE")

    report = command("report", "stores", "write report.html, and tables and figures for a paper")
    report.add_argument("store", metavar="STORE")
    report.add_argument("--out", metavar="DIR", help="default: STORE/report")
    report.add_argument("--figures", nargs="+", choices=["pdf", "svg", "png"], default=[], help="also export figures")
    report.add_argument("--baseline", metavar="LABEL", help="the strategy that the others are compared with")
    paper = report.add_argument_group("for a paper")
    paper.add_argument(
        "--width",
        choices=["column", "text", "page"],
        default="text",
        help="that figures and LaTeX tables fit: one of two columns, a one-column page (default), or both columns",
    )
    paper.add_argument("--against", metavar="X", help="the x axis of curves: evaluations, round, cpu_seconds or clock")
    paper.add_argument("--average", choices=["mean", "median"], help="of curves; default: the median for regret alone")

    dashboard = command("dashboard", "stores", "explore a store in the browser, also while its study runs")
    dashboard.add_argument("store", metavar="STORE")
    dashboard.add_argument("--port", type=int, default=8050, help="on 127.0.0.1 (8050)")

    merge = command("merge", "stores", "copy the runs of other stores into one")
    merge.add_argument("sources", nargs="+", metavar="STORE")
    merge.add_argument("--into", required=True, metavar="STORE", help="a new store, or one whose study stays current")

    listing = command("list", "catalogue", "list strategies, problems, surrogates, searches and bundled studies")
    listing.add_argument("name", nargs="?", metavar="NAME", help="a kind, or one part to show with all its options")
    listing.add_argument(
        "--format", choices=["text", "markdown", "schema"], default="text", help="schema: JSON Schema for study files"
    )

    new = command("new", "plugins", "write a working strategy, problem or study to start from")
    new.add_argument("kind", choices=["strategy", "problem", "study"])
    new.add_argument("name", metavar="NAME")

    check = command("check", "plugins", "test that a strategy or problem keeps the contract")
    check.add_argument("plugins", nargs="+", metavar="PLUGIN", help="file.py, file.py:Name, a name, or '{use: ...}'")
    return parser


def _study_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("study", metavar="STUDY", help="a study file, or a bundled study's name")
    parser.add_argument("--store", metavar="DIR", help="a folder or s3:// address; default: results/STUDY")
    part = parser.add_argument_group("part of the grid")
    part.add_argument("--seeds", nargs="+", metavar="N", help="a count, as in 5; or seeds, as in 0,3,7 or 5-9 or 7-7")
    for name in ("problems", "strategies"):
        part.add_argument(f"--{name}", nargs="+", action="extend", metavar="NAME", help="labels or `use` names")
    part.add_argument("--batch-sizes", nargs="+", action="extend", metavar="Q")
    part.add_argument("--shard", type=_shard, metavar="I/N", help="the I-th of N parts, from 1, with its own store")


def _shard(text: str) -> tuple[int, int]:
    if not (parts := re.fullmatch(r"(\d+)/(\d+)", text)):
        raise argparse.ArgumentTypeError(f"expected I/N, such as 1/4, not {text!r}")
    return int(parts[1]), int(parts[2])


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *arguments: object, **keywords: object) -> None:
        from importlib.metadata import version

        print("hedgerow", version("hedgerow"))
        parser.exit()
