"""Tables as Plotly figures. The browser draws the labels, so the server needs no Korean font."""

from collections.abc import Collection, Iterator, Mapping
from html import escape

import pandas as pd
import plotly.graph_objects as go

# These read on white and on black, and apart for the colour-blind.
COLOURS = ("#3b74e0", "#e8912d", "#1fa588", "#b565c9", "#d6556b", "#8a8f3c")
_PUBLISHED = "#8b93a1"
_HATCHED = {"shape": "/", "size": 5, "fgcolor": _PUBLISHED, "bgcolor": "rgba(139,147,161,.3)"}


def bars(
    table: pd.DataFrame,
    label: str,
    value: str,
    *,
    axis: str,
    horizontal: bool = False,
    published: Collection[str] = (),
    digits: int = 1,
) -> go.Figure:
    """Bars, grouped by the column `series` if there is one. Published series are grey and hatched.

    A column `{value}_interval` of pairs gives error bars, and a column `count` the number that
    stands beside a percentage.
    """
    figure = go.Figure()
    for name, colour, rows in _series(table, published):
        labels, values = rows[label].map(_plain).tolist(), rows[value].tolist()
        counts = rows["count"] if "count" in rows else [None] * len(rows)
        beside = ["" if pd.isna(n) else f"{' ' if horizontal else '<br>'}({n:,})" for n in counts]
        bar = go.Bar(
            name=_plain(name),
            x=values if horizontal else labels,
            y=labels if horizontal else values,
            orientation="h" if horizontal else "v",
            marker={"color": colour, "pattern": _HATCHED if name in published else None},
            text=[f"{n:,.{digits}f}{count}" for n, count in zip(values, beside, strict=True)],
            textposition="outside",
            textangle=0,
            cliponaxis=False,
            constraintext="none",
            textfont_size=None if horizontal or not any(beside) else 10,  # To fit a phone.
            hovertemplate=f"%{{{'y' if horizontal else 'x'}}}: %{{text}}",
        )
        if f"{value}_interval" in rows and rows[f"{value}_interval"].notna().all():
            low, high = zip(*rows[f"{value}_interval"], strict=True)
            whiskers = {
                "array": [top - mean for top, mean in zip(high, values, strict=True)],
                "arrayminus": [mean - bottom for bottom, mean in zip(low, values, strict=True)],
                "color": _PUBLISHED,
                "thickness": 1.5,
                "width": 3,
            }
            bar.update({"error_x" if horizontal else "error_y": whiskers})
            bar.update(textposition="inside", insidetextanchor="start", textfont_color="white")
            bar.update(constraintext="inside")
        figure.add_trace(bar)
    names = {"type": "category", "automargin": True}
    amounts: dict[str, object] = {"title": axis, "rangemode": "tozero"}
    if "count" in table:  # Room for the longer labels.
        amounts["range"] = [0, table[value].max() * 1.25]
    if not horizontal:
        return _finish(figure, 340, xaxis=names, yaxis=amounts)
    height = max(110 + table[label].nunique() * (8 + 15 * len(figure.data)), 340)
    return _finish(figure, height, xaxis=amounts, yaxis=names | {"autorange": "reversed"})


def histogram(table: pd.DataFrame, *, x_axis: str, y_axis: str) -> go.Figure:
    """Overlaid series of `length_counts`."""
    figure = go.Figure()
    for name, colour, rows in _series(table):
        figure.add_bar(
            name=_plain(name),
            x=rows["characters"].tolist(),
            y=rows["percent"].tolist(),
            marker_color=colour,
            opacity=0.65 if table["series"].nunique() > 1 else 1,
            hovertemplate="%{x}: %{y:.1f}%",
        )
    axes = {"xaxis": {"title": x_axis}, "yaxis": {"title": y_axis}}
    return _finish(figure, 340, barmode="overlay", bargap=0.05, **axes)


def errors_against_speed(totals: pd.DataFrame, *, x_axis: str, y_axis: str) -> go.Figure:
    """An analyzer that was replayed from a recording has no speed, and is left out."""
    timed = totals.dropna(subset="characters_per_second")
    points = go.Scatter(
        x=timed["characters_per_second"].tolist(),
        y=(100 * timed["subword"] / timed["questions"]).tolist(),
        text=timed["analyzer"].map(_plain).tolist(),
        mode="markers+text",
        textposition="top center",
        cliponaxis=False,
        marker={"color": COLOURS[0], "size": 13},
        hovertemplate="%{text}: %{y:.1f}%, %{x:,}<extra></extra>",
    )
    xaxis = {"title": x_axis, "type": "log", "dtick": "D2", "minorloglabels": "complete"}
    return _finish(go.Figure(points), 340, xaxis=xaxis, yaxis={"title": y_axis})


