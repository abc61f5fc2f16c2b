"""The same jobs on Ray Data. Workers write nothing, so a job whose worker dies is simply run again."""

import logging
import os
import secrets
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any
from unittest import mock

from roomshape.batch.jobs import Job, Product, predict_job
from roomshape.batch.runner import Workers
from roomshape.errors import RoomshapeError

if TYPE_CHECKING:
    from roomshape.estimation.estimator import Estimator

MAX_JOBS_PER_TASK = 8
MAX_RETRIES = 3  # An image that kills every worker, as by its size, must not hold up the batch for ever.


class _Worker:
    def __init__(self, jobs: Sequence[Job], model: Path | None, model_id: str, device: str) -> None:
        self.jobs, self.model, self.model_id, self.device = jobs, model, model_id, device

    @cached_property
    def estimator(self) -> "Estimator":
        from roomshape.estimation.estimator import Estimator

        estimator = Estimator(model=self.model, device=self.device, threads=1)
        if estimator.model_id != self.model_id:
            raise RoomshapeError("a Ray worker has another model; install the same roomshape on every node")
        return estimator

    def __call__(self, row: dict[str, Any]) -> dict[str, Any]:
        job, product = self.jobs[row["item"]], Product()
        with product.noting_errors(job.source):
            product = predict_job(job, self.estimator)
        return {"item": row["item"], "product": product.model_dump_json()}


@contextmanager
def on_ray(address: str, model: Path | None, model_id: str, device: str = "auto") -> Iterator[Workers]:
    """Workers on the cluster at `address`, or on one that `local` starts. Every node must see the files."""
    with ExitStack() as stack:
        stack.enter_context(mock.patch.dict(os.environ, RAY_USAGE_STATS_ENABLED="0"))
        if address == "local":
            _keep_to_this_machine(stack)
        import ray.data

        logging.getLogger("ray.data").setLevel(logging.CRITICAL)
        stack.callback(ray.shutdown)
        try:
            options = {"include_dashboard": False} if address == "local" else {}
            ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **options)
        except (ConnectionError, RuntimeError, ValueError, ray.exceptions.RayError) as error:
            raise RoomshapeError(f"--ray {address}: {' '.join(str(error).split())}") from error
        context = ray.data.DataContext.get_current()
        context.enable_progress_bars = context.print_on_execution_start = False
        context.execution_options.preserve_order = True
        context.max_errored_blocks = -1
        yield partial(_run, model=model and model.absolute(), model_id=model_id, device=device)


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
    rows = ray.data.from_items(list(range(len(jobs))), override_num_blocks=-(-len(jobs) // per_task)).map(
        _Worker,
        fn_constructor_args=(anchored, model, model_id, device),
        compute=ray.data.ActorPoolStrategy(min_size=1, max_size=slots, initial_size=slots),
        num_cpus=1,
        num_gpus=gpus,
        max_task_retries=MAX_RETRIES,
    )
    waiting = set(range(len(jobs)))
    for block in rows.iter_batches(batch_size=None, prefetch_batches=0):
        for index, product in zip(block["item"].tolist(), block["product"], strict=True):
            waiting.discard(index)
            yield jobs[index], Product.model_validate_json(product)
    for job in (jobs[index] for index in sorted(waiting)):
        yield job, Product(errors=[f"{job.source}: no Ray worker lived to finish it; a rerun tries again"])
