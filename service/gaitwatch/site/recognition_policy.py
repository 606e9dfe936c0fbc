"""What a paused or verify-only site may not do."""

from gaitwatch.errors import ConflictError, ForbiddenError
from gaitwatch.storage.cameras import CameraPlan, CameraStore


class RecognitionPolicy:
    """A search compares a walk with everyone; a verification, with one claimed subject."""

    def __init__(self, store: CameraStore, verify_only: bool) -> None:
        self._store = store
        self._verify_only = verify_only

    def allows_search(self, plan: CameraPlan | None = None) -> bool:
        """Now, or under this plan."""
        return not self._verify_only and not (plan or self._store.plan()).paused

    def check_search(self) -> None:
        self.check_not_verify_only()
        self.check_not_paused()

    def check_not_verify_only(self) -> None:
        if self._verify_only:
            raise ForbiddenError("verify_only", "This site only verifies. It does not identify, or watch cameras.")

    def check_not_paused(self) -> None:
        if self._store.plan().paused:
            raise ConflictError("recognition_paused", "Recognition is paused. An admin can resume it.")
