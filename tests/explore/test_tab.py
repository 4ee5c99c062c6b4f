"""The browser tests' own helper must be able to fail."""

import pytest

from tests.browser import find_chromium, is_outside, open_tab


def test_a_script_error_fails_the_test(tmp_path):
    page = tmp_path / "broken.html"
    page.write_text("<script>missing()</script>")
    with pytest.raises(AssertionError, match="missing is not defined"), open_tab() as tab:
        tab.page.goto(page.as_uri())


def test_only_files_and_loopback_are_inside():
    inside = ["file:///a.html", "data:,", "http://127.0.0.1:1/", "ws://localhost:1", "http://[::1]"]
    outside = ["https://fonts.invalid/a.css", "http://127.0.0.1.invalid/", "file://share.invalid/a"]
    assert [url for url in inside + outside if is_outside(url)] == outside


@pytest.mark.parametrize(("ci", "outcome"), [("true", pytest.fail), ("", pytest.skip)])
def test_no_chromium_skips_except_in_ci(monkeypatch, tmp_path, ci, outcome):
    monkeypatch.setenv("CHROMIUM", str(tmp_path / "absent"))
    monkeypatch.setenv("CI", ci)
    with pytest.raises(outcome.Exception, match="Chromium was not found"):
        find_chromium()
