"""The same step with a library's real transforms and stored factors. These measure no averages.

Each function is meant for a process of its own, since the libraries hold on to GPU memory.
"""

import itertools
import os
import statistics
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from runs import AXES, DIFFUSION, LINE_STEP, STEP, Arrays

HALF_WIDTH, COUPLING, CENTER = 8.0, 0.111803, (1, 0.5, 0, 0.6)  # As in the config.


def median_seconds(call: Callable[[], object], wait: Callable[[], object], repeats: int) -> float:
    """For one call, from batches of about 0.1 s that follow a warm-up."""

    def batch(count: int) -> float:
        start = time.perf_counter()
        for _ in range(count):
            call()
        wait()
        return (time.perf_counter() - start) / count

    batch(1)
    count = max(1, int(0.1 / batch(2)))
    return statistics.median(batch(count) for _ in range(repeats))


def device_copy(all_cells: int, repeats: int) -> float:
    """Seconds to copy a state of doubles. Beyond 4 GiB, a part of one is timed and scaled up."""
    import cupy

    cells = min(all_cells, 2**29)
    source = cupy.random.random(cells)
    target = cupy.empty_like(source)
    copy = partial(cupy.copyto, target, source)
    return median_seconds(copy, cupy.cuda.Device().synchronize, repeats) * all_cells / cells


