"""Puts results between the markers of a Markdown page, and their chart beside it."""
from pathlib import Path

from bench.chart import as_chart
from bench.report import as_table
from bench.results import Results
from bench.workloads import GROUPS

BEGIN = "<!-- begin: written by scripts/bench --publish -->"
END = "<!-- end -->"
CHARTED_GROUP = "targets"


def publish(results: Results, page: Path) -> None:
    before, _, rest = page.read_text().partition(BEGIN)
    _, found, after = rest.partition(END)
    if not found:
        raise SystemExit(f"error: {page} needs the line {BEGIN} and, after it, {END}")
    parts = [f"Measured under {results.machine}."]
    for group, workloads in GROUPS.items():
        shown = results.of([each.name for each in workloads])
        if not shown:
            continue
        parts.append(f"### {group.capitalize()}")
        if group == CHARTED_GROUP:
            chart = page.with_suffix(".svg")
            chart.write_text(as_chart([each for each in shown if not results.problem(each)]))
            parts.append(f"![Seconds that each contender took]({chart.name})")
        parts.append(as_table(results, shown))
    page.write_text("\n\n".join([before + BEGIN, *parts, END + after]))
