"""Plays a visit's geometry forward, to say what was on the screen and what lay under a point.

All kernels that share the scene are in this file, since Numba's cache misses changes in other files.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from analytics.arrays import Floats, Mask
from analytics.jit import kernel
from analytics.visit.wire import MAX_FRAMES, Rows

# Far above any real screen or block. They bound the work that a forged visit can cause.
MAX_BLOCKS_ON_SCREEN = 500
MAX_LINES = 1_000  # in a block with more, height stands in for the text run
MAX_OVERLAPS = 4
MAX_PIECES = 3_000_000

# A piece is the part of a block that is on the screen: its edges in pixels from the corner of what is seen,
# then the same edges as fractions of the block's whole box.
LEFT, TOP, RIGHT, BOTTOM, FROM_X, FROM_Y, TO_X, TO_Y = range(8)

_GROUP = 32  # neighbouring elements share a bounding range, so that a long page is not searched in full
_MIXED, _EMPTY, _STALE = -1, -2, -3
_FAR = 1e18


class Geometry(NamedTuple):
    """The wire tables that place blocks, in order of time, and what each element is."""

    scroll: Rows
    viewport: Rows
    frames: Rows
    boxes: Rows
    lines: Rows  # rows of one time and element are adjacent
    element_blocks: Rows
    element_rtl: Rows
    element_is_text: Mask


class Anchors(NamedTuple):
    """Places that mean the same on any screen. Fractions are NaN where they do not apply."""

    block: Rows  # an index into visit.blocks, or -1
    text_fraction: Floats  # in text: how far along its lines, laid end to end
    x_fraction: Floats  # of the block's box; use these two for figures and tables
    y_fraction: Floats
    frame: Rows  # the frame that held the block, or -1
    is_blank: Mask  # in a text block, but on none of its lines


class Views(NamedTuple):
    """What was on the screen. Moments between which nothing moved share a view."""

    of_moment: Rows
    seen: Floats  # (views, 4): left, top, width and height of the part of the layout viewport that is seen
    starts: Rows  # view v has the pieces from starts[v] up to starts[v + 1]
    blocks: Rows
    frames: Rows
    pieces: NDArray[np.float32]


class _Scene(NamedTuple):
    played: Rows  # rows applied so far from scroll, viewport, frames, boxes and lines
    next_change_ms: Floats
    screen: Floats  # left, top, right and bottom of the layout viewport, then of the part seen
    offsets: Floats  # per frame: its scroll
    frames: Floats  # per frame: parent (-1 until defined), left, top, width, height
    origins: Floats
    clips: Floats
    layers: Rows  # fixed and sticky frames are drawn over what scrolls beneath them
    boxes: Floats  # per element: frame, left, top, right, bottom
    line_rows: Rows  # per element: its range of rows in the lines table
    groups: Floats  # per group: its one frame or a marker, top, bottom
    shown: Rows  # the elements on the screen
    corners: Floats  # for each of those: its box, then its clipped box


@kernel
def _new_scene(geometry: Geometry) -> _Scene:
    elements, count = len(geometry.element_blocks), 2
    for row in range(len(geometry.frames)):
        count = max(count, geometry.frames[row, 1] + 1)
    clips = np.zeros((MAX_FRAMES, 4))
    clips[:, 0], clips[:, 2] = _FAR, -_FAR
    return _Scene(
        np.zeros(5, np.int64),
        np.full(1, -np.inf),
        np.array([-_FAR, -_FAR, _FAR, _FAR, 0.0, 0.0, 0.0, 0.0]),
        np.zeros((MAX_FRAMES, 2)),
        np.full((count, 5), -1.0),
        np.zeros((MAX_FRAMES, 2)),
        clips,
        np.zeros(MAX_FRAMES, np.int64),
        np.zeros((elements, 5)),
        np.zeros((elements, 2), np.int64),
        np.full((elements // _GROUP + 1, 3), float(_STALE)),
        np.zeros(MAX_BLOCKS_ON_SCREEN, np.int64),
        np.zeros((MAX_BLOCKS_ON_SCREEN, 8)),
    )


@kernel
def _play(geometry: Geometry, scene: _Scene, t_ms: float) -> None:
    """Applies every row up to and including this time."""
    scroll, viewport, frames, boxes, lines = geometry[:5]
    played, screen = scene.played, scene.screen
    while played[0] < len(scroll) and scroll[played[0], 0] <= t_ms:
        row = played[0]
        if scroll[row, 1] != 1:
            scene.offsets[scroll[row, 1], 0] = scroll[row, 2]
            scene.offsets[scroll[row, 1], 1] = scroll[row, 3]
        played[0] += 1
    while played[1] < len(viewport) and viewport[played[1], 0] <= t_ms:
        for axis in range(2):
            screen[4 + axis] = viewport[played[1], 3 + axis]
            screen[6 + axis] = screen[4 + axis] + viewport[played[1], 5 + axis]
            screen[axis] = min(0.0, screen[4 + axis])
            screen[2 + axis] = max(viewport[played[1], 1 + axis], screen[6 + axis])
        played[1] += 1
    while played[2] < len(frames) and frames[played[2], 0] <= t_ms:
        for column in range(5):
            scene.frames[frames[played[2], 1], column] = frames[played[2], 2 + column]
        played[2] += 1
    while played[3] < len(boxes) and boxes[played[3], 0] <= t_ms:
        row, element = played[3], boxes[played[3], 1]
        scene.boxes[element, 0] = boxes[row, 3]
        for axis in range(2):
            scene.boxes[element, 1 + axis] = boxes[row, 4 + axis]
            scene.boxes[element, 3 + axis] = scene.boxes[element, 1 + axis] + boxes[row, 6 + axis]
        scene.groups[element // _GROUP, 0] = _STALE
        played[3] += 1
    while played[4] < len(lines) and lines[played[4], 0] <= t_ms:
        row, element = played[4], lines[played[4], 1]
        if row == 0 or lines[row - 1, 0] != lines[row, 0] or lines[row - 1, 1] != element:
            scene.line_rows[element, 0] = row
        scene.line_rows[element, 1] = row + 1
        played[4] += 1

    scene.next_change_ms[0] = np.inf
    for index, table in enumerate((scroll, viewport, frames, boxes, lines)):
        if played[index] < len(table):
            scene.next_change_ms[0] = min(scene.next_change_ms[0], table[played[index], 0])


@kernel
def _place_frames(scene: _Scene) -> None:
    frames, origins, clips = scene.frames, scene.origins, scene.clips
    for edge in range(4):
        clips[0, edge] = clips[1, edge] = scene.screen[edge]
    origins[0, 0], origins[0, 1] = -scene.offsets[0, 0], -scene.offsets[0, 1]
    scene.layers[1] = MAX_FRAMES
    for frame in range(2, len(frames)):
        parent, unclipped = int(frames[frame, 0]), frames[frame, 3] < 0
        if parent < 0:
            continue
        scene.layers[frame] = scene.layers[parent] + unclipped
        for axis in range(2):
            corner = origins[parent, axis] + frames[frame, 1 + axis]
            origins[frame, axis] = corner - scene.offsets[frame, axis]
            low, high = clips[parent, axis], clips[parent, 2 + axis]
            if not unclipped:
                low, high = max(low, corner), min(high, corner + frames[frame, 3 + axis])
            clips[frame, axis], clips[frame, 2 + axis] = low, high


@kernel
def _find_shown(scene: _Scene) -> int:
    """Fills `shown` and `corners`, and says how many there are."""
    _place_frames(scene)
    boxes, groups, origins, clips = scene.boxes, scene.groups, scene.origins, scene.clips
    shown, corners, count = scene.shown, scene.corners, 0
    for group in range(len(groups)):
        members = range(group * _GROUP, min((group + 1) * _GROUP, len(boxes)))
        if groups[group, 0] == _STALE:
            frame, top, bottom = _EMPTY, _FAR, -_FAR
            for element in members:
                if boxes[element, 3] > boxes[element, 1]:
                    own = int(boxes[element, 0])
                    frame = own if frame in (_EMPTY, own) else _MIXED
                    top, bottom = min(top, boxes[element, 2]), max(bottom, boxes[element, 4])
            groups[group, 0], groups[group, 1], groups[group, 2] = frame, top, bottom
        frame = int(groups[group, 0])
        if frame == _EMPTY:
            continue
        if frame != _MIXED:
            shift = origins[frame, 1]
            if groups[group, 1] + shift >= clips[frame, 3] or groups[group, 2] + shift <= clips[frame, 1]:
                continue
        for element in members:
            frame = int(boxes[element, 0])
            top, bottom = boxes[element, 2] + origins[frame, 1], boxes[element, 4] + origins[frame, 1]
            if min(bottom, clips[frame, 3]) <= max(top, clips[frame, 1]):
                continue
            left, right = boxes[element, 1] + origins[frame, 0], boxes[element, 3] + origins[frame, 0]
            if min(right, clips[frame, 2]) <= max(left, clips[frame, 0]):
                continue
            shown[count] = element
            corners[count, 0], corners[count, 4] = left, max(left, clips[frame, 0])
            corners[count, 1], corners[count, 5] = top, max(top, clips[frame, 1])
            corners[count, 2], corners[count, 6] = right, min(right, clips[frame, 2])
            corners[count, 3], corners[count, 7] = bottom, min(bottom, clips[frame, 3])
            count += 1
            if count == MAX_BLOCKS_ON_SCREEN:
                return count
    return count


@kernel
def _along_lines(lines: Rows, first: int, end: int, x: float, y: float, rtl: bool) -> tuple[float, bool]:
    """The fraction of the text run at the nearest place (NaN with no lines), and whether no line is there."""
    if end - first > MAX_LINES:
        return np.nan, False
    run, found, nearest, missed = 0.0, np.nan, np.inf, False
    for row in range(first, end):
        left, top = float(lines[row, 2]), float(lines[row, 3])
        width, height = float(lines[row, 4]), float(lines[row, 5])
        inside = min(max(x - left, 0.0), width)
        # The line at this height wins however short it is, then the box nearest along it, then, where
        # tightly set lines overlap, the one whose middle is nearest.
        off_middle = abs(y - top - height / 2)
        outside = 1e6 * max(off_middle - height / 2, 0.0) + 1e2 * abs(x - left - inside)
        if outside + off_middle < nearest:
            nearest, missed = outside + off_middle, outside > 0
            found = run + (width - inside if rtl else inside)
        run += width
    return found / run if run > 0 else np.nan, missed


@kernel
def locate_in_order(geometry: Geometry, t_ms: Floats, x: Floats, y: Floats, slack_px: float) -> Anchors:
    """Times must not fall."""
    scene, count, points = _new_scene(geometry), 0, len(t_ms)
    blocks, frames, blank = np.full(points, -1), np.full(points, -1), np.zeros(points, np.bool_)
    along, across, down = np.full(points, np.nan), np.full(points, np.nan), np.full(points, np.nan)
    shown, corners, screen, boxes, layers = (
        scene.shown,
        scene.corners,
        scene.screen,
        scene.boxes,
        scene.layers,
    )
    lines, line_rows, rtl = geometry.lines, scene.line_rows, geometry.element_rtl
    for point in range(points):
        if not np.isfinite(t_ms[point] + x[point] + y[point]):
            continue
        if t_ms[point] >= scene.next_change_ms[0]:
            _play(geometry, scene, t_ms[point])
            count = _find_shown(scene)
        px, py = x[point], y[point]
        if not (screen[0] <= px <= screen[2] and screen[1] <= py <= screen[3]):
            continue

        # The nearest block; of those under the point, the one on top, with a line there, and smallest.
        hit, best, fraction, searched = -1, (np.inf, 0, False, 0.0), np.nan, 0
        for place in range(count):
            # A box holds its top and left edges only, so that neighbours share no pixel.
            dy = max(corners[place, 5] - py, py - corners[place, 7] + 1e-6, 0.0)
            if dy > slack_px:
                continue
            dx = max(corners[place, 4] - px, px - corners[place, 6] + 1e-6, 0.0)
            distance, element = dx * dx + dy * dy, shown[place]
            if distance > min(slack_px * slack_px, best[0]):
                continue
            searched = searched + 1 if distance == best[0] else 1
            if searched > MAX_OVERLAPS:
                continue
            left, top = corners[place, 0], corners[place, 1]
            own, missed = _along_lines(
                lines, line_rows[element, 0], line_rows[element, 1], px - left, py - top, rtl[element] > 0
            )
            area = (corners[place, 2] - left) * (corners[place, 3] - top)
            rank = (distance, -layers[int(boxes[element, 0])], missed, area)
            if rank < best:
                hit, best, fraction = place, rank, own
        if hit < 0:
            continue

        element, left, top = shown[hit], corners[hit, 0], corners[hit, 1]
        blocks[point], frames[point] = geometry.element_blocks[element], int(boxes[element, 0])
        across[point] = min(max((px - left) / (corners[hit, 2] - left), 0.0), 1.0)
        down[point] = min(max((py - top) / (corners[hit, 3] - top), 0.0), 1.0)
        if geometry.element_is_text[element]:
            along[point] = down[point] if np.isnan(fraction) else fraction
            blank[point] = best[2]
    return Anchors(blocks, along, across, down, frames, blank)


@kernel
def views_in_order(geometry: Geometry, t_ms: Floats, stride: int, room: int) -> tuple[bool, Views]:
    """Looks again at every `stride`-th moment. The flag says whether there was room for all pieces."""
    scene = _new_scene(geometry)
    screen, corners = scene.screen, scene.corners
    of_moment, starts = np.zeros(len(t_ms), np.int64), np.zeros(len(t_ms) + 1, np.int64)
    seen, pieces = np.empty((len(t_ms), 4)), np.empty((room, 8), np.float32)
    blocks, frames = np.empty(room, np.int32), np.empty(room, np.int32)
    views, used, complete = 0, 0, True
    for moment in range(len(t_ms)):
        if t_ms[moment] >= scene.next_change_ms[0] and moment % stride == 0:
            _play(geometry, scene, t_ms[moment])
            count = _find_shown(scene)
            if used + count > room:
                complete = False
                break
            for place in range(count):
                is_seen = True
                for axis in range(2):
                    low = max(corners[place, 4 + axis], screen[4 + axis])
                    high = min(corners[place, 6 + axis], screen[6 + axis])
                    corner, size = corners[place, axis], corners[place, 2 + axis] - corners[place, axis]
                    is_seen = is_seen and high > low
                    pieces[used, LEFT + axis] = low - screen[4 + axis]
                    pieces[used, RIGHT + axis] = high - screen[4 + axis]
                    pieces[used, FROM_X + axis] = (low - corner) / size
                    pieces[used, TO_X + axis] = (high - corner) / size
                blocks[used] = geometry.element_blocks[scene.shown[place]]
                frames[used] = int(scene.boxes[scene.shown[place], 0])
                used += is_seen
            for axis in range(2):
                seen[views, axis], seen[views, 2 + axis] = (
                    screen[4 + axis],
                    screen[6 + axis] - screen[4 + axis],
                )
            views += 1
            starts[views] = used
        of_moment[moment] = views - 1
    return complete, Views(
        of_moment, seen[:views], starts[: views + 1], blocks[:used], frames[:used], pieces[:used]
    )


def views_at(geometry: Geometry, t_ms: Floats) -> Views:
    """Times must not fall. A crowded page that never stops moving is sampled more coarsely."""
    room = min(MAX_PIECES, len(t_ms) * min(len(geometry.element_blocks), MAX_BLOCKS_ON_SCREEN))
    stride = 1
    while True:
        complete, views = views_in_order(geometry, t_ms, stride, room)
        if complete:
            return views
        stride *= 4
