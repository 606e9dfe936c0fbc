"""What tunes the gate that leaves empty scenes undecoded."""

from dataclasses import dataclass


@dataclass(frozen=True)
class GateSettings:
    """When the gate closes, how often it checks for motion, and what opens it.

    Sizes are in thumbnail pixels. A residual's level is its local root mean square, in grey levels.
    """

    max_key_gap_s: float = 12.5  # smart codecs send up to 300 frames: a longer catch-up would delay events
    max_buffered: int = 1000  # packets, should their clock stand still
    entering_s: float = 1.5  # from an alarm until whoever set it off is surely tracked
    # Where traffic never rests, the gate stays open ever longer, so that futile checks add little cost.
    first_backoff_s: float = 0.5
    max_backoff_s: float = 30.0

    check_every_s: float = 0.5  # twice in a cycle, since a check can fall on a moment that was predicted well
    key_check_every_s: float = 1.5  # a key frame costs as much as six residuals
    # One residual does not show a walker of poor contrast. Where key frames are too rare to, bursts of them are summed.
    rare_key_gap_s: float = 2.1  # 2 s at any usual frame rate
    burst_every_s: float = 1.25
    burst_s: float = 0.3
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

    min_burst_levels: float = 2.0  # a small walker who comes straight on, 25 levels darker than the wall, gives 3
    burst_noise_multiple: float = 1.65  # of the level that the noisiest places reach...
    burst_noise_percentile: float = 97  # ...which a distant walker is too small to raise

    # Motion vectors, in stored pixels from one picture to the next:
    travel_px: float = 1.0  # at up to 25 frames a second: the smallest walker moves by more
    travel_packets: int = 4  # in all of which it must show
    travel_span_s: float = 0.22  # within which they lie: a walker moves by less than their width

    # Leaves and rain are learned from the video after a false alarm. Whatever exceeds these is traffic.
    max_sway_px: float = 8.0
    max_unrest_levels: float = 25  # of a residual, and of the change between key frames over `trunk_size`
    trunk_size: tuple[int, int] = (3, 7)  # of the smallest walker: leaves and streaks cancel out over it
    unrest_samples: int = 6
    unrest_every_s: float = 0.27  # between the pictures that are compared
    unrest_within_s: float = 6.5  # of closing: a later false alarm was a passing thing

    # A flickering lamp or a trembling edge raises the level that is needed there.
    flicker_margin: float = 1.4  # times the level of the false alarm
    flicker_decay: float = 0.999  # at each check, so that it lasts some minutes
    clock_digits: int = 6  # ignored either side of one that changed, since a burnt-in clock changes every key frame


DEFAULT_GATE_SETTINGS = GateSettings()
