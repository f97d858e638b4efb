#!/usr/bin/env python3
"""Print the tables of docs/performance.md, which says how each is measured.

Needs a GPU with 40 GiB that nothing else is using, nvidia-smi, h5py, SciPy, CuPy and JAX. With
less memory, give --points. All the tables take about eight minutes on an H100.
"""

import argparse
import functools
import multiprocessing
import statistics
import tempfile
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import baselines
import tabulated
from runs import ROOT, Arrays, Case, Result, run

BATCHES = 7
CHECKED_STEPS = 5
LINE_STEPS = 500
MAIN_POINTS = 128
MOST_BASELINE_POINTS = 128  # The baselines take about ten states of memory.

UNDER_A_TOLERANCE = ("accuracy.tolerance=0.1", "time.order=2")
BATH = ("environment.friction=0.1", "environment.temperature=1")
FIELD = "hamiltonian.magnetic_field=0.5"
LOSS = (
    "environment.jumps=[{ operator = '(x + i*p_x)/sqrt(2)', rate = 0.1 },"
    " { operator = '(y + i*p_y)/sqrt(2)', rate = 0.1 }]"
)
TERMS = {
    "classical dynamics": ("hamiltonian.dynamics=classical",),
    "a driven potential": (
        "hamiltonian.potential=(x^2 + y^2)/2 + coupling*(x^2*y - y^3/3)*cos(t)",
    ),
    "absorption, a sum over x and y": ("environment.absorption=2 + tanh(x - 6) + tanh(y - 6)",),
    "absorption, coupled": ("environment.absorption=1 + tanh(hypot(x, y) - 6)",),
    "relativistic K": ("hamiltonian.kinetic=sqrt(1 + p_x^2 + p_y^2)",),
    "friction with a temperature": (*UNDER_A_TOLERANCE, *BATH),
    "magnetic field": (*UNDER_A_TOLERANCE, FIELD),
    "photon loss from both modes": (LOSS,),
    'friction with a temperature, `"off"`': BATH,
    'magnetic field, `"off"`': (FIELD,),
    "fourth order by 4A": ("time.order=4",),
    "the same, with friction": ("time.order=4", *BATH),
    "fourth order by S6, without diffusion": ("time.order=4", "environment.momentum_diffusion=0"),
    "the average of `(x*p_y - y*p_x)^2`": ("observables.custom.a=(x*p_y - y*p_x)^2",),
    "the average of `heaviside(x*p_x)`": ("observables.custom.a=heaviside(x*p_x)",),
}
PLASMA = (
    "grid.x.periodic=true",
    "grid.y.periodic=true",
    "hamiltonian.potential=0",
    "initial={ type = 'wigner', w = '(1 + cos(pi*x/4 + pi*y/8)/2)*exp(-(p_x^2 + p_y^2)/2)' }",
)
CLASSICAL = "hamiltonian.dynamics=classical"
POISSON = "mean_field.poisson=256"
GAS = "mean_field={ contact = 1, pair = 'exp(-x^2 - y^2)' }"
VLASOV_POISSON = "periodic, classical"
MEAN_FIELDS = {  # The plain problem, and what is added to it.
    VLASOV_POISSON: (PLASMA, (POISSON, CLASSICAL)),
    "periodic, quantum": (PLASMA, (POISSON,)),
    "open, classical": ((), (GAS, CLASSICAL)),
    "open, quantum": ((), (GAS,)),
}
TRAP = "potential = '(x^2 + y^2)/2 + x^2*y^2/20'"
STATES = {
    "gaussian": (),
    "wavefunction": ("initial={ type = 'wavefunction', psi = '(x + i*y)*exp(-(x^2 + y^2)/2)' }",),
    "thermal": (f"initial={{ type = 'thermal', temperature = 0.6, {TRAP} }}",),
    "ground": (f"initial={{ type = 'ground', {TRAP} }}",),
}

T = TypeVar("T")


