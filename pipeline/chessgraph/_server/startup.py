"""Wait for a launched server to answer, or say why it does not."""

import re
import time
from pathlib import Path

import psutil

from chessgraph._errors import ServerError
from chessgraph._server.endpoint import Endpoint
from chessgraph._server.processes import alive, listening_ports

_LISTEN_SECONDS = 900  # Recovery from a crash comes first, and grows with the data.
_ANSWER_SECONDS = 30


def wait_until_listening(process: psutil.Process, ports: set[int]) -> bool:
    """False if the process ends first. Asking the process, not the ports, rules out a stranger."""
    deadline = time.monotonic() + _LISTEN_SECONDS
    while alive(process) and time.monotonic() < deadline:
        if ports <= listening_ports(process):
            return True
        time.sleep(0.1)
    return False


def wait_until_answering(process: psutil.Process, endpoint: Endpoint, password_file: Path) -> bool:
    """False if the process ends first, or is up with a database that failed to open."""
    from neo4j import GraphDatabase
    from neo4j.exceptions import AuthError, DriverError, Neo4jError

    deadline = time.monotonic() + _ANSWER_SECONDS
    with GraphDatabase.driver(endpoint.uri, auth=(endpoint.user, endpoint.password)) as driver:
        while alive(process) and time.monotonic() < deadline:
            try:
                with driver.session(database=endpoint.database) as session:
                    session.run("RETURN gds.version()").consume()
                return True
            except AuthError as error:
                raise ServerError(
                    f"The private Neo4j refuses the password in {password_file}. Put the right "
                    "one there, or delete that file to get a new one: the games are kept."
                ) from error
            except (DriverError, Neo4jError):
                time.sleep(0.2)
    return False


def lost_a_port(log_file: Path) -> bool:
    return bool(re.search("BindException|already in use", _text(log_file)))


def failure(log_file: Path) -> ServerError:
    """The error for a server that did not start, with the deepest cause in its log."""
    text = _text(log_file)
    causes = re.findall(r"(?:^Caused by:| ERROR) +(.+)", text, re.MULTILINE)
    cause = (causes or text.strip().splitlines() or ["it ended without a word"])[-1]
    if re.search("OutOfMemory|heap|[Mm]emory configuration|insufficient memory", text):
        advice = "Free some memory, or set CHESSGRAPH_HEAP to a size that fits"
    else:
        advice = "Check that the machine has free disk and memory, then try again"
    return ServerError(
        f"Neo4j did not start: {cause.strip()[:300].rstrip('.')}. {advice}. "
        f"Its logs are in {log_file.parent}."
    )


def _text(log_file: Path) -> str:
    return log_file.read_text(encoding="utf-8", errors="replace") if log_file.exists() else ""
