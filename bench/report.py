"""Results as Markdown tables."""
from bench.results import Result, Results

HEADINGS = ["Workload", "Engine", "Contender", "Scale", "Trials", "Seconds", "Peak MB",
            "Time / Tidemark", "Memory / Tidemark", "Growth"]


def as_table(results: Results, shown: list[Result]) -> str:
    """Columns that would be empty are left out, and problems follow the table."""
    columns = [column for column in zip(HEADINGS, *(cells(results, each) for each in shown)) if any(column[1:])]
    widths = [max(map(len, column)) for column in columns]
    rows = list(zip(*columns))
    rows.insert(1, tuple("-" * width for width in widths))
    lines = ["| " + " | ".join(cell.ljust(width) for cell, width in zip(row, widths)) + " |" for row in rows]
    problems = [f"\n{each.workload} on {each.engine}, {each.contender}: {problem}"
                for each in shown if (problem := results.problem(each))]
    return "\n".join(lines + problems)


def cells(results: Results, result: Result) -> list[str]:
    names = [result.workload, result.engine, result.contender, "" if result.scale == 1 else f"{result.scale:g}"]
    if results.problem(result):
        return [*names, "", "failed", "", "", "", ""]
    tidemark, tenth = results.tidemark(result), results.tenth(result)
    return [*names, str(result.trials), f"{result.seconds:.3f}", f"{result.peak_mb:,.0f}",
            f"{result.seconds / tidemark.seconds:.2f}x" if tidemark else "",
            f"{result.peak_mb / tidemark.peak_mb:.2f}x" if tidemark else "",
            f"{result.seconds / tenth.seconds:.1f}x" if tenth else ""]
