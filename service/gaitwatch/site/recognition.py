"""Identify and verify, from analysed clips to an audited answer."""

from collections.abc import Sequence
from dataclasses import dataclass

from gaitwatch.runtime import metrics
from gaitwatch.schema.walks import DecisionReport, Identification, UploadedWalk, Verification
from gaitwatch.site.clips import Clip, notices_on, skipped_in
from gaitwatch.site.gallery import Gallery
from gaitwatch.site.matching import ClipMatcher, Matched
from gaitwatch.site.recognition_policy import RecognitionPolicy
from gaitwatch.site.sources import Sources
from gaitwatch.storage.audit import AuditLog


@dataclass(frozen=True)
class MatchOptions:
    """What identify and verify both take."""

    far: float
    source: str | None = None
    same_person: bool = False
    previews: bool = False


@dataclass(frozen=True)
class Recognition:
    """The use cases of uploaded probes. Each has a check that can refuse it before its clips are analysed."""

    gallery: Gallery
    sources: Sources
    policy: RecognitionPolicy
    audit: AuditLog

    def check_identify(self) -> None:
        self.policy.check_search()

    def identify(self, clips: Sequence[Clip], top: int, options: MatchOptions, actor: str) -> Identification:
        self.check_identify()
        matched = self._matcher(options).identify(clips, options.far, top)
        details = {"walks": len(matched.decisions), "far": options.far, "sha256": [clip.sha256 for clip in clips]}
        self.audit.record(actor, "identify", *matched.subjects, **details)
        return self._answer("identify", clips, matched, options.previews)

    def check_verify(self, subject_id: str) -> str:
        """Returns the claimed subject's key."""
        self.policy.check_not_paused()
        return self.gallery.store.get(subject_id).key

    def verify(self, subject_id: str, clips: Sequence[Clip], options: MatchOptions, actor: str) -> Verification:
        key = self.check_verify(subject_id)
        matched = self._matcher(options).verify(clips, key, options.far)
        answer = self._answer("verify", clips, matched, options.previews)
        best = answer.combined or max(answer.walks, key=_matches_first, default=None)
        verified = best is not None and best.subject is not None
        hashes = [clip.sha256 for clip in clips]
        self.audit.record(actor, "verify", key, verified=verified, far=options.far, sha256=hashes)
        return Verification(
            **vars(answer),
            verified=verified,
            score=best.score if best else None,
            stranger_chance=best.stranger_chance if best else None,
            threshold=best.threshold if best else None,
            far=options.far,
        )

    def _matcher(self, options: MatchOptions) -> ClipMatcher:
        return ClipMatcher(self.gallery.model().recogniser, self.sources, options.source, options.same_person)

    def _answer(self, task: str, clips: Sequence[Clip], matched: Matched, previews: bool) -> Identification:
        identities = self.gallery.current().identities
        probes = ((clip.name, walk) for clip in clips for walk in clip.observed.walks)
        walks = []
        for (file, walk), decision in zip(probes, matched.decisions, strict=True):
            metrics.DECISIONS.labels(task, decision.verdict).inc()
            walks.append(UploadedWalk.decided(walk, decision, previews, file=file).named(identities))
        combined = None
        if matched.combined:
            combined = DecisionReport(**DecisionReport.fields_of(matched.combined)).named(identities)
        return Identification(walks=walks, skipped=skipped_in(clips), notices=notices_on(clips), combined=combined)


def _matches_first(walk: DecisionReport) -> tuple[bool, float]:
    return walk.subject is not None, walk.score or 0
