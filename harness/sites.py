"""A site to enrol in and to probe: a running service, or its matching code fed with clips that were read once."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from gaitwatch.client import Client
from gaitwatch.embedding.population import population_model
from gaitwatch.errors import InputError
from gaitwatch.recognition.occasions import LabelledWalk, occasions
from gaitwatch.recognition.recogniser import Recogniser
from gaitwatch.schema.fields import DEFAULT_FAR
from gaitwatch.schema.walks import DecisionReport, Identification
from gaitwatch.settings import Settings
from gaitwatch.site.clips import Clip
from gaitwatch.site.matching import ClipMatcher, Matched
from gaitwatch.site.sources import Sources
from gaitwatch.storage.database import Database
from gaitwatch.storage.sources import SourceStore
from gaitwatch.video.collection import Recording
from harness.footage import Observations, kind_of
from harness.service import KEY, Service

Clips = Sequence[Recording]


class ServedSite:
    """Several clips are sent as one person's. A probe's answer is its best walk's, and None if it has no walk."""

    def __init__(self, service: Service) -> None:
        self.service = service
        self.client = Client(service.address, KEY)
        self.refusals: list[str] = []

    def enrol(self, subject: str, clips: Clips, source: str | None, force: bool = False) -> None:
        try:
            self.client.enrol(subject, *_paths(clips), kind=kind_of(clips[0]), source=source, force=force)
        except InputError as error:
            self.refusals.append(error.code)

    def identify(self, clips: Clips, source: str | None) -> DecisionReport | None:
        options = {"kind": kind_of(clips[0]), "source": source, "same_person": len(clips) > 1}
        return _answer(self.client.identify(_paths(clips), **options))

    def verify(self, subject: str, clips: Clips, source: str | None) -> DecisionReport | None:
        options = {"kind": kind_of(clips[0]), "source": source, "same_person": len(clips) > 1}
        return _answer(self.client.verify(subject, _paths(clips), **options))

    def clear(self) -> None:
        for source in self.client.calibration().sources:
            if source.source:
                self.client.erase_source(source.source)
        for subject in list(self.client.subjects()):
            self.client.delete_subject(subject.id)
        for person in self.service.get("/admin/calibration/people")["items"]:
            self.service.http.delete(f"/admin/calibration/people/{person['id']}")


class InProcessSite:
    """The same answers, a hundred times sooner. It stores every enrolment, as `force` would."""

    def __init__(self, database: Database, observations: Observations) -> None:
        self._database = database
        self.observations = observations
        self.clear()

    def enrol(self, subject: str, clips: Clips, source: str | None, force: bool = False) -> None:
        for clip in clips:
            for walk in self.observations[clip].walks:
                self._walks[subject].append(LabelledWalk(walk.signature, source, str(clip.path)))
        vars(self).pop("_recogniser", None)

    def identify(self, clips: Clips, source: str | None) -> DecisionReport | None:
        return _report(self._matcher(clips, source).identify(self._clips(clips), DEFAULT_FAR, top=1))

    def verify(self, subject: str, clips: Clips, source: str | None) -> DecisionReport | None:
        return _report(self._matcher(clips, source).verify(self._clips(clips), subject, DEFAULT_FAR))

    def clear(self) -> None:
        self._walks: dict[str, list[LabelledWalk]] = defaultdict(list)
        self._sources = Sources(SourceStore(self._database))  # nothing was saved
        vars(self).pop("_recogniser", None)

    @cached_property
    def _recogniser(self) -> Recogniser:
        statistics = population_model().statistics
        return Recogniser.fit({subject: occasions(walks, statistics) for subject, walks in self._walks.items()})

    def _matcher(self, clips: Clips, source: str | None) -> ClipMatcher:
        return ClipMatcher(self._recogniser, self._sources, source, same_person=len(clips) > 1)

    def _clips(self, clips: Clips) -> list[Clip]:
        return [Clip(clip.name, self.observations[clip]) for clip in clips]


Site = ServedSite | InProcessSite


@contextmanager
def opened_site(served: bool) -> Iterator[Site]:
    with TemporaryDirectory() as folder:
        if served:
            with Service(Path(folder)) as service:
                yield ServedSite(service)
        else:
            with closing(Database(Settings(data_dir=Path(folder)))) as database:
                yield InProcessSite(database, Observations())


def _paths(clips: Clips) -> list[Path]:
    return [clip.path for clip in clips]


def _answer(found: Identification) -> DecisionReport | None:
    return _best([found.combined] if found.combined else found.walks)


def _report(matched: Matched) -> DecisionReport | None:
    decisions = [matched.combined] if matched.combined else matched.decisions
    return _best([DecisionReport(**DecisionReport.fields_of(decision)) for decision in decisions])


def _best(reports: Sequence[DecisionReport]) -> DecisionReport | None:
    return min((each for each in reports if each.candidates), key=lambda each: each.stranger_chance, default=None)
