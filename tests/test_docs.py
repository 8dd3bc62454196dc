"""Runs the `console` blocks of each page under docs/, in order and in one empty folder, and compares what they show.

A command starts with "$ " and goes on over lines that start with "> ". The lines after it are its standard output.
UPDATE_DOCS=1 also writes the actual output into the pages that differ.
"""
import os
import re
import subprocess

import pytest

from harness.program import PATIENCE_SECONDS, PROGRAM, REPOSITORY

BLOCK = re.compile(r"^```console\n(.*?)^```", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ .*\n(?:> .*\n)*", re.MULTILINE)
PAGES = [page for page in sorted((REPOSITORY / "docs").rglob("*.md")) if BLOCK.search(page.read_text())]


class Terminal:
    """Each command gets a shell of its own, which starts in the folder where the last one ended."""

    def __init__(self, scratch):
        self.folder = scratch / "home"
        self.folder.mkdir()
        (scratch / "tidemark").symlink_to(PROGRAM)
        self.last_folder = scratch / "last_folder"
        self.env = {**os.environ, "PATH": f"{scratch}:{os.environ['PATH']}", "LAST_FOLDER": str(self.last_folder)}

    def enter(self, shown):
        command = re.sub(r"(?m)^[$>] ", "", shown)
        done = subprocess.run(["bash", "-euo", "pipefail", "-c", f'{command}pwd > "$LAST_FOLDER"'], cwd=self.folder,
                              env=self.env, capture_output=True, text=True, timeout=PATIENCE_SECONDS)
        assert done.returncode == 0, f"{shown}{done.stdout}{done.stderr}"
        self.folder = self.last_folder.read_text().removesuffix("\n")
        return shown + re.sub(r"(?m) +$", "", done.stdout)

    def replay(self, block):
        return "```console\n" + "".join(self.enter(shown) for shown in COMMAND.findall(block[1])) + "```"


def without_durations(text):
    """A run's table ends each line with its seconds."""
    return re.sub(r"(?m)^(\S+ +(?:loaded|unchanged) .*?) +[\d.]+$", r"\1", text)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_print_what_the_page_shows(page, tmp_path):
    shown = page.read_text()
    actual = BLOCK.sub(Terminal(tmp_path).replay, shown)
    if os.environ.get("UPDATE_DOCS") and without_durations(actual) != without_durations(shown):
        page.write_text(actual)
    assert without_durations(actual) == without_durations(shown)


def test_the_tutorial_is_one_of_the_pages():
    assert REPOSITORY / "docs" / "tutorial.md" in PAGES
