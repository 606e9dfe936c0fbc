"""A large gallery's calibration report, which is measured ahead of the request."""

from contextlib import closing
from dataclasses import replace

from gaitwatch.pipeline.observation import Outlines
from gaitwatch.settings import Settings
from gaitwatch.site import calibration as calibrations
from gaitwatch.site.calibration import Calibration
from gaitwatch.site.gallery import Gallery
from gaitwatch.storage.database import Database
from gaitwatch.storage.subjects import SubjectStore
from harness import made_up
from harness.site_parts import enrol


def test_a_prepared_report_shows_nobody_erased_and_says_what_it_lacks(tmp_path, observation, monkeypatch):
    def add(subject, person, takes):
        walks = [
            {"signature": made_up.signature(person, take), "outlines": Outlines(b"", bytes([take]))} for take in takes
        ]
        enrol(database, subject, *(replace(observation(1), **each) for each in walks))

    def pairs(report):
        return [set(pair.subjects) for pair in report.easily_confused]

    def lacks(report):
        return any("have just changed" in advice for advice in report.advice)

    monkeypatch.setattr(calibrations, "LARGE_GALLERY", 5)
    monkeypatch.setattr(calibrations, "MAX_UNMEASURED_SHARE", 0.15)
    with closing(Database(Settings(data_dir=tmp_path))) as database:
        for person in range(8):
            add(f"{person}", person, (0, 1))
        add("twin", 0, (2, 3))
        with closing(Gallery(store := SubjectStore(database), "elda")) as gallery:
            calibration = Calibration(gallery)
            calibration.prepare()
            report = calibration.report({})
            assert {"0", "twin"} in pairs(report) and not lacks(report)

            store.delete("twin", False, "tester")
            report = calibration.report({})
            assert "twin" not in report.model_dump_json() and report.subjects == 8 and lacks(report)

            add("other twin", 1, (2, 3))  # too many changes to leave out
            report = calibration.report({})
            assert {"1", "other twin"} in pairs(report) and report == Calibration(gallery).report({})
