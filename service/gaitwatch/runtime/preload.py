"""Imported by the fork server alone, so that all workers share one copy of the networks."""

from contextlib import suppress

from gaitwatch.runtime.networks import NAMES, network
from gaitwatch.runtime.processes import release_memory, use_one_core

use_one_core()
for name in NAMES:
    # An error here would end the fork server. The worker that needs the network meets it again, and reports it.
    with suppress(Exception):
        network(name)
release_memory()
