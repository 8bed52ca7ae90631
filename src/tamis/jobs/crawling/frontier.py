"""A job's pages, from waiting to done. Every change is made under the lock on the job's row, so
each page gives one result, whichever nodes work on it and however they die."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from sqlalchemy import Connection, Row, bindparam, func, insert, select, update

from tamis.contract.jobs import StopReason
from tamis.jobs.crawling.basis import Basis
from tamis.jobs.mapping.scope import Candidate
from tamis.store.tables.jobs import frontier, jobs, results

WAITING, CLAIMED, DONE = 0, 1, 2
HELD = 3  # read, and its links followed; its node has the result in memory
_CHUNK = 500
_page = frontier.c
_in_job = _page.job_id == bindparam("job")
_this = _in_job & (_page.key == bindparam("page"))
_waiting = _in_job & (_page.state == WAITING)

# Built once: building a statement costs more than running it.
_LOCK_JOB = select(jobs).where(jobs.c.id == bindparam("job")).with_for_update()
_SAVE_JOB = update(jobs).where(jobs.c.id == bindparam("job"))
_CHANGE = update(frontier).where(_this)
_ADD, _ADD_RESULT = insert(frontier), insert(results)
_KNOWN = select(_page.key, _page.depth, _page.state).where(
    _in_job, _page.key.in_(bindparam("keys", expanding=True))
)
_CLAIMS = select(_page.key, _page.node).where(_in_job, _page.state == CLAIMED)
_HELD = select(_page.key, _page.node).where(_in_job, _page.state == HELD)
_URL = select(_page.url).where(_this)
_NEXT_ORIGIN = select(func.min(_page.origin)).where(_waiting, _page.origin > bindparam("after"))
_NEXT_PAGES = (
    select(_page.key, _page.url, _page.origin, _page.depth, _page.inputs, _page.visited_depth)
    .where(_waiting, _page.origin == bindparam("of"))
    .order_by(_page.depth, _page.position)
    .limit(bindparam("most"))
)


@dataclass(frozen=True, slots=True)
class Claim:
    key: str
    url: str
    origin: str
    depth: int
    inputs: list[int] | None = None
    visited_depth: int | None = None  # if set, it has its result, and only its links are wanted


@dataclass(slots=True)
class Outcome:
    claim: Claim
    body: bytes | None  # None: the page gives no result
    failed: bool = False
    is_absent: bool = False  # a 404, which is how some lists end
    credits: float = 0
    final_url: str | None = None
    final_key: str | None = None  # where a redirect led
    content_key: str | None = None  # if an earlier page had it, this one is a repeat
    links: Sequence[Candidate] = ()
    link_depth: int = 0
    breaks_chain: bool = False  # it failed, and alone knew the list's next page
    too_deep: bool = False  # the links are past `maxDepth`
    basis: Basis | None = None  # if an extractor answered or refused


class Frontier:
    """One transaction's view of one job. `save` writes the job's counters back."""

    def __init__(self, connection: Connection, job: Row[Any]) -> None:
        self._connection = connection
        self._id = {"job": job.id}
        self.job = job
        self.counts = {
            name: getattr(job, name)
            for name in (
                "discovered",
                "skipped",
                "completed",
                "failed",
                "size",
                "credits",
                "cut_by",
            )
        }

    @classmethod
    def lock(cls, connection: Connection, job_id: str) -> "Frontier | None":
        """None if the job has ended or is gone."""
        job = connection.execute(_LOCK_JOB, {"job": job_id}).first()
        return cls(connection, job) if job and job.status in ("queued", "running") else None

    @property
    def given(self) -> int:
        return int(self.counts["completed"] + self.counts["failed"])

    @property
    def room(self) -> int:
        """Pages that may still be added: more than the limit, since some turn out to be repeats."""
        return int(2 * self.job.page_limit + 100 - self.counts["discovered"])

    def save(self, **changes: Any) -> None:
        self._connection.execute(_SAVE_JOB, self._id | self.counts | changes)

    def add(
        self,
        pages: Iterable[Candidate],
        depth: int,
        inputs: Mapping[str, list[int]] | None = None,
        too_deep: bool = False,
    ) -> None:
        pending = iter(pages)
        while chunk := {page.key: page for page in islice(pending, _CHUNK)}:
            known = self._known(chunk)
            nearer = [key for key, row in known.items() if row.depth > depth]
            self._change(nearer, depth=depth)
            new = [page for key, page in chunk.items() if key not in known]
            if new and too_deep:
                self.counts["cut_by"] = self.counts["cut_by"] or "max_depth"
                continue
            if len(new) > self.room:
                self.counts["cut_by"] = "limit"
                del new[self.room :]
            rows = [
                self._row(page, depth, WAITING, inputs.get(page.key) if inputs else None, number)
                for number, page in enumerate(new, self.counts["discovered"])
            ]
            if rows:
                self._connection.execute(_ADD, rows)
                self.counts["discovered"] += len(rows)

    def settle(self, outcomes: Sequence[Outcome]) -> None:
        known = self._known([outcome.claim.key for outcome in outcomes])
        # A node that was taken for dead may still report pages that another has finished.
        outcomes = [outcome for outcome in outcomes if known[outcome.claim.key].state != DONE]
        done = [
            self._id | {"page": o.claim.key, "state": DONE, "visited_depth": o.claim.depth}
            for o in outcomes
        ]
        if done:
            self._connection.execute(_CHANGE, done)
        rows = []
        for outcome in outcomes:
            self.counts["credits"] += outcome.credits
            if outcome.claim.visited_depth is None:
                is_full = self.given >= self.job.page_limit
                if outcome.body is None or is_full or self._is_repeat(outcome, outcome.content_key):
                    self.counts["skipped"] += 1
                    continue
                rows.append(self._result(outcome.body, outcome.failed))
            if outcome.breaks_chain:
                self.counts["cut_by"] = "failed_page"
            self.add(outcome.links, outcome.link_depth, too_deep=outcome.too_deep)
        if rows:
            self._connection.execute(_ADD_RESULT, rows)

    def hold(self, node: str, outcomes: Sequence[Outcome]) -> None:
        """Follows the links of pages whose results will be settled later."""
        known = self._known([outcome.claim.key for outcome in outcomes])
        for outcome in outcomes:
            if known[outcome.claim.key].state == DONE:
                continue
            if self._is_repeat(outcome, None):
                self.settle([outcome])
                continue
            self._change([outcome.claim.key], state=HELD, node=node)
            if not self._seems_repeated(outcome):
                self.add(outcome.links, outcome.link_depth, too_deep=outcome.too_deep)

    def held(self) -> dict[str, str]:
        """Each page whose result is held back, with its node."""
        return dict(self._connection.execute(_HELD, self._id).tuples().all())

    def claims(self) -> dict[str, str]:
        """Each page in flight, with its node."""
        return dict(self._connection.execute(_CLAIMS, self._id).tuples().all())

    def release(self, keys: Iterable[str]) -> None:
        self._change(keys, state=WAITING, node=None)

    def next_origin(self, after: str = "") -> str | None:
        origin: str | None = self._connection.scalar(_NEXT_ORIGIN, self._id | {"after": after})
        return origin

    def claim(self, node: str, origin: str, most: int) -> list[Claim]:
        rows = self._connection.execute(_NEXT_PAGES, self._id | {"of": origin, "most": most})
        claims = [Claim(*row) for row in rows]
        self._change([claim.key for claim in claims], state=CLAIMED, node=node)
        return claims

    def why_it_ends(self) -> StopReason | None:
        """With nothing in flight: the reason that no page is left, or None if one is."""
        is_waiting = self.next_origin() is not None
        if self.given >= self.job.page_limit:
            return "limit" if is_waiting else self.counts["cut_by"] or "finished"
        if is_waiting or (self.counts["cut_by"] == "max_depth" and self._reopen_nearer_pages()):
            return None
        reason: StopReason = self.counts["cut_by"] or "finished"
        return reason

    def _reopen_nearer_pages(self) -> bool:
        """A slow page can reveal a shorter way to a finished one, whose links then count."""
        nearer = (_page.state == DONE) & (_page.depth < _page.visited_depth)
        reopen = update(frontier).where(_in_job, nearer).values(state=WAITING)
        return bool(self._connection.execute(reopen, self._id).rowcount)

    def _seems_repeated(self, outcome: Outcome) -> bool:
        """A held page's content may yet change, so it is marked under a key of its own."""
        if outcome.content_key is None:
            return False
        key = f"held {outcome.content_key}"
        if self._known([key, outcome.content_key]):
            return True
        self._mark(key, outcome.claim)
        return False

    def _mark(self, key: str, claim: Claim) -> None:
        mark = self._row(Candidate(key, claim.url, ""), claim.depth, DONE, None, 0)
        self._connection.execute(_ADD, mark)

    def _is_repeat(self, outcome: Outcome, content_key: str | None) -> bool:
        """A mark keeps the URL that made it, so that a held page is no repeat of itself."""
        claim = outcome.claim
        for key in filter(None, (outcome.final_key, content_key)):
            earlier = self._known([key]).get(key)
            if earlier is None:
                self._mark(key, claim)
            elif earlier.state == WAITING:
                self._change([key], state=DONE, url=claim.url)
                self.counts["skipped"] += 1
            elif self._connection.scalar(_URL, self._id | {"page": key}) != claim.url:
                if outcome.content_key:
                    self.counts["cut_by"] = "repeated_page"
                return True
        return False

    def _result(self, body: bytes, failed: bool) -> dict[str, Any]:
        self.counts["failed" if failed else "completed"] += 1
        self.counts["size"] += len(body)
        row = {"job_id": self.job.id, "number": self.given, "failed": failed}
        return row | {"size": len(body), "body": body}

    def _row(
        self, page: Candidate, depth: int, state: int, inputs: list[int] | None, position: int
    ) -> dict[str, Any]:
        row = {"job_id": self.job.id, "key": page.key, "url": page.url, "origin": page.origin}
        return row | {"depth": depth, "position": position, "state": state, "inputs": inputs}

    def _known(self, keys: Iterable[str]) -> dict[str, Row[Any]]:
        if not (wanted := list(keys)):
            return {}
        rows = self._connection.execute(_KNOWN, self._id | {"keys": wanted})
        return {row.key: row for row in rows}

    def _change(self, keys: Iterable[str], **values: Any) -> None:
        if rows := [self._id | {"page": key} | values for key in keys]:
            self._connection.execute(_CHANGE, rows)


def release_nodes(connection: Connection, node_ids: list[str]) -> None:
    """Their pages, in flight or held, go back to waiting."""
    for job_id in connection.scalars(select(jobs.c.id).where(jobs.c.status == "running")).all():
        if pages := Frontier.lock(connection, job_id):
            taken = pages.claims() | pages.held()
            pages.release(key for key, node in taken.items() if node in node_ids)