def apart(function: Callable[..., T], *arguments: int) -> T:
    """In a process of its own."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def row(*cells: object) -> None:
    texts = (f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in cells)
    print("| " + " | ".join(texts) + " |", flush=True)


def header(*names: str) -> None:
    print("\n| " + " | ".join(names) + " |\n" + "|---" * len(names) + "|")


def reference_of(case: Case) -> Case:
    return replace(case, propagator="cufft", precision="double")


class Benchmark:
    def __init__(self, program: Path, sizes: list[int], repeats: int) -> None:
        self.run = functools.partial(run, program)
        self.sizes = sizes
        self.main = Case(min(MAIN_POINTS, max(sizes)))
        self.repeats = repeats
        self.checks: dict[Case, Result] = {}
        self.timings: dict[Case, tuple[float, int, str]] = {}

    def check(self, cases: Iterable[Case]) -> None:
        """Makes a short run of each and of its reference, side by side. That also warms up."""
        wanted = {each for case in cases for each in (case, reference_of(case))} - set(self.checks)
        is_small = all(case.points <= MAIN_POINTS for case in wanted)
        with ThreadPoolExecutor(8 if is_small else 1) as pool:
            results = pool.map(lambda case: self.run(case, CHECKED_STEPS), wanted)
            self.checks.update(zip(wanted, results, strict=True))

    def error(self, case: Case, projections: Arrays, series: Arrays | None = None) -> str:
        """Against `cufft` in double: of each projection over its peak, and of each series."""
        self.check([case])
        expected = self.checks[reference_of(case)]
        errors = [abs(projections[k] - w).max() / w.max() for k, w in expected.projections.items()]
        errors += [abs(values - expected.series[k]).max() for k, values in (series or {}).items()]
        return f"{max(errors):.0e}"

    def timing(self, case: Case) -> tuple[float, int, str]:
        """Seconds a step, MiB on the GPU, and the error."""
        if case not in self.timings:
            self.check([case])
            first = self.checks[case]
            error = self.error(case, first.projections, first.series)
            cells = case.points ** (2 * case.freedoms) * (1 if case.propagator == "fused" else 6)
            steps = min(max(20, 10**10 // cells), 20_000)
            watches = case.propagator != "cpu"
            runs = [
                self.run(case, steps, watch_memory=watches and i == 0) for i in range(self.repeats)
            ]
            seconds = statistics.median(result.seconds_per_step for result in runs)
            self.timings[case] = seconds, runs[0].gpu_mib, error
        return self.timings[case]

    def baseline(self, function: Any, points: int) -> tuple[float, str, str]:
        seconds, projections = apart(function, points, CHECKED_STEPS, BATCHES)
        return seconds, "", self.error(Case(points), projections)

    def steps(self) -> None:
        header(
            "grid",
            "solver",
            "ms a step",
            "copies a step",
            "times as fast as JAX",
            "ps a cell",
            "GPU memory, MiB",
            "error",
        )
        self.check(Case(points) for points in self.sizes if points <= MAIN_POINTS)
        for points in self.sizes:
            copy = apart(baselines.device_copy, points**4, BATCHES)
            solvers: dict[str, tuple[float, object, str]] = {"one copy": (copy, "", "")}
            if points <= MOST_BASELINE_POINTS:
                solvers["JAX"] = self.baseline(baselines.with_jax, points)
            if points in (64, MAIN_POINTS):
                solvers["`cufft`"] = self.timing(Case(points, "cufft"))
            solvers["`fused`"] = self.timing(Case(points))
            for name, (seconds, memory, error) in solvers.items():
                gain = solvers["JAX"][0] / seconds if "JAX" in solvers and error else ""
                row(
                    f"{points}^4",
                    name,
                    1e3 * seconds,
                    seconds / copy,
                    gain,
                    1e12 * seconds / points**4,
                    memory,
                    error,
                )

    def terms(self) -> None:
        header(
            f"change, at {self.main.points}^4",
            "ms a step",
            "times the plain step",
            "GPU memory, MiB",
            "error",
        )
        cases = {"none": self.main, "single precision": replace(self.main, precision="single")}
        cases |= {name: replace(self.main, settings=settings) for name, settings in TERMS.items()}
        self.check(cases.values())
        for name, case in cases.items():
            seconds, memory, error = self.timing(case)
            row(name, 1e3 * seconds, seconds / self.timing(self.main)[0], memory, error)

    def tabulated(self) -> None:
        header(f"potential, at {self.main.points}^4", "ms a step", "times its formula", "error")
        with tempfile.TemporaryDirectory() as folder:
            for name, settings in tabulated.potentials(Path(folder)).items():
                formula, table = (replace(self.main, settings=each) for each in settings)
                self.check([formula, table])
                seconds, _, error = self.timing(table)
                row(name, 1e3 * seconds, seconds / self.timing(formula)[0], error)

    def mean_fields(self) -> None:
        header(
            "grid",
            "axes and dynamics",
            "ms a step",
            "times the plain step",
            "times as fast as JAX",
            "error",
        )
        for points in sorted({64, MAIN_POINTS} & set(self.sizes)):
            cases = {
                name: (Case(points, settings=plain), Case(points, settings=(*plain, *field)))
                for name, (plain, field) in MEAN_FIELDS.items()
            }
            self.check(case for pair in cases.values() for case in pair)
            of_jax, projections = apart(baselines.vlasov_with_jax, points, CHECKED_STEPS, BATCHES)
            error = self.error(cases[VLASOV_POISSON][1], projections)
            row(f"{points}^4", f"{VLASOV_POISSON}, in JAX", 1e3 * of_jax, "", 1, error)
            for name, (plain, case) in cases.items():
                seconds, _, error = self.timing(case)
                cost = seconds / self.timing(plain)[0]
                gain = of_jax / seconds if name == VLASOV_POISSON else ""
                row(f"{points}^4", name, 1e3 * seconds, cost, gain, error)

    def lines(self) -> None:
        header("grid", "solver", "µs a step", "copies a step", "times as fast as JAX", "error")
        for points in (128, 512, 2048):
            case = Case(points, freedoms=1)
            copy = apart(baselines.device_copy, points**2, BATCHES)
            of_jax, mean_x = apart(baselines.line_with_jax, points, 1, LINE_STEPS)
            error = abs(self.run(case, LINE_STEPS).series["mean_x"][-1] - mean_x)
            solvers: dict[str, tuple[float, object, str]] = {
                "JAX": (of_jax, "", f"{error:.0e}"),
                "`cufft`": self.timing(replace(case, propagator="cufft")),
                "`fused`": self.timing(case),
            }
            for name, (seconds, _, text) in solvers.items():
                row(f"{points}²", name, 1e6 * seconds, seconds / copy, of_jax / seconds, text)

    def cpu(self) -> None:
        points = min(64, max(self.sizes))
        header(f"solver, at {points}^4", "ms a step", "times as fast as SciPy", "error")
        solvers: dict[str, tuple[float, object, str]] = {
            "SciPy": self.baseline(baselines.with_scipy, points),
            "`cpu`": self.timing(Case(points, "cpu")),
            "`cpu`, single": self.timing(Case(points, "cpu", precision="single")),
        }
        for name, (seconds, _, error) in solvers.items():
            row(name, 1e3 * seconds, solvers["SciPy"][0] / seconds, error)

    def whole_runs(self) -> None:
        header(f"2000 steps at {self.main.points}^4", "whole process, s", "times its steps alone")
        self.run(self.main, 1)
        for name, output in {
            "101 frames, no snapshot": "output.snapshots=false",
            "101 frames and the final snapshot": "output.snapshots=true",
            "101 frames and three snapshots": "output.snapshot_interval=10",
        }.items():
            result = self.run(self.main, 2000, output)
            row(name, result.seconds, result.seconds / (2000 * result.seconds_per_step))

    def starts(self) -> None:
        header(f"one step at {self.main.points}^4, from", "empty kernel cache, s", "warm cache, s")
        for name, settings in STATES.items():
            with tempfile.TemporaryDirectory() as cache:
                # The second is the cache that NVRTC keeps by itself.
                caches = {"WIGNER_SIM_CACHE": cache, "CUDA_CACHE_PATH": f"{cache}/cuda"}
                case = replace(self.main, settings=settings)
                cold, *warm = (
                    self.run(case, 1, environment=caches).seconds for _ in range(1 + self.repeats)
                )
            row(f"`{name}`", f"{cold:.2g}", f"{statistics.median(warm):.2g}")

    def drift(self) -> None:
        names = ("norm", "purity", "energy", "mean_x")
        header("10,000 steps in single precision", *(f"`{name}`" for name in names), "projections")
        closed = ("environment.momentum_diffusion=0", f"hamiltonian={{ {TRAP} }}")
        for propagator, points in (("fused", 64), ("fused", 60), ("cufft", 36), ("cpu", 32)):
            double, single = (
                self.run(Case(points, propagator, closed, precision), 10_000)
                for precision in ("double", "single")
            )
            errors = [abs(single.series[name] - double.series[name]).max() for name in names]
            errors.append(
                max(
                    abs(single.projections[k] - w).max() / w.max()
                    for k, w in double.projections.items()
                )
            )
            row(f"`{propagator}`, {points}^4", *(f"{error:.0e}" for error in errors))


def main() -> None:
    tables = ["steps", "terms", "tabulated", "mean_fields", "lines", "cpu", "whole_runs", "starts"]
    tables += ["drift"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", nargs="+", choices=tables, default=tables)
    parser.add_argument("--points", nargs="+", type=int, default=[32, 48, 64, 96, 128, 192, 256])
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--program", type=Path, default=ROOT / "build/wigner_sim")
    arguments = parser.parse_args()
    benchmark = Benchmark(arguments.program, arguments.points, arguments.repeats)
    for table in arguments.tables:
        getattr(benchmark, table)()


if __name__ == "__main__":
    main()
