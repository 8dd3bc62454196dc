"""Runs each case of tests/scripts/**/*.test on each of its engines."""

import re

import pytest

from harness.player import Player, ScriptFailure
from harness.program import REPOSITORY
from harness.script import parse_cases

SCRIPTS = REPOSITORY / "tests" / "scripts"


def all_cases():
    for path in sorted(SCRIPTS.rglob("*.test")):
        script = path.relative_to(SCRIPTS).with_suffix("")
        for case in parse_cases(path.read_text(encoding="utf-8"), str(path.relative_to(REPOSITORY))):
            name = re.sub(r"\W+", "_", case.name)
            for engine in case.engines:
                yield pytest.param(engine, case, id=f"{script}:{name}-{engine}")


@pytest.mark.parametrize("project, case", all_cases(), indirect=["project"])
def test_script(project, case):
    project.sql("CREATE SCHEMA stage")
    try:
        Player(project).play(case.steps)
    except ScriptFailure as failure:
        raise pytest.fail.Exception(str(failure), pytrace=False) from None
