"""Shares each moment among the blocks on the screen, by how likely each was to be looked at."""

import numpy as np

from analytics.arrays import Floats, Mask
from analytics.jit import kernel
from analytics.pointer.moments import MOMENT_MS, Moments, latest
from analytics.pointer.screen import Screens
from analytics.visit.scene import BOTTOM, LEFT, MAX_BLOCKS_ON_SCREEN, RIGHT, TOP, Views
from analytics.visit.wire import Rows

# The eyes keep to a band across the reading column: high on a fresh page or after scrolling back, and lower
# after scrolling on. As fractions of the screen:
BAND_HIGH, BAND_LOW, BAND_SPREAD = 0.3, 0.55, 0.25
# A screen that is held for long is read all over. After this time, half of the looking is spread evenly.
EVEN_AFTER_MS = 20_000
# The eyes are also near a moving pointer, a little ahead of it. After a rest this long, half as much.
POINTER_WEIGHT, POINTER_LEAD_MS, POINTER_FADE_MS = 0.8, 400, 2_000
POINTER_SPREAD_X_PX, POINTER_SPREAD_Y_PX = 200, 60
# A block whose shares add up to less than one fixation was not looked at.
FIXATION_S = 0.2


def share_time(
    moments: Moments,
    scrolling: Mask,
    on_menu: Mask,
    views: Views,
    screens: Screens,
    accounts: Rows,
    totals: Floats,
) -> None:
    """Adds each moment's seconds to `totals[its account, block]`. The account -1 earns nothing.

    Blocks outside the reading earn only while the pointer is `on_menu`.
    """
    scrolled = moments.scroll_px != 0
    band = np.where(moments.scroll_px[latest(scrolled)] > 0, BAND_LOW, BAND_HIGH)
    held_ms = moments.since_ms(scrolling | moments.opens)
    evenness = held_ms / (held_ms + EVEN_AFTER_MS)

    # A finger that drags the page says nothing of where the eyes are.
    points = moments.present & ~(moments.touching & scrolling)
    weight = points * POINTER_WEIGHT / (1 + moments.since_ms(moments.moved) / POINTER_FADE_MS)
    ahead = np.minimum(np.arange(len(weight)) + POINTER_LEAD_MS // MOMENT_MS, len(weight) - 1)
    x, y = moments.x[ahead], moments.y[ahead]
    _share(
        views, screens, band, evenness, weight[ahead], x, y, on_menu[ahead], moments.seconds, accounts, totals
    )


@kernel
def _mass(low: float, high: float, centre: float, spread: float) -> float:
    """The part of a bell curve between two places. Its tails are heavy, as those of gaze are."""
    low, high = low - centre, high - centre
    return (high / np.sqrt(spread**2 + high**2) - low / np.sqrt(spread**2 + low**2)) / 2


@kernel
def _share(
    views: Views,
    screens: Screens,
    band: Floats,
    evenness: Floats,
    pointer_weight: Floats,
    x: Floats,
    y: Floats,
    on_menu: Mask,
    seconds: Floats,
    accounts: Rows,
    totals: Floats,
) -> None:
    pieces, fill, blocks, seen = views.pieces, screens.fill, views.blocks, views.seen
    room = np.zeros((4, MAX_BLOCKS_ON_SCREEN))
    in_band, on_screen, near, likely = room[0], room[1], room[2], room[3]
    last_view, last_x, last_y = -1, np.nan, np.nan
    for moment in range(len(seconds)):
        if accounts[moment] < 0:
            continue
        view, weight, even = views.of_moment[moment], pointer_weight[moment], evenness[moment]
        first, count = views.starts[view], views.starts[view + 1] - views.starts[view]
        if view != last_view:
            width, height = seen[view, 2], seen[view, 3]
            for place in range(count):
                piece = first + place
                top, bottom = pieces[piece, TOP], pieces[piece, BOTTOM]
                column = _mass(
                    pieces[piece, LEFT], pieces[piece, RIGHT], screens.column_x[view], BAND_SPREAD * width
                )
                column *= fill[piece]
                in_band[place] = column * _mass(top, bottom, band[moment] * height, BAND_SPREAD * height)
                on_screen[place] = column * (bottom - top) / height
            last_view, last_x = view, np.nan
        if weight > 0 and (x[moment] != last_x or y[moment] != last_y):
            last_x, last_y = x[moment], y[moment]
            for place in range(count):
                piece = first + place
                near[place] = _mass(
                    pieces[piece, LEFT], pieces[piece, RIGHT], last_x - seen[view, 0], POINTER_SPREAD_X_PX
                ) * _mass(
                    pieces[piece, TOP], pieces[piece, BOTTOM], last_y - seen[view, 1], POINTER_SPREAD_Y_PX
                )

        total = 0.0
        for place in range(count):
            likely[place] = (1 - weight) * ((1 - even) * in_band[place] + even * on_screen[place])
            if fill[first + place] > 0 or on_menu[moment]:
                likely[place] += weight * near[place]
            total += likely[place]
        if total > 0:
            scale = seconds[moment] / total
            for place in range(count):
                totals[accounts[moment], blocks[first + place]] += scale * likely[place]
