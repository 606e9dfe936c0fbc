"""The fitted model follows the database, whatever is in it."""

from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from gaitwatch.embedding.signature import Signature
from gaitwatch.pipeline.observation import Observation, Outlines
from gaitwatch.recognition.space import Space
from gaitwatch.settings import Settings
from gaitwatch.site import gallery as gallery_module
from gaitwatch.site.gallery import Gallery
from gaitwatch.storage.database import Database
from gaitwatch.storage.subjects import SubjectStore
from harness.made_up import signature
from harness.service import wait_for
from harness.site_parts import enrol

BLANK = Observation(1, 0, 1, [], 1, 1, signature(0))


@pytest.fixture
def database(tmp_path):
    with closing(Database(Settings(data_dir=tmp_path))) as database:
        yield database


@pytest.fixture
def patching(monkeypatch):
    monkeypatch.setattr(gallery_module, "INSTANT_REFIT_PEOPLE", 4)
    monkeypatch.setattr(gallery_module, "REFIT_DELAY_S", 0.3)


def store(database, subject_id, *signatures):
    walks = (replace(BLANK, signature=each, outlines=Outlines(b"", bytes([n]))) for n, each in enumerate(signatures))
    return enrol(database, subject_id, *walks)


def identify(gallery, walk):
    recogniser = gallery.model().recogniser
    return recogniser.identify([recogniser.score(walk)], 0.01, 9)


def test_in_a_large_gallery_changes_count_at_once_and_the_refit_follows(database, patching):
    with closing(Gallery(SubjectStore(database), "elda")) as live:
        for person in range(9):
            subject = store(database, str(person), *(signature(person, take) for take in range(3)))
            assert identify(live, signature(person, 7)).subject == subject.key
        live.store.delete(subject.id, False, "tester")
        assert subject.key not in [candidate.subject for candidate in identify(live, signature(8, 7)).candidates]
        wait_for(lambda: not live.model().unfitted)
        assert subject.key not in live.model().recogniser.scorer.templates.owners
        with closing(Gallery(SubjectStore(database), "elda")) as restarted:
            assert identify(live, signature(2, 7)) == identify(restarted, signature(2, 7))


@pytest.mark.parametrize("projection", ["elda", "kfda"])
@pytest.mark.parametrize(
    "stored", [signature(5), Signature(signature(5).rows * np.nan), Signature(signature(5).rows * 0)]
)
def test_no_stored_walks_stop_a_start(database, projection, stored):
    for subject_id in "abc":
        store(database, subject_id, stored)
    with closing(Gallery(SubjectStore(database), projection)) as gallery:
        assert identify(gallery, signature(1)).verdict == "unknown"
        sound = store(database, "sound", *(signature(1, take) for take in range(3)))
        assert identify(gallery, signature(1, 7)).subject == sound.key


def test_a_failed_fit_falls_back_to_scores_and_later_refits_go_on(database, patching, monkeypatch):
    def fail(*_):
        raise np.linalg.LinAlgError

    subjects = [store(database, str(person), signature(person)) for person in range(6)]
    with monkeypatch.context() as broken:
        broken.setattr(Space, "fit", fail)
        gallery = Gallery(SubjectStore(database), "elda")
        assert identify(gallery, signature(2, 7)).subject == subjects[2].key
        store(database, "6", signature(6))
        wait_for(lambda: not gallery.model().unfitted)
        assert gallery.model().recogniser.vote is None
    with closing(gallery):
        store(database, "7", signature(7))
        wait_for(lambda: gallery.model().recogniser.vote)


def test_reading_who_is_enrolled_fits_nothing(database):
    with closing(Gallery(SubjectStore(database), "elda")) as gallery:
        subject = store(database, "ann", signature(1))
        assert subject.key in gallery.current().identities
        assert gallery.is_refit_due()
        assert subject.key in gallery.model().recogniser.subjects
        assert not gallery.is_refit_due()
