"""Joining a Ray cluster, or starting a Ray that talks to nothing beyond this machine."""

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType
from unittest.mock import patch

from ..errors import UserError, import_extra

NO_REPORTS = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_DATA_USAGE_DISABLED": "1"}
# Despite its name, this holds on every system. Without it Ray finds the machine's outward address
# through a public DNS server's, and listens there, even when it is told to use 127.0.0.1.
LOOPBACK = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
# Ray's workers would otherwise give way to any other busy program.
FAIR_SHARE = {"RAY_worker_niceness": "0"}


@contextmanager
def ray_session(address: str | None, cores: int | None) -> Iterator[ModuleType]:
    """Yield the `ray` module, connected. A connection that the caller already has is used as is."""
    if "ray" in sys.modules and sys.modules["ray"].is_initialized():
        yield sys.modules["ray"]
        return
    # Ray Data's own way of starting actors draws an alarming, harmless message from Ray's core.
    logs = {"RAY_BACKEND_LOG_LEVEL": os.environ.get("RAY_BACKEND_LOG_LEVEL", "fatal")}
    with patch.dict(os.environ, NO_REPORTS | logs | ({} if address else LOOPBACK | FAIR_SHARE)):
        ray = import_extra("ray", "ray")
        try:
            if address:
                _join(ray, address)
            else:
                _start(ray, cores)
            yield ray
        finally:
            ray.shutdown()


def _join(ray: ModuleType, address: str) -> None:
    if "://" in address:
        raise UserError(
            f"Ray Data can't run through a client address such as {address}. Run this command on "
            "a node of the cluster, or under `ray job submit`, with --ray-address auto."
        )
    try:
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (ConnectionError, ValueError) as error:
        raise UserError(f"No Ray cluster answers at {address}: {error}") from error


def _start(ray: ModuleType, cores: int | None) -> None:
    # Even with the dashboard and usage reports off, Ray starts an API server that asks three
    # clouds' metadata services where it is running. No setting stops that, and the job has no use
    # for the server. If a later Ray renames either name, `patch` raises and nothing starts.
    with (
        patch("ray._private.node.Node.start_api_server"),
        patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),
    ):
        ray.init(
            "local",
            num_cpus=cores,
            num_gpus=0,
            resources={"TPU": 0},  # Finding one would be followed by a metadata request.
            include_dashboard=False,
            logging_level=logging.ERROR,
            log_to_driver=False,
        )
