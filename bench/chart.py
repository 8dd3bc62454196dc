"""Results as an SVG bar chart: a row of panels for each workload, and a column for each engine."""
from html import escape

from bench.results import Result
from bench.sites import ENGINES
from bench.workload import TIDEMARK

MARGIN = 16
LINE = 18
PANEL_WIDTH = 420
LABEL_WIDTH = 80
LONGEST_BAR = 260


def text(x: float, y: float, words: str, weight: str = "normal") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" font-weight="{weight}">{escape(words)}</text>'


def panel(results: list[Result], left: int, top: int) -> list[str]:
    """Bars start at zero, and the slowest fills the panel."""
    slowest = max(each.seconds for each in results)
    shapes = [text(left, top, f"{results[0].workload} on {results[0].engine}", "bold")]
    for line, result in enumerate(results, 1):
        x, y = left + LABEL_WIDTH, top + line * LINE
        length = max(1, LONGEST_BAR * result.seconds / slowest)
        colour = "#0b6e99" if result.contender == TIDEMARK else "#a9b1b8"
        shapes += [text(left, y, result.contender),
                   f'<rect x="{x}" y="{y - 11}" width="{length:.1f}" height="13" fill="{colour}"/>',
                   text(x + length + 6, y, f"{result.seconds:.2f} s")]
    return shapes


def as_chart(results: list[Result]) -> str:
    shapes: list[str] = []
    top = MARGIN + LINE
    for workload in dict.fromkeys(each.workload for each in results):
        panels = [[each for each in results if (each.workload, each.engine) == (workload, engine)]
                  for engine in ENGINES]
        for column, bars in enumerate(panels):
            if bars:
                shapes += panel(bars, MARGIN + column * PANEL_WIDTH, top)
        top += (max(map(len, panels)) + 2) * LINE
    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{MARGIN + len(ENGINES) * PANEL_WIDTH}" height="{top}"'
        ' font-family="sans-serif" font-size="12">',
        "<title>Seconds that each contender took</title>",
        '<rect width="100%" height="100%" fill="white"/>', *shapes, "</svg>\n"])
