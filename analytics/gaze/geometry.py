"""From a tracker's coordinates to pixels and to degrees of visual angle."""

from dataclasses import replace

import numpy as np

from analytics.arrays import Floats
from analytics.gaze.needs import Need
from analytics.gaze.recording import Screen, Unit

HREF_DISTANCE = 15_000
PIXEL_FIELDS = ("width_px", "height_px")
PHYSICAL_FIELDS = ("width_mm", "height_mm", "distance_mm")


def filled(screen: Screen, other: Screen) -> Screen:
    """With the other's values where it has none."""
    return replace(other, **{name: value for name, value in vars(screen).items() if value is not None})


def merged(of_file: Screen, given: Screen) -> Screen:
    screen = filled(given, of_file)
    if given.px_per_deg_x and not any(getattr(given, name) for name in PHYSICAL_FIELDS):
        return replace(screen, distance_mm=None)  # or the file's sizes would overrule the researcher
    return screen


def to_pixels(x: Floats, y: Floats, unit: Unit, screen: Screen) -> tuple[Floats, Floats] | None:
    if unit == "px":
        return x, y
    if unit == "screen" and screen.width_px and screen.height_px:
        return x * screen.width_px, y * screen.height_px
    return None


def to_degrees(x: Floats, y: Floats, unit: Unit, screen: Screen) -> tuple[Floats, Floats] | None:
    """The eye is taken to face the middle of the screen."""
    if unit == "deg":
        return x, y
    if unit == "href":
        return _angle(x, HREF_DISTANCE), _angle(y, HREF_DISTANCE)
    shares = (x, y) if unit == "screen" else None
    if unit == "px" and screen.width_px and screen.height_px:
        shares = x / screen.width_px, y / screen.height_px
    if shares and screen.width_mm and screen.height_mm and screen.distance_mm:
        return (
            _angle((shares[0] - 0.5) * screen.width_mm, screen.distance_mm),
            _angle((shares[1] - 0.5) * screen.height_mm, screen.distance_mm),
        )
    pixels = to_pixels(x, y, unit, screen)
    if pixels and screen.px_per_deg_x:
        return pixels[0] / screen.px_per_deg_x, pixels[1] / (screen.px_per_deg_y or screen.px_per_deg_x)
    return None


def need_for_degrees(unit: Unit, screen: Screen) -> Need | None:
    if to_degrees(np.empty(0), np.empty(0), unit, screen):
        return None
    return Need.SCREEN_GEOMETRY if unit in ("px", "screen") else Need.SCREEN_FRAME


def need_for_pixels(unit: Unit, screen: Screen) -> Need | None:
    if to_pixels(np.empty(0), np.empty(0), unit, screen):
        return None
    return Need.SCREEN_PIXELS if unit == "screen" else Need.SCREEN_FRAME


def _angle(offset: Floats, distance: float) -> Floats:
    return np.degrees(np.arctan(offset / distance))
