from collections.abc import Mapping, Sequence

from readsense_site.web import charts
from readsense_site.web.charts import Figure, axis, figure

# From the newest version back.
LINES = (
    {"color": charts.BLUE},
    {"color": charts.ORANGE, "dash": "dash"},
    {"color": charts.GREY, "dash": "dot"},
)


def reach_by_version(reach: Mapping[int, Sequence[float]]) -> Figure:
    curves = [
        {
            "type": "scatter",
            "mode": "lines",
            "name": f"Version {number}",
            "y": list(reach[number]),
            "line": line,
            "hovertemplate": "%{y:.0%} got at least %{x}% through",
        }
        for number, line in zip(sorted(reach, reverse=True), LINES, strict=False)
    ]
    return figure(
        *curves,
        height=280,
        showlegend=len(curves) > 1,
        xaxis=axis("Way through the reading, by words", ticksuffix="%", range=[0, 100]),
        yaxis=axis("Readers who got this far", tickformat=".0%", range=[0, 1.03]),
    )
