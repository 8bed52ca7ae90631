from typing import Annotated

from typer import Argument

from tamis.cli.groups import group
from tamis.cli.inputs import read_json
from tamis.cli.jobs.follow import Plan, follow, job_path, plan_file, plans_folder
from tamis.cli.jobs.start import Output, OutputKind
from tamis.cli.options import AllowLocal, AsJson
from tamis.cli.output import note, show_json, show_table
from tamis.client.connection import Connection, Exchange, send_once
from tamis.contract.errors import InvalidRequest

jobs = group("List, resume, download, cancel and delete crawls and batches.", bare="list")

JobId = Annotated[str, Argument(metavar="ID")]
_COLUMNS = ["id", "kind", "status", "completed", "failed", "total", "stopReason", "url"]


@jobs.command("list")
def list_jobs(json: AsJson = False) -> None:
    """The newest jobs."""
    reply = send_once(Exchange("GET", "/v1/jobs"))
    if json:
        show_json(reply)
    else:
        rows = [["" if job[c] is None else job[c] for c in _COLUMNS] for job in reply["jobs"]]
        show_table(_COLUMNS, rows)


@jobs.command()
def show(job_id: JobId) -> None:
    """One job, as JSON."""
    show_json(send_once(Exchange("GET", job_path(job_id))))


@jobs.command()
def resume(
    job_id: Annotated[str | None, Argument(metavar="[ID]", help="By default, the latest.")] = None,
    allow_local: AllowLocal = False,
) -> None:
    """Continue an interrupted crawl or batch, into the same output."""
    if job_id is None:
        latest = max(plans_folder().glob("*.json"), key=lambda p: p.stat().st_mtime, default=None)
        if latest is None:
            raise InvalidRequest("No job was interrupted here. Name one: tamis jobs resume ID")
        job_id = latest.stem
    plan = Plan(**read_json(plan_file(job_id))) if plan_file(job_id).exists() else Plan()
    plan.allow_local |= allow_local
    _take_on(job_id, plan)


@jobs.command()
def results(
    job_id: JobId, output: Output = None, kind: OutputKind = None, allow_local: AllowLocal = False
) -> None:
    """Write a job's results, waiting for it to end."""
    plan = Plan(**read_json(plan_file(job_id))) if plan_file(job_id).exists() else Plan()
    plan.allow_local, plan.cursor = plan.allow_local or allow_local, "0"
    plan.aim(output, kind)
    _take_on(job_id, plan)


def _take_on(job_id: str, plan: Plan) -> None:
    with Connection(allow_local=plan.allow_local) as connection:
        connection.send(Exchange("POST", job_path(job_id, "/resume")))
        follow(connection, job_id, plan)


@jobs.command()
def cancel(job_id: JobId) -> None:
    """Stop a job, keeping its results."""
    note(f"{job_id} is {send_once(Exchange('POST', job_path(job_id, '/cancel')))['status']}.")


@jobs.command()
def delete(job_id: JobId) -> None:
    """Delete a job and its results."""
    plan_file(job_id).unlink(missing_ok=True)
    send_once(Exchange("DELETE", job_path(job_id)))
    note(f"Deleted {job_id}.")
