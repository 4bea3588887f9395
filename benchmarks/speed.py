"""CPU time of xcomlint beside plain flake8 and ruff, as Markdown tables.

    python benchmarks/speed.py [REPOSITORY ...]

With no repository, it measures a generated one.
"""

import argparse
import compileall
import os
import statistics
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from speed_projects import write_generator, write_long_dag, write_project

import xcomlint

SCRIPTS = Path(sysconfig.get_path("scripts"))
CHECK = [str(SCRIPTS / "xcomlint"), "check", "--jobs", "1"]
FLAKE8_OPTIONS = ["--isolated", "-j1", "-qq"]
RUFF = [str(SCRIPTS / "ruff"), "check", "--isolated", "--no-cache", "--silent"]


class Usage(NamedTuple):
    seconds: float
    megabytes: float


class Row(NamedTuple):
    case: str
    seconds: float
    reference: float
    ratio: float
    extra: str

    def __str__(self) -> str:
        times = f"{self.seconds:.3f} s | {self.reference:.3f} s"
        return f"| {self.case} | {times} | {self.ratio:.3g} | {self.extra} |"


def measure(command: Sequence[str], folder: Path, cache: str = "") -> Usage:
    environment = os.environ | {"XCOMLINT_CACHE_DIR": cache}
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, cwd=folder, env=environment, stdout=quiet, stderr=quiet) as run:
        _, status, usage = os.wait4(run.pid, 0)
        run.returncode = os.waitstatus_to_exitcode(status)
    if run.returncode not in (0, 1):
        sys.exit(f"{' '.join(command)} exited with {run.returncode} in {folder}")
    unit = 1 if sys.platform == "darwin" else 1024
    return Usage(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * unit / 1e6)


def cold(folder: Path, path: str = ".") -> Usage:
    with tempfile.TemporaryDirectory() as cache:
        return measure([*CHECK, path], folder, cache)


def cold_then_cached(folder: Path) -> list[Usage]:
    with tempfile.TemporaryDirectory() as cache:
        return [measure([*CHECK, "."], folder, cache) for _ in range(2)]


def rounds(number: int, turn: Callable[[], list[Usage]]) -> list[list[Usage]]:
    """The commands take turns, so that a busy spell on the machine hits them alike."""
    return [list(usages) for usages in zip(*(turn() for _ in range(number)), strict=True)]


def seconds(usages: Sequence[Usage]) -> float:
    return statistics.median(usage.seconds for usage in usages)


def compare(case: str, ours: list[Usage], theirs: list[Usage], extra: str) -> Row:
    ratio = statistics.median(a.seconds / b.seconds for a, b in zip(ours, theirs, strict=True))
    return Row(case, seconds(ours), seconds(theirs), ratio, extra)


def dag_files(folder: Path) -> list[Path]:
    files = sorted(path for path in folder.rglob("*.py") if path.is_file())
    return [path for path in files if b"DAG(" in path.read_bytes() or b"@dag" in path.read_bytes()]


def median_dag_file(folder: Path) -> str:
    dags = dag_files(folder)
    return str(sorted(dags, key=lambda path: (path.stat().st_size, path))[len(dags) // 2])


def beside_flake8(folder: Path, plain_flake8: str, number: int) -> Iterator[Row]:
    one = median_dag_file(folder)
    whole, again, single, plugin, flake8, flake8_single, ruff, ruff_single = rounds(
        number,
        lambda: [
            *cold_then_cached(folder),
            cold(folder, one),
            measure([str(SCRIPTS / "flake8"), *FLAKE8_OPTIONS, "."], folder),
            measure([plain_flake8, *FLAKE8_OPTIONS, "."], folder),
            measure([plain_flake8, *FLAKE8_OPTIONS, one], folder),
            measure([*RUFF, "."], folder),
            measure([*RUFF, one], folder),
        ],
    )
    name, by_ruff = folder.name, f"{seconds(ruff):.3f} s"
    yield compare(f"{name}, cold", whole, flake8, by_ruff)
    yield compare(f"{name}, cached", again, flake8, by_ruff)
    yield compare(f"{name}, one DAG file", single, flake8_single, f"{seconds(ruff_single):.3f} s")
    yield compare(f"{name}, flake8 with the plugin", plugin, flake8, by_ruff)


def growth(
    case: str, write: Callable[[Path, int], Path], size: int, scratch: Path, number: int
) -> Row:
    large, small = (write(scratch / f"{write.__name__}_{n}", n) for n in (size, size // 10))
    ours, theirs = rounds(number, lambda: [cold(large), cold(small)])
    peak = max(usage.megabytes for usage in ours)
    return compare(case, ours, theirs, f"{peak:.0f} MB")


def install_plain_flake8(folder: Path) -> str:
    """The same version as ours, in an environment that has no plugin."""
    from importlib.metadata import version

    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    install = [folder / "bin/pip", "install", "--quiet", f"flake8=={version('flake8')}"]
    subprocess.run(install, check=True)
    return str(folder / "bin/flake8")


def print_table(heading: Sequence[str], rows: Iterator[Row]) -> None:
    print(f"| {' | '.join(heading)} |\n{'|---' * len(heading)}|")
    for row in rows:
        print(row, flush=True)
    print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="*", type=Path)
    parser.add_argument("--flake8", help="a flake8 with no plugins; by default one is installed")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--only", choices=["flake8", "growth"], help="print just that table")
    options = parser.parse_args()
    compileall.compile_dir(Path(xcomlint.__file__).parent, quiet=1)

    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        if options.only != "growth":
            plain = options.flake8 or install_plain_flake8(scratch / "plain")
            folders = options.repositories or [write_project(scratch / "generated", 400)]
            print_table(
                ["Case", "xcomlint", "flake8", "Ratio", "ruff"],
                (
                    row
                    for each in folders
                    for row in beside_flake8(each.resolve(), plain, options.rounds)
                ),
            )
        if options.only != "flake8":
            cases = [
                ("5,000 DAG files against 500", write_project, 5000),
                ("2,000 tasks in one DAG against 200", write_long_dag, 2000),
                ("2,000 DAGs from one loop against 200", write_generator, 2000),
            ]
            print_table(
                ["Case", "Large", "Small", "Ratio", "Peak memory"],
                (growth(*case, scratch, options.rounds) for case in cases),
            )


if __name__ == "__main__":
    main()