def problem(xp: Any, points: int) -> tuple[Any, Any, Any]:
    """The initial state, and the factors of the drift and of half a kick."""
    spacing = 2 * HALF_WIDTH / points
    line = spacing * xp.arange(points) - HALF_WIDTH
    sizes = 2 * np.pi * np.fft.fftfreq(points, spacing)
    waves = xp.asarray(np.where(np.arange(points) == points // 2, 0, sizes))
    half = slice(points // 2 + 1)

    def potential(x: Any, y: Any) -> Any:
        return (x**2 + y**2) / 2 + COUPLING * (x**2 * y - y**3 / 3)

    lambda_x, lambda_y, p_x, p_y = xp.ix_(waves, waves[half], line, line)
    drift = xp.exp(-1j * STEP * (lambda_x * p_x + lambda_y * p_y))
    x, y, u, v = xp.ix_(line, line, waves / 2, waves[half] / 2)
    damping = xp.asarray(DIFFUSION * np.add.outer(sizes**2, sizes[half] ** 2))
    half_kick = xp.exp(
        STEP / 2 * (1j * (potential(x + u, y + v) - potential(x - u, y - v)) - damping)
    )
    w = xp.exp(-sum(q**2 for q in xp.ix_(*(line - center for center in CENTER))))
    return w / (w.sum() * spacing**4), drift, half_kick


def multiply(fft: Any, w: Any, factors: Any, axes: tuple[int, int]) -> Any:
    spectrum = fft.rfftn(w, axes=axes)
    spectrum *= factors
    return fft.irfftn(spectrum, w.shape[:2], axes=axes)


def drift_and_kick(fft: Any, w: Any, drift: Any, kick: Any) -> Any:
    return multiply(fft, multiply(fft, w, drift, (0, 1)), kick, (2, 3))


def projections_of(w: Any) -> Arrays:
    projections = {}
    for kept in itertools.combinations(range(4), 2):
        summed = w.sum(axis=tuple(set(range(4)) - set(kept))) * (2 * HALF_WIDTH / len(w)) ** 2
        projections["w_" + "_".join(AXES[axis] for axis in kept)] = np.array(summed.tolist())
    return projections


def measure(
    xp: Any,
    fft: Any,
    step: Any,
    wait: Callable[[Any], object],
    points: int,
    steps: int,
    repeats: int,
) -> tuple[float, Arrays]:
    """Seconds a step, and the projections after `steps` of them."""
    w, drift, half_kick = problem(xp, points)
    kick = half_kick**2
    w = multiply(fft, w, half_kick, (2, 3))
    for number in range(1, steps + 1):
        w = step(w, drift, kick if number < steps else half_kick)

    projections = projections_of(w)

    def advance() -> None:
        nonlocal w
        w = step(w, drift, kick)

    return median_seconds(advance, lambda: wait(w), repeats), projections


def with_jax(points: int, steps: int, repeats: int) -> tuple[float, Arrays]:
    """Compiled whole by XLA."""
    import jax

    jax.config.update("jax_enable_x64", True)
    fft = jax.numpy.fft
    step = jax.jit(partial(drift_and_kick, fft), donate_argnums=0)
    return measure(jax.numpy, fft, step, jax.block_until_ready, points, steps, repeats)


def vlasov_with_jax(points: int, steps: int, repeats: int) -> tuple[float, Arrays]:
    """The classical plasma of speed.py. The factors of its kick are products of two small ones."""
    import jax
    import jax.numpy as jnp

    jax.config.update("jax_enable_x64", True)
    spacing, half = 2 * HALF_WIDTH / points, slice(points // 2 + 1)
    sizes = 2 * np.pi * np.fft.fftfreq(points, spacing)
    waves = np.where(np.arange(points) == points // 2, 0, sizes)
    squares = np.add.outer(sizes**2, sizes**2)
    green = (2 * HALF_WIDTH) ** 2 / np.where(squares == 0, np.inf, squares)

    def kick(w: Any, dt: float) -> Any:
        field = jnp.fft.fft2(w.sum(axis=(2, 3)) * spacing**2) * green
        slopes = (jnp.fft.ifft2(1j * k * field).real for k in np.ix_(waves, waves))
        u, v = (
            jnp.exp(dt * (1j * slope[..., None] * waves - DIFFUSION * sizes**2)) for slope in slopes
        )
        return multiply(jnp.fft, w, u[..., None] * v[..., None, half], (2, 3))

    @partial(jax.jit, static_argnums=2, donate_argnums=0)
    def step(w: Any, drift: Any, dt: float) -> Any:
        return kick(multiply(jnp.fft, w, drift, (0, 1)), dt)

    x, y, p_x, p_y = jnp.ix_(*[spacing * jnp.arange(points) - HALF_WIDTH] * 4)
    w = (1 + jnp.cos(np.pi * x / 4 + np.pi * y / 8) / 2) * jnp.exp(-(p_x**2 + p_y**2) / 2)
    w, drift = kick(w / (w.sum() * spacing**4), STEP / 2), problem(jnp, points)[1]
    for number in range(1, steps + 1):
        w = step(w, drift, STEP if number < steps else STEP / 2)
    projections = projections_of(w)

    def advance() -> None:
        nonlocal w
        w = step(w, drift, STEP)

    return median_seconds(advance, lambda: jax.block_until_ready(w), repeats), projections


def with_scipy(points: int, steps: int, repeats: int) -> tuple[float, Arrays]:
    """On the cores that this process may use."""
    from scipy import fft

    class InPlace:
        rfftn = staticmethod(fft.rfftn)
        irfftn = staticmethod(partial(fft.irfftn, overwrite_x=True))

    with fft.set_workers(len(os.sched_getaffinity(0))):
        step = partial(drift_and_kick, InPlace)
        return measure(np, fft, step, lambda _: None, points, steps, repeats)


def line_with_jax(points: int, runs: int, steps: int) -> tuple[float, float]:
    """One degree of freedom, as line.toml: seconds for each run and step, and the first's mean x.

    The runs are one batch by `vmap`, and the loop over the steps is compiled with them.
    """
    import jax
    import jax.numpy as jnp

    jax.config.update("jax_enable_x64", True)
    p = HALF_WIDTH * (2 * np.arange(points) / points - 1)
    x, k = p[:, None], 2 * np.pi * np.fft.rfftfreq(points, 2 * HALF_WIDTH / points)

    def along(w: Any, factors: Any, axis: int) -> Any:
        return jnp.fft.irfft(jnp.fft.rfft(w, axis=axis) * factors, points, axis=axis)

    def solve(depth: Any) -> Any:
        ahead, behind = (q**2 / 2 + depth * q**4 for q in (x + k / 2, x - k / 2))
        half_kick = jnp.exp(LINE_STEP / 2 * (1j * (ahead - behind) - DIFFUSION * k * k))
        kick, drift = half_kick**2, jnp.exp(-1j * LINE_STEP * k[:, None] * p)
        w = along(jnp.exp(-((x - 1) ** 2) - p * p), half_kick, 1)
        w = jax.lax.fori_loop(
            0, steps, lambda _, w: along(along(w, drift, 0), kick, 1), w, unroll=10
        )
        return (w * x).sum() / w.sum()  # A kick leaves it as it is.

    depths = jnp.linspace(0.01, 0.02, runs)
    compiled = partial(jax.jit(jax.vmap(solve)), depths)
    seconds = median_seconds(lambda: compiled().block_until_ready(), lambda: None, 1)
    return seconds / (steps * runs), float(compiled()[0])