def coverage_curves(
    table: pd.DataFrame, thresholds: Mapping[str, float], *, x_axis: str, y_axis: str
) -> go.Figure:
    """A line for each series of `precision_by_coverage`, with a dot at the reader's threshold."""
    figure = go.Figure()
    for name, colour, rows in _series(table):
        answered = int((rows["threshold"] >= thresholds.get(name, 0)).sum())
        figure.add_scatter(
            name=_plain(name),
            x=rows["coverage"].tolist(),
            y=rows["precision"].tolist(),
            customdata=rows["threshold"].tolist(),
            mode="lines+markers",
            line_color=colour,
            marker={
                "size": [12 * (i == answered - 1) for i in range(len(rows))],
                "line_width": 0,
                "opacity": 1,
            },
            hovertemplate="≥ %{customdata:.2f}: %{x:.0f}% → EM %{y:.1f}",
        )
    xaxis, yaxis = {"title": x_axis, "range": [0, 102]}, {"title": y_axis, "range": [0, 104]}
    return _finish(figure, 340, xaxis=xaxis, yaxis=yaxis)


def differences(table: pd.DataFrame, *, axis: str) -> go.Figure:
    """Rows of `compare_cells` for one data set and metric, each with a `label`.

    A mark is grey for no difference and open for an oracle. The band is the seeds' spread.
    """
    colours = table["verdict"].map({"better": COLOURS[0], "worse": COLOURS[1]}).fillna(_PUBLISHED)
    figure = go.Figure()
    for row, colour in zip(table.fillna(0).to_dict("records"), colours, strict=True):
        gain, low, high = row["difference"], row["low"], row["high"]
        figure.add_scatter(
            x=[gain],
            y=[_plain(row["label"])],
            error_x={"array": [high - gain], "arrayminus": [gain - low], "color": colour},
            mode="markers",
            marker={"color": colour, "size": 11, "symbol": "diamond-open" if row["oracle"] else 0},
            hovertemplate=f"{gain:+.1f} ({low:+.1f} – {high:+.1f})<extra></extra>",
        )
    if (spread := table["seed_spread"].max()) > 0:
        figure.add_vrect(-spread, spread, fillcolor=_PUBLISHED, opacity=0.18, line_width=0)
    xaxis = {"title": axis, "zeroline": True, "zerolinecolor": _PUBLISHED, "showgrid": True}
    yaxis = {"type": "category", "automargin": True, "autorange": "reversed", "showgrid": False}
    _finish(figure, 110 + 34 * len(table), xaxis=xaxis, yaxis=yaxis)
    return figure.update_layout(showlegend=False, margin_t=12)


def loss_curves(table: pd.DataFrame, *, x_axis: str, y_axis: str) -> go.Figure:
    """A line for each run of `curves`. Dashes tell runs apart when the colours are used up."""
    figure = go.Figure()
    for number, (name, colour, rows) in enumerate(_series(table.assign(series=table["run"]))):
        figure.add_scatter(
            name=_plain(name),
            x=rows["trained_tokens"].tolist(),
            y=rows["loss"].tolist(),
            mode="lines" if len(rows) > 1 else "markers",
            line={"color": colour, "dash": ("solid", "dash", "dot")[number // len(COLOURS) % 3]},
            hovertemplate="%{x:,}: %{y:.3f}",
        )
    return _finish(figure, 380, xaxis={"title": x_axis}, yaxis={"title": y_axis})


def _series(
    table: pd.DataFrame, published: Collection[str] = ()
) -> Iterator[tuple[str, str, pd.DataFrame]]:
    groups = table.groupby("series", sort=False) if "series" in table else [("", table)]
    for number, (name, rows) in enumerate(groups):
        yield str(name), _PUBLISHED if name in published else COLOURS[number % len(COLOURS)], rows


def _plain(label: object) -> str:
    """Plotly takes tags and entities in a label for markup."""
    return escape(str(label), quote=False)


def _finish(figure: go.Figure, height: int, **layout: object) -> go.Figure:
    return figure.update_layout(
        height=height,
        margin={"l": 0, "r": 28, "t": 36, "b": 0},
        showlegend=len(figure.data) > 1,
        legend={"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom"},
        dragmode=False,  # On a phone, a drag scrolls the page.
        **layout,
    )
