"""What each saccade does in the text: go forward, go back, or sweep to the next line."""

import numpy as np

from analytics.arrays import Floats, Indices, Mask, Texts
from analytics.gaze.events import TrialEvents, neighbours, pick
from analytics.gaze.parameters import Direction
from analytics.gaze.recording import Fixations, Saccades

# Where lines are unknown, a return sweep goes back over this share of the text's width and lands lower.
SWEEP_SHARE = 0.4
SWEEP_DROP = 0.02  # of its length
RECENT_FIXATIONS = 200
SWEEP_DEG = 10.0  # where positions are unknown too


def rightward(saccades: Saccades) -> Floats:
    """1 for a mainly rightward saccade, -1 for a leftward one, 0 for a vertical one, else NaN."""
    dx, dy = saccades.end_x - saccades.start_x, saccades.end_y - saccades.start_y
    stated = np.select(
        [saccades.direction == name for name in ("right", "left", "up", "down")], [1, -1, 0, 0], np.nan
    )
    return np.where(np.isfinite(dx), np.sign(dx) * ~(np.abs(dy) > np.abs(dx)), stated)


def saccade_kinds(events: TrialEvents, direction: Direction, lines: Indices | None) -> Texts:
    """ "forward", "regression", "return_sweep" or "other". A sweep includes the correction that ends it."""
    fixations, saccades = events.fixations, events.saccades
    before, after = neighbours(saccades, fixations)
    onward = rightward(saccades) * (1 if direction == "ltr" else -1)
    if lines is None:
        line_step = _area_line_steps(fixations, before, after)
        line_step = np.where(
            np.isnan(line_step), _likely_sweeps(events, before, after) & (onward < 0), line_step
        )
    else:
        on_text = np.where(lines < 0, np.nan, lines)
        line_step = pick(on_text, after) - pick(on_text, before)
    sweep = (line_step > 0) & (onward < 0)
    sweep[1:] |= sweep[:-1] & (line_step[1:] == 0) & (onward[1:] < 0) & _shorter_than_last(saccades)
    back = (line_step < 0) | (line_step == 0) & (onward < 0)
    forward = (line_step > 0) | (line_step == 0) & (onward > 0)
    return np.select([sweep, back, forward], ["return_sweep", "regression", "forward"], "other")


def _area_line_steps(fixations: Fixations, before: Indices, after: Indices) -> Floats:
    """Up, level or down, by the interest areas that the vendor's software put the fixations in."""
    top, bottom = fixations.area_top, fixations.area_bottom
    middle = pick((top + bottom) / 2, after)
    step = (middle > pick(bottom, before)).astype(float) - (middle < pick(top, before))
    return np.where(np.isnan(middle + pick(top, before)), np.nan, step)


def _likely_sweeps(events: TrialEvents, before: Indices, after: Indices) -> Mask:
    fixations, saccades = events.fixations, events.saccades
    x, y = fixations.x, fixations.y
    if not np.isfinite(x).any():
        return saccades.amplitude_deg >= SWEEP_DEG
    length = np.abs(saccades.end_x - saccades.start_x)
    sweeps = length > SWEEP_SHARE * (np.nanmax(x) - np.nanmin(x))
    for i in np.flatnonzero(sweeps & (before >= 0) & (after >= 0)):
        # Lines can slope, so compare the landing with where the eye last was in that part of the screen.
        recent = np.arange(max(0, after[i] - RECENT_FIXATIONS), after[i])
        near = recent[np.abs(x[recent] - x[after[i]]) < length[i] / 3]
        earlier_y = np.median(y[near[-3:]]) if len(near) else y[before[i]]
        sweeps[i] = y[after[i]] - earlier_y > SWEEP_DROP * length[i]
    return sweeps


def _shorter_than_last(saccades: Saccades) -> Mask:
    length = np.abs(saccades.end_x - saccades.start_x)
    length = np.where(np.isnan(length), saccades.amplitude_deg, length)
    return length[1:] < length[:-1] / 2
