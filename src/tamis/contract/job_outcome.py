"""Whether a job that has ended lost anything, for every client to say alike."""

from typing import Any

# Nobody asked for these, as they did for `limit` and `max_depth`.
_CUT_SHORT = {
    "failed_page": "a page of a list, or a sitemap, that could not be read",
    "partial_page": "a page of the list that was not expanded to its end",
    "time_limit": "the server's time limit, TAMIS_JOB_HOURS",
    "size_limit": "the server's size limit, TAMIS_JOB_MIB",
}


def what_was_lost(job: dict[str, Any]) -> str | None:
    """A sentence, or None if the job did all that it was asked to. `job` is as the API gives it."""
    if job["status"] != "completed":
        return "The job was cancelled." if job["status"] == "cancelled" else "The job failed."
    if job["retryable"] or job["stopReason"] == "retryable_pages":
        return f"Pages that may be read on another try: {job['retryable'] or 'some'}."
    if cause := _CUT_SHORT.get(job["stopReason"]):
        return f"It was cut short by {cause}."
    if job["withheld"] > job["completed"]:
        counts = f"{job['withheld']}, against {job['completed']} read"
        return f"Most pages were refused or gave no data: {counts}."
    return None


def can_retry(job: dict[str, Any]) -> bool:
    return bool(job["status"] == "completed" and job["retryable"])
