"""What tunes the gate that leaves empty scenes undecoded."""

from dataclasses import dataclass


@dataclass(frozen=True)
class GateSettings:
    """When the gate closes, how often it checks for motion, and what opens it.

    Sizes are in thumbnail pixels. A residual's level is its local root mean square, in grey levels.
    """

    max_key_gap_s: float = 2.1  # 2 s at any usual frame rate; more would delay the event of a short walk
    max_buffered: int = 500  # packets, should their clock stand still
    entering_s: float = 1.5  # from an alarm until whoever set it off is surely tracked
    # Where leaves or traffic never rest, the gate stays open ever longer, so that futile checks add little cost.
    first_backoff_s: float = 0.5
    max_backoff_s: float = 30.0

    check_every_s: float = 0.5  # twice in a cycle, since a check can fall on a moment that was predicted well
    key_check_every_s: float = 1.5  # a key frame costs as much as six residuals
    key_refinement_s: float = 0.11  # the packets just after a key frame refine it, which looks like motion
    sample_s: float = 0.15  # the largest packet of this span is checked: small ones are B-frames, or starved of bits
    confirmations: int = 2  # further packets tried after faint motion: a walker shows in all, a flicker in one
    max_blind_s: float = 1.2  # for which noise may spoil every check: nobody enters, walks and leaves in less

    max_change_levels: float = 12  # between key frames: beyond this, what raises the median change is no noise
    detail_size: tuple[int, int] = (5, 5)  # anything coarser is a smear from decoding without a reference
    limb_size: tuple[int, int] = (7, 15)  # levels are averaged over about a distant walker's leg
    faint_levels: float = 3.3  # nine checks in ten of a distant walker give over 4.4
    clear_levels: float = 7.0  # more than noise gives, so it needs no confirmation
    noisy_levels: float = 1.8  # a walker could hide in this...
    noisy_share: float = 0.1  # ...if it covers so much of the picture

    # A flickering lamp or a trembling edge raises the level that is needed there.
    flicker_margin: float = 1.4  # times the level of the false alarm
    flicker_decay: float = 0.999  # at each check, so that it lasts some minutes
    clock_digits: int = 6  # ignored either side of one that changed, since a burnt-in clock changes every key frame


DEFAULT_GATE_SETTINGS = GateSettings()
