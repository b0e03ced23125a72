"""One student on one page: the wire format, the Visit type, page geometry and text anchors."""

from analytics.visit.blocks import Block, BlockKind
from analytics.visit.scene import Anchors
from analytics.visit.visit import Visit

__all__ = ["Anchors", "Block", "BlockKind", "Visit"]
