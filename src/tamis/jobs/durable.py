"""All that Tamis asks of DBOS: queues that every node shares, and work that resumes after a crash.

DBOS costs 23 MB and seven threads, so it is launched only once there is work. It is given ids
alone: the state of jobs, watches and webhooks is in our own tables.
"""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from sqlalchemy import URL

from tamis.contract.errors import Unavailable
from tamis.settings import Settings
from tamis.store.database import memory_url

Step = Callable[..., Awaitable[None]]

# Pinned, or an upgrade would strand pending work. Change it only if the steps of a queue change.
_WORKFLOW_VERSION = "1"

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Queue:
    steps: Sequence[Step]  # each is safe to run again, and takes the work's arguments
    across_nodes: int | None = None
    on_each_node: int | None = None


class Durable:
    def __init__(self, settings: Settings, node_id: str, queues: Mapping[str, Queue]) -> None:
        self._settings = settings
        self._node_id = node_id
        self._queues = queues
        self._running: set[asyncio.Task[Any]] = set()
        self._stopping = False
        self.is_launched = False

    async def launch(self) -> None:
        if self.is_launched:
            return
        from dbos import DBOS

        def start() -> None:
            DBOS.destroy(destroy_registry=True)  # whatever a failed launch left
            DBOS(config=self._config())
            register = DBOS.workflow(name="work", max_recovery_attempts=None)
            self._workflow = register(self._define_workflow(loop))
            DBOS.launch()
            for name, queue in self._queues.items():
                DBOS.register_queue(
                    name,
                    global_concurrency=queue.across_nodes,
                    worker_concurrency=queue.on_each_node,
                    on_conflict="always_update",
                )

        loop = asyncio.get_running_loop()
        await asyncio.to_thread(start)
        self.is_launched = True

    async def submit(self, queue: str, identity: str, *arguments: str | float) -> None:
        """Work with the same identity runs once, however many nodes submit it."""
        from dbos import DBOS, SetWorkflowID

        def enqueue() -> None:
            with SetWorkflowID(identity):
                DBOS.enqueue_workflow(queue, self._workflow, queue, *arguments)
            DBOS.wake_queue(queue)

        await asyncio.to_thread(enqueue)

    async def take_over(self, node_ids: list[str]) -> None:
        from dbos import DBOS

        await asyncio.to_thread(DBOS.recover_workflows, node_ids)

    async def forget_finished(self) -> None:
        from dbos import DBOS

        def forget() -> None:
            finished = DBOS.list_workflows(
                status=["SUCCESS", "ERROR"],
                end_time=(datetime.now(UTC) - timedelta(minutes=1)).isoformat(),
                load_input=False,
                load_output=False,
                limit=10_000,
            )
            DBOS.delete_workflows([workflow.workflow_id for workflow in finished])

        await asyncio.to_thread(forget)

    async def close(self) -> None:
        """Work in hand stays pending, for whoever takes this node over."""
        self._stopping = True
        for task in self._running:
            task.cancel()
        await asyncio.gather(*self._running, return_exceptions=True)
        if self.is_launched and not self._is_alone:
            from dbos import DBOS

            await asyncio.to_thread(DBOS.destroy)

    @property
    def _is_alone(self) -> bool:
        return self._settings.private or self._settings.ephemeral

    def _define_workflow(self, loop: asyncio.AbstractEventLoop) -> Step:
        from dbos import DBOS

        @DBOS.step(name="step")
        async def step(queue: str, number: int, *arguments: str | float) -> None:
            work = self._persist(self._queues[queue].steps[number], arguments)
            # DBOS has its own event loop, and the engine belongs to the server's.
            await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, loop))

        async def workflow(queue: str, *arguments: str | float) -> None:
            for number in range(len(self._queues[queue].steps)):
                await step(queue, number, *arguments)

        return workflow

    async def _persist(self, step: Step, arguments: Sequence[str | float]) -> None:
        task = asyncio.current_task()
        assert task
        if self._stopping:
            raise asyncio.CancelledError
        self._running.add(task)
        try:
            while True:
                try:
                    return await step(*arguments)
                except Unavailable as failure:
                    log.warning("work is waiting", extra={"cause": failure.message})
                    await asyncio.sleep(2)
        finally:
            self._running.discard(task)

    def _config(self) -> Any:
        settings = self._settings
        config: dict[str, Any] = {
            "name": "tamis",
            "application_version": _WORKFLOW_VERSION,
            "executor_id": self._node_id,
            "log_level": "ERROR",
            "use_listen_notify": False,
            "sys_db_pool_size": 4,
        }
        if self._is_alone:
            # Queues of its own keep a private server from taking anyone else's work.
            return config | {"system_database_url": memory_url().render_as_string()}
        if settings.database_url:
            address = settings.database_url.get_secret_value().partition("://")[2]
            return config | {"system_database_url": f"postgresql://{address}"}
        path = settings.home / "queues.db"
        path.touch(mode=0o600)
        return config | {"system_database_url": str(URL.create("sqlite", database=str(path)))}
