"""Follows a job to its end, into its output, and keeps what `tamis jobs resume` needs."""

import json
import os
import sys
import time
from dataclasses import asdict, dataclass, field
from pathlib import Path
from urllib.parse import quote

import typer
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from tamis.cli.jobs.folder import Folder
from tamis.cli.jobs.sinks import ChunkLines, Csv, Json, JsonLines, Sink
from tamis.cli.output import note, warn
from tamis.client.connection import Connection, Exchange, segment
from tamis.contract.errors import InvalidRequest, Unavailable
from tamis.contract.home import home_folder

_BY_SUFFIX = {".jsonl": "jsonl", ".ndjson": "jsonl", ".csv": "csv"}
_POLL_SECONDS = 0.2
FAILURES_SHOWN = 10
_WEBHOOK_POLLS = 100
_CUT_SHORT = {
    "limit": "the page limit; raise --limit for more",
    "max_depth": "the depth limit; raise --max-depth for more",
    "failed_page": "a page of the list that could not be read",
    "time_limit": "the server's time limit, TAMIS_JOB_HOURS",
    "size_limit": "the server's size limit, TAMIS_JOB_MIB",
}


@dataclass
class Plan:
    """What to do with a job's results."""

    kind: str = "jsonl"
    output: str | None = None
    allow_local: bool = False
    origin: str = ""
    inputs: list[dict[str, str]] = field(default_factory=list)
    cursor: str = "0"  # of lines already printed; a file is written again from the start

    def aim(self, output: Path | None, kind: str | None) -> None:
        """Refuses an output that cannot be written, before any work."""
        if kind not in (None, "jsonl", "csv", "markdown", "chunks"):
            raise InvalidRequest("--as takes jsonl, csv, markdown or chunks.")
        if output is None or str(output) in ("-", "/dev/stdout"):
            if kind == "markdown":
                raise InvalidRequest("Markdown files need a folder: add --output FOLDER.")
            self.kind, self.output = kind or "jsonl", None
            return
        output = output.expanduser().absolute()
        if not kind and not output.is_dir() and output.suffix in (".json", ".xlsx", ".txt", ".md"):
            raise InvalidRequest(f"{output.name}: name a .jsonl file, a .csv file or a folder.")
        self.kind = kind or _BY_SUFFIX.get(output.suffix.lower(), "markdown")
        if output.exists() and output.is_dir() != (self.kind == "markdown"):
            raise InvalidRequest(
                f"{output} is {'a folder' if output.is_dir() else 'a file'} already."
            )
        nearest = next(path for path in (output, *output.parents) if path.exists())
        if not os.access(nearest, os.W_OK) or (nearest != output and not nearest.is_dir()):
            raise InvalidRequest(f"Cannot write to {output}.")
        self.output = str(output)

    def sink(self) -> Sink:
        path = Path(self.output) if self.output else None
        if path:
            path.parent.mkdir(parents=True, exist_ok=True)
            if self.kind == "markdown":
                return Folder(path, self.origin)
        if self.kind == "chunks":
            return ChunkLines(path)
        return Csv(path, self.inputs) if self.kind == "csv" else JsonLines(path)


def job_path(job_id: str, rest: str = "") -> str:
    return f"/v1/jobs/{segment(job_id)}{rest}"


def plans_folder() -> Path:
    return home_folder() / "outputs"


def plan_file(job_id: str) -> Path:
    return plans_folder() / f"{quote(job_id, safe='')}.json"


def _save(job_id: str, plan: Plan) -> None:
    home_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    plans_folder().mkdir(mode=0o700, exist_ok=True)
    draft = plan_file(job_id).with_suffix(".draft")
    draft.write_text(json.dumps(asdict(plan)))
    draft.replace(plan_file(job_id))


def follow(connection: Connection, job_id: str, plan: Plan) -> None:
    job = None
    try:
        _save(job_id, plan)
        sink = plan.sink()
        try:
            job = _collect(connection, job_id, plan, sink)
        finally:
            sink.close(job)
    except (KeyboardInterrupt, Unavailable, OSError) as cause:
        if isinstance(cause, BrokenPipeError):
            connection.send(Exchange("POST", job_path(job_id, "/cancel")))
            plan_file(job_id).unlink()
            raise
        if not isinstance(cause, KeyboardInterrupt):
            note(str(cause))
        state = "is paused" if connection.endpoint.private else "is still on the server"
        note(f"The job {state}. Continue with: tamis jobs resume {job_id}")
        raise typer.Exit(130 if isinstance(cause, KeyboardInterrupt) else 1) from None
    plan_file(job_id).unlink(missing_ok=True)
    see_webhook_off(connection, job_path(job_id, "/deliveries"))
    _report(job)


def _collect(connection: Connection, job_id: str, plan: Plan, sink: Sink) -> Json:
    columns = [
        BarColumn(),
        MofNCompleteColumn(),
        TextColumn("{task.description}"),
        TimeElapsedColumn(),
    ]
    shares_terminal = plan.output is None and sys.stdout.isatty()
    hidden = shares_terminal or not sys.stderr.isatty()
    is_printing = plan.output is None and plan.kind in ("jsonl", "chunks")
    cursor: str | None = plan.cursor if is_printing else "0"
    failures = 0
    with Progress(
        *columns,
        console=Console(stderr=True),
        transient=True,
        disable=hidden,
        redirect_stdout=False,
    ) as progress:
        bar = progress.add_task("", total=None)
        while True:
            query = {"cursor": cursor, "limit": 500}
            page = connection.send(Exchange("GET", job_path(job_id, "/results"), query=query))
            try:
                for result in page["results"]:
                    sink.add(result)
                    plan.cursor = str(int(plan.cursor) + is_printing)
                    if "error" in result and (failures := failures + 1) <= FAILURES_SHOWN:
                        note(f"failed: {result['url']}: {result['error']['message']}")
            finally:
                if is_printing and page["results"]:
                    _save(job_id, plan)
            job: Json = connection.send(Exchange("GET", job_path(job_id)))
            if (cursor := page["nextCursor"]) is None:
                return job
            state = f"{job['status']}, {job['failed']} failed"
            done = job["completed"] + job["failed"]
            progress.update(bar, total=job["total"] or None, completed=done, description=state)
            if len(page["results"]) < 500:
                time.sleep(_POLL_SECONDS)


def see_webhook_off(connection: Connection, log_path: str) -> None:
    """A private server ends with this command, so give it time for the first attempt."""
    for _ in range(_WEBHOOK_POLLS if connection.endpoint.private else 0):
        log = connection.send(Exchange("GET", log_path))["deliveries"]
        if not log or log[0]["state"] == "delivered":
            return
        if log[0]["attempts"]:
            warn(["The webhook failed. It is tried again while `tamis serve` runs."])
            return
        time.sleep(_POLL_SECONDS)


def _report(job: Json) -> None:
    warn(job["warnings"])
    note(f"{job['id']} {job['status']}: {job['completed']} pages read, {job['failed']} failed.")
    if bound := _CUT_SHORT.get(job["stopReason"]):
        note(f"It was cut short by {bound}.")
    if job["status"] != "completed" or (job["failed"] and not job["completed"]):
        raise typer.Exit(1)
