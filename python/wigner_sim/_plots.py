"""Pictures of a run, with matplotlib."""

from typing import TYPE_CHECKING, Any

import numpy as np
import xarray

from wigner_sim._results import AXES, as_run, has_a_field, nearest
from wigner_sim._simulation import Simulation

Run = xarray.Dataset | Simulation

# Importing matplotlib takes longer than all the rest, so each function does that for itself.
if TYPE_CHECKING:
    from matplotlib.animation import FuncAnimation
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.image import AxesImage

_PLANES = ("w_x_p_x", "w_y_p_y", "w_x_y", "w_x_p_y", "w_y_p_x", "w_p_x_p_y")


def _can_be_negative(run: xarray.Dataset, plane: str) -> bool:
    """The others are probability densities, as their two observables commute."""
    return plane in ("w_x_p_x", "w_y_p_y") or (plane == "w_p_x_p_y" and has_a_field(run))


def _set_values(
    image: "AxesImage", plane: xarray.DataArray, is_signed: bool, peak: float = 0
) -> None:
    values = plane.to_numpy()
    peak = peak or float(np.abs(values).max()) or 1
    image.set_data(values.T)
    image.set_clim(-peak if is_signed else 0, peak)


def _draw(ax: "Axes", plane: xarray.DataArray, is_signed: bool) -> "AxesImage":
    def edges(dimension: Any) -> tuple[float, float]:
        points = plane[dimension].to_numpy()
        half_spacing = (points[1] - points[0]) / 2
        return points[0] - half_spacing, points[-1] + half_spacing

    across, up = plane.dims
    image = ax.imshow(
        [[0]],
        extent=(*edges(across), *edges(up)),
        origin="lower",
        aspect="auto",
        interpolation="lanczos",
        cmap="RdBu_r" if is_signed else "magma",
    )
    _set_values(image, plane, is_signed)
    ax.set(xlabel=f"${across}$", ylabel=f"${up}$", box_aspect=1)
    bar = ax.figure.colorbar(image, ax=ax)
    bar.ax.ticklabel_format(axis="y", scilimits=(-2, 3), useMathText=True)
    return image


class _Panels:
    def __init__(self, run: xarray.Dataset, frame: int, ax: Any) -> None:
        from matplotlib import pyplot

        self.run, self.has_own_figure = run, ax is None
        self.signs = {name: _can_be_negative(run, name) for name in _PLANES if name in run}
        if ax is None:
            shape, size = ((2, 3), (12, 6.6)) if len(self.signs) > 1 else ((1, 1), (5.6, 4.8))
            ax = pyplot.subplots(*shape, figsize=size, layout="constrained")[1]
        self.images = {
            name: _draw(one, run[name].isel(frame_time=frame), is_signed)
            for one, (name, is_signed) in zip(np.ravel(ax), self.signs.items(), strict=False)
        }
        self.figure: Figure = np.ravel(ax)[0].figure
        self.fixed_peaks: dict[str, float] = {}
        self.show(frame)

    def show(self, frame: int) -> "list[AxesImage]":
        now = self.run.isel(frame_time=frame)
        for name, image in self.images.items():
            _set_values(image, now[name], self.signs[name], self.fixed_peaks.get(name, 0))
        set_title = (
            self.figure.suptitle if self.has_own_figure else self.images["w_x_p_x"].axes.set_title
        )
        set_title(f"$t$ = {float(now.frame_time):.4g}")
        return list(self.images.values())


def plot_projections(run: Run, time: float | None = None, *, ax: Any = None) -> "Figure":
    """The projections of the frame nearest this time, by default the last. Blue is negative.

    `ax` is one Axes or several, which take (x, p_x), (y, p_y), (x, y) and so on.
    """
    run = as_run(run)
    return _Panels(run, nearest(run, frame_time=time)["frame_time"], ax).figure


def plot_cut(
    run: Run, time: float | None = None, *, ax: "Axes | None" = None, **fixed: float
) -> "Axes":
    """A cut through the snapshot nearest this time, by default the last.

    `plot_cut(run, y=0, p_y=0)` shows W over x and p_x. Holding one more axis gives a curve.
    """
    from matplotlib import pyplot

    run = as_run(run, with_state=True)
    axes = [axis for axis in AXES if axis in run.dims]
    if not set(fixed) <= set(axes) or len(axes) - len(fixed) not in (1, 2):
        raise ValueError(f"give a value for all but one or two of {', '.join(axes)}")
    cut = run.W.isel(nearest(run, snapshot_time=time, **fixed))

    if ax is None:
        ax = pyplot.figure(layout="constrained").add_subplot()
    if cut.ndim == 2:
        _draw(ax, cut, is_signed=True)
    else:
        ax.plot(cut[cut.dims[0]], cut)
        ax.set(xlabel=f"${cut.dims[0]}$", ylabel="$W$")
    places = {"t": cut.snapshot_time, **{axis: cut[axis] for axis in fixed}}
    ax.set_title(", ".join(f"${name}$ = {float(value):.4g}" for name, value in places.items()))
    return ax


def animate(
    run: xarray.Dataset,
    *,
    every: int = 1,
    fps: float = 12,
    same_scale: bool = False,
    ax: Any = None,
) -> "FuncAnimation":
    """The projections of every so many frames. It plays in a notebook, and `.save` stores it.

    The colours end at the peak of each frame, or with `same_scale` at that of all.
    """
    from matplotlib import animation, pyplot

    class Playable(animation.FuncAnimation):
        def _repr_html_(self) -> str:
            return self.to_jshtml()

    run = as_run(run)
    panels = _Panels(run, 0, ax)
    frames = range(0, run.sizes["frame_time"], every)
    if same_scale:
        for name in panels.images:
            panels.fixed_peaks[name] = max(float(abs(run[name][frame]).max()) for frame in frames)
    # A layout that followed the colour bars would make the pictures jump. So it is fixed, with room
    # for longer numbers.
    panels.figure.set_layout_engine("constrained", w_pad=0.2)
    panels.figure.draw_without_rendering()
    panels.figure.set_layout_engine("none")
    playable = Playable(panels.figure, panels.show, frames, interval=1000 / fps)
    if "inline" in pyplot.get_backend():
        pyplot.close(panels.figure)  # A notebook would show it a second time.
    return playable
