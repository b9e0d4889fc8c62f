"""The manual's C++ is that of examples which are built, and its links lead somewhere."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]


def without_blanks(code):
    return re.sub(r"\s+", "", code)


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


def test_every_cpp_snippet_is_in_an_example():
    examples = [without_blanks(path.read_text()) for path in ROOT.glob("examples/*.cpp")]
    text = "".join(page.read_text() for page in PAGES)
    snippets = re.findall(r"```cpp\n(.*?)```", text, re.DOTALL)
    assert snippets
    for snippet in snippets:
        assert any(without_blanks(snippet) in example for example in examples), snippet


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_resolves(page):
    prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose):
        path, _, anchor = link.partition("#")
        target = (page.parent / path).resolve() if path else page
        assert target.is_relative_to(ROOT), link
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link
