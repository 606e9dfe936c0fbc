"""Learns each source from the walks that pass it, and stores only what holds many people."""

import threading
import time
from collections import OrderedDict, deque
from dataclasses import dataclass, field

from gaitwatch.recognition.scoring import Scored
from gaitwatch.recognition.source_statistics import SourceStatistics
from gaitwatch.storage.audit import LOCAL_ACTOR
from gaitwatch.storage.sources import SourceStore

MAX_SOURCES = 5000  # beyond this, the one that was used longest ago is dropped from memory
SAVED_EVERY_WALKS = 10  # so that two stored versions never differ by one person's walk
FEW_PEOPLE_KEPT_S = 12 * 3600
REMEMBERED_DIGESTS = 200


@dataclass
class SourceState:
    """One source's statistics, and how much of them has been saved."""

    source_stats: SourceStatistics
    saved_walks: int = 0
    learned_at: float = field(default_factory=time.time)
    digests: deque[int] = field(default_factory=lambda: deque(maxlen=REMEMBERED_DIGESTS))


class Sources:
    """Each replica learns from the walks that it decides, and starts from what any of them stored."""

    def __init__(self, store: SourceStore) -> None:
        self._store = store
        self._changing = threading.Lock()
        self._revision, stored = store.load()
        self._states = OrderedDict(
            (name, SourceState(source_stats, source_stats.walks)) for name, source_stats in stored.items()
        )

    def statistics(self, name: str | None) -> SourceStatistics | None:
        state = self._states.get(name or "")
        return state.source_stats if state else None

    def walks_learned(self) -> dict[str, int]:
        with self._changing:
            return {name: each.source_stats.walks for name, each in self._states.items()}

    def learn(self, walk: Scored) -> None:
        """A clip that is sent again, to try another claim or rate, counts once."""
        if not walk.source or not walk.updates_source:
            return
        digest = hash(walk.sample.cycles.tobytes())
        with self._changing:
            state = self._states.setdefault(walk.source, SourceState(SourceStatistics()))
            self._states.move_to_end(walk.source)
            if digest not in state.digests:
                state.digests.append(digest)
                state.source_stats = state.source_stats.plus(walk.source_update)
                state.learned_at = time.time()
            if len(self._states) > MAX_SOURCES:
                self._states.popitem(last=False)

    def save(self) -> None:
        self._follow_erasures()
        with self._changing:
            revision = self._revision
            grown = {name: each for name, each in self._states.items() if _is_worth_saving(each)}
            learned = {name: each.source_stats for name, each in grown.items()}
        if learned:
            self._store.save({name: source_stats.shareable() for name, source_stats in learned.items()}, revision)
        for name, state in grown.items():
            state.saved_walks = learned[name].walks

    def erase(self, name: str, actor: str) -> None:
        self._store.erase(name, actor)
        self._follow_erasures()

    def expire(self, before_s: float) -> None:
        """Erases the sources that nobody has passed since then, and sooner the sums of few people."""
        for name in self._store.unused_since(before_s):
            self.erase(name, LOCAL_ACTOR)
        few_before_s = max(before_s, time.time() - FEW_PEOPLE_KEPT_S)
        with self._changing:
            for name, each in list(self._states.items()):
                if each.learned_at < (before_s if each.source_stats.holds_many_people else few_before_s):
                    del self._states[name]

    def _follow_erasures(self) -> None:
        """On whichever replica they were made."""
        revision, erased = self._store.erased_since(self._revision)
        with self._changing:
            self._revision = max(self._revision, revision)
            for name in erased:
                self._states.pop(name, None)


def _is_worth_saving(state: SourceState) -> bool:
    source_stats = state.source_stats
    return source_stats.walks >= state.saved_walks + SAVED_EVERY_WALKS and source_stats.holds_many_people
