"""Results as a Markdown table, or as JSON."""
import json
import os
import platform
from dataclasses import asdict

from bench.trials import Result

HEADINGS = ["Workload", "Engine", "Contender", "Seconds", "Peak MB", "Time / Tidemark", "Memory / Tidemark"]


def as_table(results: list[Result]) -> str:
    rows = [HEADINGS] + [cells(result) for result in results]
    widths = [max(map(len, column)) for column in zip(*rows)]
    rows.insert(1, ["-" * width for width in widths])
    lines = ["| " + " | ".join(cell.ljust(width) for cell, width in zip(row, widths)) + " |" for row in rows]
    problems = [f"\n{each.workload} on {each.engine}, {each.contender}: {each.problem}"
                for each in results if each.problem]
    return "\n".join(lines + problems)


def cells(result: Result) -> list[str]:
    figures = [(result.seconds, "{:.3f}"), (result.peak_mb, "{:,.0f}"),
               (result.time_ratio, "{:.1f}x"), (result.memory_ratio, "{:.1f}x")]
    shown = ["" if figure is None else form.format(figure) for figure, form in figures]
    return [result.workload, result.engine, result.contender, *shown]


def as_json(results: list[Result], scale: float, repeats: int) -> str:
    machine = {"architecture": platform.machine(), "cores": len(os.sched_getaffinity(0))}
    return json.dumps({"scale": scale, "repeats": repeats, "machine": machine,
                       "results": [asdict(result) for result in results]}, indent=2)
