from tamis.cli.options import AsJson
from tamis.cli.output import note, show_json, show_table
from tamis.client.connection import Connection, Exchange
from tamis.contract.home import home_folder


def doctor(json: AsJson = False) -> None:
    """Say what works on this machine, and how to get the rest."""
    with Connection() as connection:
        diagnosis = connection.send(Exchange("GET", "/v1/doctor"))
        endpoint = connection.endpoint
    if json:
        return show_json(diagnosis)
    note("No server is running; asked a private one." if endpoint.private else endpoint.url)
    rows = [[f["name"], "yes" if f["ok"] else "no", f["detail"]] for f in diagnosis["findings"]]
    if endpoint.is_local:
        rows.append(["data folder", "yes", home_folder()])
    return show_table(["part", "works", "detail"], rows)
