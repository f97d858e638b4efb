#!/usr/bin/env python3
"""Print the tables of docs/processes.md: bench/processes.py [cpu] [passes] [model].

`passes` and `model` need one GPU with 78 GiB that nothing else is using, and a build with tests.
"""

import statistics
import subprocess
import sys
from dataclasses import dataclass

from runs import AXES, CONFIG, DIFFUSION, ROOT, STEP, Case, run

PROGRAM = ROOT / "build/wigner_sim"
REPEATS = 3


@dataclass(frozen=True)
class Cluster:
    """Rates are bytes a second, from one card and in one direction."""

    cards_on_a_node: int = 8
    within_a_node: float = 0.75 * 450e9  # Of the peak of NVLink 4.
    between_nodes: float = 0.85 * 50e9  # Of a 400 Gb/s port for each card.


@dataclass(frozen=True)
class Passes:
    seconds: float
    sent_bytes: float


def table(*columns: str) -> None:
    print(f"\n| {' | '.join(columns)} |\n{'|---' * len(columns)}|")


def row(*cells: object) -> None:
    print("|", " | ".join(f"{c:.3g}" if isinstance(c, float) else str(c) for c in cells), "|")


def passes_of(processes: int, points: int, steps: int) -> Passes:
    settings = [f"grid.{axis}.points={points}" for axis in AXES]
    settings += ["accuracy.tolerance=off", f"environment.momentum_diffusion={DIFFUSION}"]
    settings += [f"time.end={STEP * (steps + 2)}", "compute.propagator=fused"]
    command = [PROGRAM.with_name("slab_passes"), processes, steps, CONFIG, *settings]
    return Passes(*map(float, subprocess.check_output(list(map(str, command))).split()))


def cpu() -> None:
    table("at 48^4", "ms a step", "times that of the threads")
    seconds: dict[str, list[float]] = {"2 threads": [], "2 processes": []}
    for _ in range(REPEATS):
        for name, count in (("2 threads", 1), ("2 processes", 2)):
            case = Case(48, "cpu", (f"compute.threads={2 // count}",))
            launcher = ("mpiexec", "-n", "2") if count > 1 else ()
            seconds[name].append(run(PROGRAM, case, 60, launcher=launcher).seconds_per_step)
    medians = {name: statistics.median(values) for name, values in seconds.items()}
    for name, median in medians.items():
        row(name, 1e3 * median, median / medians["2 threads"])


def passes() -> None:
    table("grid", "processes", "ms of passes, in all", "times those of one process")
    for points in (96, 128):
        alone = run(PROGRAM, Case(points), 200).seconds_per_step
        row(f"{points}^4", 1, 1e3 * alone, 1)
        for processes in (2, 4):
            in_all = processes * passes_of(processes, points, 200).seconds
            row(f"{points}^4", processes, 1e3 * in_all, in_all / alone)


def exchange_seconds(measured: Passes, cards: int, cluster: Cluster) -> float:
    """Each other card gets an equal part, and the two kinds of link work at once."""
    neighbours = (min(cards, cluster.cards_on_a_node) - 1) / (cards - 1)
    return measured.sent_bytes * max(
        neighbours / cluster.within_a_node, (1 - neighbours) / cluster.between_nodes
    )


def model() -> None:
    """A step is taken to be its passes plus its exchange, as if nothing overlapped."""
    table("grid", "cards", "passes, ms", "sent, GiB", "exchange, ms", "predicted step, ms")
    for points, cards, name in ((384, 8, "NVLink"), (512, 8, "NVLink"), (1024, 128, "InfiniBand")):
        measured = passes_of(cards, points, 4)
        exchange = exchange_seconds(measured, cards, Cluster())
        times = (round(1e3 * t) for t in (measured.seconds, exchange, measured.seconds + exchange))
        row(f"{points}^4", f"{cards}, {name}", next(times), measured.sent_bytes / 2**30, *times)


if __name__ == "__main__":
    tables = {"cpu": cpu, "passes": passes, "model": model}
    for chosen in sys.argv[1:] or tables:
        tables[chosen]()
