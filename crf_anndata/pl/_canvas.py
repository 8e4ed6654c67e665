"""Figures laid out in inches, which with dozens of panels is far quicker than a layout engine."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ._text import LINE, NORMAL, SMALL, widest

INK, GREY, FAINT = "#1a1a1a", "#5f5f5f", "#dddddd"
MARGIN = 0.12
_PRINT_DPI = 300

Save = str | os.PathLike[str] | None
Panels = Axes | Sequence[Axes] | np.ndarray | None


class _Figure(Figure):
    def _repr_html_(self) -> Any:
        """A notebook shows a returned figure, and when the cell ends all open ones: so close it."""
        if "inline" in plt.get_backend():
            plt.close(self)
        return super()._repr_html_()


def new_figure(width: float, height: float) -> Figure:
    return plt.figure(figsize=(width, height), layout="none", FigureClass=_Figure)


def add_panel(figure: Figure, left: float, top: float, width: float, height: float) -> Axes:
    """Place a panel by its distances from the figure's top left corner."""
    across, down = figure.get_size_inches()
    box = (left / across, 1 - (top + height) / down, width / across, height / down)
    return styled(figure.add_axes(box))


def panel_or(
    ax: Axes | None, width: float, height: float, margins: tuple[float, float, float, float]
) -> Axes:
    """The caller's panel, or a new figure's only one. Margins are left, top, right, bottom."""
    if ax is not None:
        return given_panels(ax, 1)[0]
    left, top, right, bottom = margins
    figure = new_figure(left + width + right, top + height + bottom)
    return add_panel(figure, left, top, width, height)


def given_panels(ax: Panels, count: int) -> list[Axes]:
    panels = list(np.ravel(np.array(ax, dtype=object)))
    if len(panels) != count or not all(isinstance(panel, Axes) for panel in panels):
        raise ValueError(
            f"This figure has {count} panel(s), so ax must be {count} matplotlib Axes, not "
            f"{len(panels)} of type {type(panels[0]).__name__ if panels else 'None'}."
        )
    return [styled(panel) for panel in panels]


def styled(ax: Axes) -> Axes:
    ax.grid(False)
    for side, spine in ax.spines.items():
        spine.set(visible=side in ("left", "bottom"), color=GREY, linewidth=0.6)
    ax.tick_params(labelsize=SMALL, length=2.5, width=0.6, pad=2, color=GREY, labelcolor=INK)
    return ax


def set_title(ax: Axes, text: str, *, pad: float = 4, **style: Any) -> None:
    style = {"loc": "left", "fontsize": NORMAL, "color": INK, **style}
    # With y given, matplotlib skips measuring the panel's other text at each draw.
    ax.set_title(text, y=1, pad=pad, **style)


def set_labels(ax: Axes, *, x: str = "", y: str = "") -> None:
    ax.set_xlabel(x, fontsize=NORMAL, color=INK, labelpad=3)
    ax.set_ylabel(y, fontsize=NORMAL, color=INK, labelpad=3)


def size_of(ax: Axes) -> tuple[float, float]:
    return ax.bbox.width / ax.figure.dpi, ax.bbox.height / ax.figure.dpi


def add_colorbar(ax: Axes, shown: ScalarMappable, label: str) -> None:
    """To the right of a panel, from its top."""
    width, height = size_of(ax)
    length = min(1.1 / height, 1)
    bar = ax.inset_axes((1 + 0.15 / width, 1 - length, 0.1 / width, length))
    draw_scale(bar, shown, label, "vertical")


def draw_scale(bar: Axes, shown: ScalarMappable, label: str, orientation: str) -> None:
    ticks = MaxNLocator(4, integer=True)
    scale = bar.figure.colorbar(shown, cax=bar, ticks=ticks, orientation=orientation)
    scale.set_label(label, fontsize=SMALL, color=INK, labelpad=2)
    bar.spines[:].set_visible(False)
    bar.tick_params(labelsize=SMALL, length=2, width=0.6, pad=2)


def name_columns(ax: Axes, names: list[str], cell: float) -> None:
    """Tick labels, each upright if it fits and else on its side."""
    ax.set_xticks(range(len(names)), names)
    for label in ax.get_xticklabels():
        label.set_rotation(90 if depth_of([label.get_text()], cell) > LINE else 0)


def depth_of(names: list[str], cell: float) -> float:
    """The room that :func:`name_columns` takes."""
    return LINE if widest(names) <= cell - 0.03 else max(widest(names), 1.01 * LINE)


def finish(ax: Axes, *, own: bool, show: bool | None, save: Save) -> Figure:
    """Save and show. Unasked, a window opens only for a figure of our own that is not saved."""
    figure: Any = ax.figure.figure  # the root, also from a subfigure
    if save is not None:
        with plt.rc_context({"pdf.fonttype": 42, "svg.fonttype": "none"}):  # text stays editable
            figure.savefig(save, dpi=_PRINT_DPI)
    has_window = figure.canvas.required_interactive_framework is not None
    if show or (show is None and own and save is None and has_window):
        plt.show()
    elif own and save is not None:
        plt.close(figure)  # or a loop that saves would pile them up
    return figure
