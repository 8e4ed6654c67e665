"""A colour for each cluster. Figures also name every cluster, so none relies on colour alone."""

from __future__ import annotations

import numpy as np
from matplotlib.colors import to_hex, to_rgb

from .. import _result

# After Okabe and Ito, and Paul Tol. Ordered so that neighbours differ without red or green cones.
_HUES = ["#0072b2", "#e69f00", "#d989b5", "#882255", "#56b4e9", "#d55e00", "#332288", "#009e73"]


def mixed(color: str, amount: float) -> np.ndarray:
    """Towards white for an amount up to 1, towards black for one down to -1."""
    rgb = np.array(to_rgb(color))
    return rgb + amount * (1 - rgb if amount > 0 else rgb)


def palette(count: int) -> list[str]:
    """Once the hues are used up they return, darker and lighter in turn."""
    steps = max(-(-count // len(_HUES)) // 2, 1)
    colors = []
    for index in range(count):
        turn, hue = divmod(index, len(_HUES))
        amount = (turn + 1) // 2 / steps * (-0.36 if turn % 2 else 0.35)
        colors.append(to_hex(tuple(mixed(_HUES[hue], amount))))
    return colors


def cluster_colors(result: _result.Result) -> dict[str, str]:
    """The stored colours, or new ones, which are stored."""
    names = [str(name) for name in result.labels.astype("category").cat.categories]
    colors = _result.read_colors(result.adata, result.key)
    if len(colors) < len(names):
        # By place among all the model's clusters, so that a subset is coloured like the whole.
        known = result.clusters if set(names) <= set(result.clusters) else names
        default = dict(zip(known, palette(len(known)), strict=True))
        colors = [default[name] for name in names]
        _result.write_colors(result.adata, result.key, colors)
    return dict(zip(names, map(to_hex, colors), strict=False))
