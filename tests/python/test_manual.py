"""The manual's Python runs as it stands."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.mark.parametrize(
    ("page", "printed"),
    [("README.md", ["and 2 clusters"]), ("docs/python.md", ["and 3 clusters", "p_value"])],
)
def test_the_snippets_run(page, printed, capsys):
    snippets = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    for snippet, text in zip(snippets, printed, strict=True):
        exec(snippet, {})
        assert text in capsys.readouterr().out
