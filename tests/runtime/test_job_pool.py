"""A job that hangs or crashes costs only itself."""

import asyncio
import os
import signal
import time
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing

import pytest

from gaitwatch.errors import InputError
from gaitwatch.runtime.job_pool import VideoJobPool


def test_a_job_that_hangs_costs_only_itself():
    with closing(VideoJobPool(1)) as video_jobs:
        assert asyncio.run(video_jobs.run(abs, -1, timeout_s=60)) == 1
        with pytest.raises(InputError, match=r"over the limit of 0\.2 s"):
            asyncio.run(video_jobs.run(time.sleep, 60, timeout_s=0.2))
        assert asyncio.run(video_jobs.run(abs, -2, timeout_s=60)) == 2


def test_a_clip_is_blamed_for_a_crash_but_not_for_a_kill():
    with closing(VideoJobPool(1)) as video_jobs:
        with pytest.raises(InputError, match="crashed the decoder"):
            asyncio.run(video_jobs.run(os._exit, 1, timeout_s=60))
        with pytest.raises(BrokenProcessPool):
            asyncio.run(video_jobs.run(signal.raise_signal, signal.SIGKILL, timeout_s=60))
        assert asyncio.run(video_jobs.run(abs, -1, timeout_s=60)) == 1
