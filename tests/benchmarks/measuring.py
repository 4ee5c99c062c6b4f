"""The time and peak memory of a command, as a process of its own."""

import json
import subprocess
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass

import psutil

from tests.cli.running import COMMAND


@dataclass(frozen=True)
class Measured:
    seconds: float
    megabytes: float
    answer: object

    def __str__(self):
        return f"{self.seconds:6.1f} s {self.megabytes:6.0f} MB"


def measure(*arguments):
    """Memory is the resident size, read twenty times a second."""
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as errors:
        began, peak = time.perf_counter(), 0
        command = [*COMMAND, *map(str, arguments), "--json"]
        with subprocess.Popen(command, stdout=out, stderr=errors) as process:
            watched = psutil.Process(process.pid)
            while process.poll() is None:
                with suppress(psutil.NoSuchProcess):
                    peak = max(peak, watched.memory_info().rss)
                time.sleep(0.05)
        seconds = time.perf_counter() - began
        out.seek(0)
        errors.seek(0)
        assert process.returncode == 0, errors.read().decode()
        return Measured(seconds, peak / 1e6, json.load(out))
