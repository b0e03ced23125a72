"""Webcam gaze beside the pointer."""

from collections.abc import Sequence

from readsense_site.results.reports.page import BlockRow
from readsense_site.web import charts
from readsense_site.web.charts import Figure, axis, figure, plain


def beside_pointer(blocks: Sequence[BlockRow]) -> Figure:
    """In shares, since the camera may have been on for only some readers, or part of a visit."""

    def bars(name: str, seconds: list[float], colour: str) -> Figure:
        total_s = sum(seconds) or 1
        return {
            "type": "bar",
            "name": name,
            "x": [block.number for block in blocks],
            "y": [each / total_s for each in seconds],
            "customdata": [plain(block.text or block.kind.capitalize()) for block in blocks],
            "marker": {"color": colour},
            "hovertemplate": "%{customdata}<br>%{y:.0%} of the time",
        }

    return figure(
        bars("Pointer and scrolling", [block.dwell_s for block in blocks], charts.ORANGE),
        bars("Webcam gaze", [block.gaze_s or 0 for block in blocks], charts.BLUE),
        height=260,
        showlegend=True,
        legend={"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
        xaxis=axis("Passage, from the top of the page", dtick=1 if len(blocks) < 12 else None),
        yaxis=axis("Share of time", tickformat=".0%"),
    )
