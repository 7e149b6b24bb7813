import re

import pytest
from rig import CHECKOUT, output

import cellblock

README = (CHECKOUT / "sdk/python/README.md").read_text()
EXAMPLES = re.findall(r"^```python\n(.*?)^```\n(?:```text\n(.*?)^```\n)?", README, re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("number", range(README.count("```python")))
def test_an_example_prints_what_it_says(number, tmp_path):
    source, printed = EXAMPLES[number]
    assert output(source, cwd=tmp_path) == (printed if number else "3\n")


def test_every_method_is_there():
    for kind in cellblock.Cellblock, cellblock.Session, cellblock.Jail, cellblock.Process:
        assert [name for name in vars(kind) if not name.startswith("_") and f"`{name}" not in README] == []
