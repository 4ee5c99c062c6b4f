"""The server that the tests share."""

import os

from neo4j import GraphDatabase

from chessgraph._server.endpoint import named_endpoint


def test_the_shared_server_has_gds_and_is_the_one_that_commands_find(neo4j):
    named = named_endpoint()
    assert (named.uri, named.password) == (neo4j.uri, neo4j.password)
    with GraphDatabase.driver(named.uri, auth=(named.user, named.password)) as driver:
        assert driver.execute_query("RETURN gds.version()").records[0][0].startswith("2.")


def test_the_users_home_is_out_of_reach():
    assert "chessgraph-tests-" in os.environ["CHESSGRAPH_HOME"]
