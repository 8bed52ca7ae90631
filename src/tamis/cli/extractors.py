from tamis.cli.output import show_table
from tamis.client.connection import Connection, Exchange


def extractors() -> None:
    """List the stored extractors."""
    with Connection() as connection:
        found = connection.send(Exchange("GET", "/v1/extractors"))["extractors"]
    show_table(["id", "site", "version"], [[e["id"], e["site"], e["version"]] for e in found])
