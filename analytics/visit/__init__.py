"""One student on one page: the wire format, the Visit type, page geometry and text anchors."""
