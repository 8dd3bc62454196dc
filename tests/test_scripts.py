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
            for engine, source in case.settings():
                setting = f"{source}_to_{engine}" if source else engine
                yield pytest.param(engine, source, case, id=f"{script}:{name}-{setting}")


@pytest.mark.parametrize("project, source, case", all_cases(), indirect=["project", "source"])
def test_script(project, source, case):
    project.sql("CREATE SCHEMA stage")
    try:
        Player(project, source).play(case.steps)
    except ScriptFailure as failure:
        raise pytest.fail.Exception(str(failure), pytrace=False) from None
