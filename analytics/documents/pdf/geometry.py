"""Boxes on a page, in points from its top left corner."""

from collections.abc import Iterable
from typing import NamedTuple, Self


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def around(cls, boxes: Iterable["Box"]) -> Self:
        lefts, tops, rights, bottoms = zip(*boxes, strict=True)
        return cls(min(lefts), min(tops), max(rights), max(bottoms))

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def area(self) -> float:
        return self.width * self.height

    def touches(self, other: "Box", slack: float = 0) -> bool:
        return (
            max(self.left, other.left) < min(self.right, other.right) + slack
            and max(self.top, other.top) < min(self.bottom, other.bottom) + slack
        )

    def holds_centre_of(self, other: "Box") -> bool:
        x, y = (other.left + other.right) / 2, (other.top + other.bottom) / 2
        return self.left <= x <= self.right and self.top <= y <= self.bottom
