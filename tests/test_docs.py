"""The manual's commands run, and its links lead somewhere."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from tests.cli.running import cli

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


@pytest.fixture
def clone(neo4j, tmp_path, monkeypatch):
    (tmp_path / "docs").mkdir()
    shutil.copy(ROOT / "docs" / "club.pgn", tmp_path / "docs")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("webbrowser.open", lambda url: False)
    return tmp_path


def test_the_tutorial(clone):
    commands = [shlex.split(line) for line in "".join(blocks("tutorial.md", "sh")).splitlines()]
    assert {words[0] for words in commands} == {"chessgraph"}
    printed = "".join(cli(*words[1:]).stdout for words in commands)
    assert "400 added" in printed
    assert "Oak" in (clone / "club.html").read_text(encoding="utf-8")
    assert "Oak" in (clone / "club-report" / "index.html").read_text(encoding="utf-8")


def test_the_python_example(clone, dataset):
    (example,) = blocks("api.md", "python")
    names = {}
    exec(example.replace('"club"', repr(dataset)), names)
    assert len(names["leaders"]) == 10
    assert 0 < names["chances"]["p_white"][0] < 1


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in {
                re.sub(r"[^\w -]", "", one).lower().replace(" ", "-") for one in headings
            }
