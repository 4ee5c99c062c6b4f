import itertools

import pytest

import chessgraph


@pytest.fixture
def write(tmp_path):
    """Puts text in a new file, and gives its path."""
    numbers = itertools.count(1)

    def write(*texts):
        path = tmp_path / f"file{next(numbers)}.txt"
        path.write_text("".join(texts), encoding="utf-8")
        return path

    return write


@pytest.fixture
def load(dataset, write):
    """Loads text, as a file, into the test's dataset."""
    return lambda *texts, **options: chessgraph.load(write(*texts), dataset=dataset, **options)
