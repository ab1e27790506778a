"""A map of a few words for each series, with labels that keep clear of each other."""

import unicodedata
from typing import Any

import numpy as np
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from study_report.markup import one_line
from study_report.panes import grid
from study_report.scores import Array
from study_report.study import Study

FONT_POINTS = 8
DOT_POINTS = 2.5  # The room that a dot keeps around its centre.


def half_size(label: str) -> Array:
    """In points. The browser draws East Asian letters, which our font lacks, a full em wide."""
    width = text_to_path.get_text_width_height_descent(
        label, FontProperties(size=FONT_POINTS), ismath=False
    )[0]
    wide = sum(unicodedata.east_asian_width(letter) in "WF" for letter in label)
    return np.array([width + 0.45 * FONT_POINTS * wide + 3, 1.3 * FONT_POINTS]) / 2


def place_labels(dots: Array, halves: Array, pane: Array) -> list[Array | None]:
    """Each label's centre: the free place nearest to its dot, or None if the pane is full."""
    angles = np.radians([0, 180, 90, 270, 45, 135, 315, 225, 22, 158, 338, 202, 68, 112, 292, 248])
    directions = np.stack([np.cos(angles), np.sin(angles)], 1)
    to_edge = directions / np.abs(directions).max(1, keepdims=True)
    gaps = np.arange(DOT_POINTS + 0.5, pane.max(), 4)[:, None, None]
    centres, sizes = dots, np.full_like(dots, DOT_POINTS)
    places: list[Array | None] = []
    for dot, half in zip(dots, halves, strict=True):
        tries = (dot + to_edge * (half + gaps)).reshape(-1, 2)
        tries = tries[((tries >= half) & (tries <= pane - half)).all(1)]
        free = tries[~(np.abs(tries[:, None] - centres) < sizes + half).all(2).any(1)]
        places.append(free[0] if len(free) else None)
        if len(free):
            centres, sizes = np.vstack([centres, free[0]]), np.vstack([sizes, half])
    return places


def label_dots(pane: Any, words: list[str], points: Array) -> None:
    dots = pane.transData.transform(points) - pane.bbox.min
    halves = np.array([half_size(word) for word in words])
    places = place_labels(dots, halves, pane.bbox.size)
    to_data = pane.transData.inverted().transform
    for word, dot, half, place in zip(words, dots, halves, places, strict=True):
        if place is None:
            continue
        position = to_data(place + pane.bbox.min)
        pane.text(*position, word, size=FONT_POINTS, ha="center", va="center")
        edge = np.clip(dot, place - half, place + half)
        if np.linalg.norm(edge - dot) > 2 * DOT_POINTS:
            ends = to_data(np.array([dot, edge]) + pane.bbox.min)
            pane.plot(*ends.T, color="0.5", linewidth=0.5, zorder=0, scalex=False, scaley=False)


def word_maps(study: Study) -> tuple[Any, str] | None:
    models = [m for m in study.best_of_each_series.models if m.cells[0]["columns"] > 1]
    if len(study.models) <= 6:
        models = [m for m in study.models if m.cells[0]["columns"] > 1]
    if not models or len(words := list(map(one_line, models[0].cells[0]["map"]))) < 3:
        return None
    side = 3.7 * max(1, len(words) / 40) ** 0.5
    title = "Word map, by principal components"
    figure, panes = grid(title, [model.label for model in models], (side, side))
    maps = []
    for pane, model in zip(panes, models, strict=True):
        vectors = np.array(list(model.cells[0]["map"].values()))
        left, sizes, _ = np.linalg.svd(vectors - vectors.mean(0), full_matrices=False)
        maps.append(left[:, :2] * sizes[:2])
        shares = 100 * sizes**2 / (np.sum(sizes**2) or 1)
        pane.scatter(*maps[-1].T, s=7)
        pane.set(xticks=[], yticks=[])
        pane.set_xlabel(f"component 1 ({shares[0]:.0f}% of variance)")
        pane.set_ylabel(f"component 2 ({shares[1]:.0f}% of variance)")
        pane.margins(0.15)
    figure.draw_without_rendering()
    figure.set_layout_engine("none")  # The labels are placed for the panes as they now stand.
    for pane, points in zip(panes, maps, strict=True):
        label_dots(pane, words, points)
    chosen = (
        "The words are those of the setting map-words."
        if study.facts["tests"]["map_words"]
        else "These are frequent words that come in bursts in the text, as content words do."
    )
    return figure, (
        "The words' unit vectors at the first seed, projected on their first two principal "
        f"components (PCA). Each pane has its own axes, so compare groups, not places. {chosen}"
    )
