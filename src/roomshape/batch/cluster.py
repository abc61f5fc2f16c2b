"""The same jobs on Ray Data. Workers write nothing, so a job whose worker dies is simply run again."""

import logging
import os
import secrets
import socket
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any
from unittest import mock
from urllib.parse import urlsplit

from roomshape.batch.jobs import Job, Product, predict_job
from roomshape.batch.runner import Workers
from roomshape.errors import RoomshapeError

if TYPE_CHECKING:
    from roomshape.estimation.estimator import Estimator

MAX_JOBS_PER_TASK = 8
MAX_DEATHS = 3
CONNECT_TIMEOUT_S = 10


class _Deaths:
    """Ray retries without end, which would never get past an image that kills each worker, as by its size."""

    def __init__(self) -> None:
        self.unfinished: Counter[int] = Counter()

    def may_start(self, index: int) -> bool:
        self.unfinished[index] += 1
        return self.unfinished[index] <= MAX_DEATHS

    def finish(self, index: int) -> None:
        self.unfinished.pop(index, None)


class _Worker:
    def __init__(self, jobs: Sequence[Job], deaths: Any, model: Path | None, model_id: str, device: str):
        self.jobs, self.deaths = jobs, deaths
        self.model, self.model_id, self.device = model, model_id, device

    @cached_property
    def estimator(self) -> "Estimator":
        from roomshape.estimation.estimator import Estimator

        estimator = Estimator(model=self.model, device=self.device, threads=1)
        if estimator.model_id != self.model_id:
            raise RoomshapeError("a Ray worker has another model; install the same roomshape on every node")
        return estimator

    def __call__(self, row: dict[str, Any]) -> dict[str, Any]:
        import ray

        index = int(row["item"])
        job, product = self.jobs[index], Product()
        with product.noting_errors(job.source):
            if not ray.get(self.deaths.may_start.remote(index)):
                raise RoomshapeError(f"{MAX_DEATHS} Ray workers died on this image; they may lack memory")
            product = predict_job(job, self.estimator)
        ray.get(self.deaths.finish.remote(index))
        return {"item": index, "product": product.model_dump_json()}


@contextmanager
def on_ray(address: str, model: Path | None, model_id: str, device: str = "auto") -> Iterator[Workers]:
    """Workers on the cluster at `address`, or on one that `local` starts. Every node must see the files."""
    with ExitStack() as stack:
        stack.enter_context(mock.patch.dict(os.environ, RAY_USAGE_STATS_ENABLED="0"))
        if address == "local":
            _keep_to_this_machine(stack)
        import ray.data

        os.environ.setdefault("RAY_BACKEND_LOG_LEVEL", "fatal")
        logging.getLogger("ray.data").setLevel(logging.CRITICAL)
        stack.callback(ray.shutdown)
        try:
            _knock(address)
            options: dict[str, Any] = {"include_dashboard": False} if address == "local" else {}
            ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **options)
        except (OSError, RuntimeError, ValueError, ray.exceptions.RayError) as error:
            raise RoomshapeError(f"--ray {address}: {' '.join(str(error).split())}") from error
        context = ray.data.DataContext.get_current()
        context.enable_progress_bars = context.print_on_execution_start = False
        context.execution_options.preserve_order = True
        yield partial(_run, model=model and model.absolute(), model_id=model_id, device=device)


def _knock(address: str) -> None:
    """Ray waits many minutes for a head that is not there."""
    head = urlsplit(address if "://" in address else f"//{address}")
    if head.port:
        socket.create_connection((head.hostname, head.port), CONNECT_TIMEOUT_S).close()


def _keep_to_this_machine(stack: ExitStack) -> None:
    # Ray's switch for single machines, under which every server binds to loopback. The token keeps this
    # machine's other users out, and is never stored.
    environment = {
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        "RAY_AUTH_MODE": "token",
        "RAY_AUTH_TOKEN": secrets.token_hex(32),
    }
    stack.enter_context(mock.patch.dict(os.environ, environment))
    stack.enter_context(mock.patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False))
    # Even with no dashboard and reporting off, this server asks cloud metadata addresses where it runs.
    # No option leaves it out, and Ray Data does not need it.
    stack.enter_context(mock.patch("ray._private.node.Node.start_api_server"))


def _run(
    jobs: Sequence[Job], model: Path | None, model_id: str, device: str
) -> Iterator[tuple[Job, Product]]:
    import ray.data

    if not jobs:
        return
    gpus = int(device == "cuda")
    slots = max(1, min(len(jobs), int(ray.cluster_resources().get("GPU" if gpus else "CPU", 1))))
    per_task = max(1, min(MAX_JOBS_PER_TASK, len(jobs) // (slots * 8)))
    anchored = [replace(job, source=job.source.absolute(), stem=job.stem.absolute()) for job in jobs]
    deaths = ray.remote(num_cpus=0, max_restarts=-1, max_task_retries=-1)(_Deaths).remote()
    rows = ray.data.from_items(list(range(len(jobs))), override_num_blocks=-(-len(jobs) // per_task)).map(
        _Worker,
        fn_constructor_args=(anchored, deaths, model, model_id, device),
        compute=ray.data.ActorPoolStrategy(min_size=1, max_size=slots, initial_size=slots),
        num_cpus=1,
        num_gpus=gpus,
    )
    try:
        for block in rows.iter_batches(batch_size=None, prefetch_batches=0):
            for index, product in zip(block["item"].tolist(), block["product"], strict=True):
                yield jobs[index], Product.model_validate_json(product)
    except ray.exceptions.RayError as error:
        cause = str(error).strip().splitlines()[-1]
        raise RoomshapeError(f"Ray stopped, and a rerun goes on from here: {cause}") from error
