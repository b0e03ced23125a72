"""What a page needs to play a visit back. It holds no gaze, and does not tell mouse from touch or pen."""

from typing import Any

import numpy as np

from analytics.visit.visit import Visit
from analytics.visit.wire import CLICK, POINTER_GONE, Rows, Table


def replay_data(visit: Visit) -> dict[str, Any]:
    """Lists of rows in the wire tables' column order, with blocks as indices into `visit.blocks`.

    `known` rows are start and end; `pointer`, `clicks` and `gone` rows are t, x, y.
    """
    tables, actions = visit.tables, visit.tables[Table.ACTIONS]
    boxes, lines = _one_element_per_block(visit)
    lists = {
        "known": visit.known,
        "viewport": tables[Table.VIEWPORT],
        "visibility": tables[Table.VISIBILITY],
        "frames": tables[Table.FRAMES],
        "scroll": tables[Table.SCROLL],
        "boxes": boxes,
        "lines": lines,
        "pointer": visit.pointer,
        "clicks": actions[actions[:, 1] == CLICK][:, [0, 2, 3]],
        "gone": actions[actions[:, 1] == POINTER_GONE][:, [0, 2, 3]],
    }
    return {"duration_ms": visit.duration_ms} | {name: rows.tolist() for name, rows in lists.items()}


def _one_element_per_block(visit: Visit) -> tuple[Rows, Rows]:
    """When a page redraws a block, the old element's removal must not hide the new one."""
    boxes, lines = visit.tables[Table.BOXES].copy(), visit.tables[Table.LINES].copy()
    blocks = visit.element_blocks[boxes[:, 1]]
    kept, shown_by = np.ones(len(boxes), bool), {}
    shared = np.bincount(visit.element_blocks + 1)[blocks + 1] > 1
    for row in np.flatnonzero(shared).tolist():
        if boxes[row, 6] > 0:
            shown_by[blocks[row]] = boxes[row, 1]
        else:
            kept[row] = shown_by.get(blocks[row]) == boxes[row, 1]
    boxes[:, 1] = blocks

    # Of two elements' lines at one time, keep the later element's.
    sets = lines[:, 0].astype(np.int64) << 32 | visit.element_blocks[lines[:, 1]]
    unique_sets, of_line = np.unique(sets, return_inverse=True)
    newest = np.zeros(len(unique_sets), lines.dtype)
    np.maximum.at(newest, of_line, lines[:, 1])
    lines = lines[lines[:, 1] == newest[of_line]]
    lines[:, 1] = visit.element_blocks[lines[:, 1]]
    return boxes[kept], lines
