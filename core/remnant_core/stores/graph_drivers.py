"""Choose the graph's driver."""

from remnant_core.postgres.database import Database
from remnant_core.settings import Settings
from remnant_core.stores.graph import Graph
from remnant_core.stores.graph_postgres import PostgresGraph


def open_graph(settings: Settings, database: Database) -> Graph:
    """Connections are made when they are first needed."""
    if settings.neo4j_url is None:
        return PostgresGraph(database)
    from remnant_core.stores.graph_neo4j import Neo4jGraph  # the driver is slow to import

    return Neo4jGraph(settings.neo4j_url, settings.neo4j_user, settings.neo4j_password, settings.neo4j_database)
