"""An erased subject leaves the fitted model too."""

import os
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from gaitwatch.embedding.signature import Signature
from gaitwatch.pipeline.observation import Outlines
from gaitwatch.settings import Settings
from gaitwatch.site import gallery as galleries
from gaitwatch.storage.database import Database
from gaitwatch.storage.subjects import SubjectStore
from harness.service import wait_for
from harness.site_parts import enrol


def made_up(walk, rng):
    rows = walk.signature.rows + rng.normal(0, 0.03, walk.signature.rows.shape).astype(np.float32)
    return replace(
        walk, signature=Signature(rows), outlines=Outlines(rng.bytes(rng.integers(50, 3000)), os.urandom(32))
    )


@pytest.mark.parametrize("projection", ["elda", "kfda"])
def test_a_large_gallery_refits_to_the_model_that_never_knew_them(tmp_path, observation, monkeypatch, projection):
    monkeypatch.setattr(galleries, "REFIT_DELAY_S", 0.5)
    rng, probe = np.random.default_rng(0), observation(1).signature

    def identify(recogniser):
        return recogniser.identify([recogniser.score(probe)], 0.01, 99)

    with closing(Database(Settings(data_dir=tmp_path))) as database:
        store = SubjectStore(database)
        for number in range(galleries.INSTANT_REFIT_PEOPLE + 5):
            enrol(database, f"{number}", *(made_up(observation(2 + number % 3), rng) for _ in range(2)))
        gone = enrol(database, "gone", observation(1), observation(1, 1))
        with closing(galleries.Gallery(store, projection)) as gallery:
            with_them = gallery.model().recogniser
            assert identify(with_them).subject == gone.key
            store.delete("gone", False, "tester")
            store.delete_walk("0", False, next(store.walks_of(store.get("0"))).key, "tester")
            patched = gallery.model()
            assert gone.key in patched.unfitted and gone.key not in str(identify(patched.recogniser))
            refitted = wait_for(lambda: not (now := gallery.model()).unfitted and now).recogniser
        with closing(galleries.Gallery(store, projection)) as gallery:
            fresh = gallery.model().recogniser

    def projected(recogniser):
        return recogniser.vote.kernel(recogniser.score(probe).point[None]).tolist()

    assert projected(refitted) == projected(fresh) != projected(with_them)
    assert identify(refitted) == identify(fresh)
    assert refitted.vote.machines.keys() == fresh.vote.machines.keys()
