"""`gaitwatch serve` and `gaitwatch worker`."""

import gc
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from gaitwatch.cli.options import DataDir, MediaDir, settings
from gaitwatch.errors import InputError

if TYPE_CHECKING:
    from gaitwatch.settings import Settings
    from gaitwatch.site.site import Site

Port = Annotated[int | None, Option(help="8000 unless set; 0 picks a free one.")]
Host = Annotated[str | None, Option(help="127.0.0.1 unless set.")]


def serve(
    port: Port = None,
    host: Host = None,
    data_dir: DataDir = None,
    media_dir: MediaDir = None,
    tls_cert: Annotated[Path | None, Option(help="A PEM certificate chain, to serve HTTPS.")] = None,
    tls_key: Annotated[Path | None, Option(help="Its private key.")] = None,
    verify_only: Annotated[bool | None, Option("--verify-only", help="Refuse identify and cameras.")] = None,
    projection: Annotated[str | None, Option(help="elda, the default, or kfda.")] = None,
) -> None:
    """Run the service. Each option is also a GAITWATCH_* variable."""
    chosen = settings(**locals())

    def announce(site: "Site", address: str) -> None:
        if made := site.keys.make_first():
            print(f"Admin key, shown only this once: {made.key}")
        print(f"gaitwatch is ready at {address}", flush=True)

    run_service(chosen, announce)


def run_service(chosen: "Settings", on_ready: Callable[["Site", str], None]) -> None:
    """Imports take most of a start. The workers' run meanwhile, and the garbage collector keeps out of them."""
    from gaitwatch.runtime.job_pool import start_fork_server

    start_fork_server()
    gc.disable()
    from gaitwatch.api import server

    gc.freeze()
    gc.enable()
    server.serve(chosen, on_ready)


def worker(
    capacity: Annotated[int | None, Option(help="The most cameras to take: 8 for each core unless set.")] = None,
    label: Annotated[list[str] | None, Option(help="Take cameras with this label, not `default`. Repeatable.")] = None,
    media_dir: MediaDir = None,
) -> None:
    """Run cameras for a cluster. Needs GAITWATCH_NATS_URL and GAITWATCH_CLUSTER_KEY."""
    chosen = settings(capacity=capacity, labels=",".join(label) if label else None, media_dir=media_dir)
    if not chosen.nats_url:
        raise InputError("bad_setting", "Set GAITWATCH_NATS_URL. A service without NATS runs its cameras itself.")
    import asyncio
    import signal

    from gaitwatch.cluster.worker import ClusterWorker
    from gaitwatch.runtime.logs import start_logging

    start_logging(chosen.log_format)
    member = ClusterWorker(chosen)

    async def run_until_told() -> None:
        job = asyncio.create_task(member.run(lambda: print(f"gaitwatch worker {member.name} is ready", flush=True)))
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, lambda *_: job.get_loop().call_soon_threadsafe(job.cancel))
        with suppress(asyncio.CancelledError):
            await job

    asyncio.run(run_until_told())
