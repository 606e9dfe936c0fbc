"""The clips that speed is measured on: KTH recordings, enlarged with noise and encoded as a camera would."""

from itertools import repeat
from pathlib import Path
from statistics import fmean

import av

from harness import datasets, weather
from harness.datasets import KTH_FPS, Pass

SIZES = {
    "720p": ("scale=960:720,pad=1280:720:160:0:gray", "2M"),
    "1080p": ("scale=1440:1080,pad=1920:1080:240:0:gray", "4M"),
    "640×480": ("scale=640:480", "1M"),
}
KEYS = {
    "irregular": "-g 50",  # the encoder adds one wherever it takes trembling for a cut
    "2 s": "-g 50 -sc_threshold 0",
    "10 s": "-g 250 -sc_threshold 0",  # as "smart" codecs send them
}
NOISE = "noise=alls=5:allf=t"
CROWD = ("01", "02", "03", "04", "05")
CROWD_S = 20
EDGE_FRAMES = 6  # at either end of a pass, in which hardly any of the walker shows
EMPTY_FRAMES = (85, 145)  # of person 01's recording
EMPTY_S = 60
LONG_S = 300
UPLOAD_S = 5


def passes(person: str) -> list[Pass]:
    return [each for each in datasets.kth_passes() if (each.person, each.scenario) == (person, "d1")]


def enlarged(size: str) -> Path:
    """Four passes by person 01, who is in view half of the time."""
    return _encoded(size, ["01"], SIZES[size][0], SIZES[size][1])


def with_pause(person: str) -> Path:
    """Four passes, then an empty scene for long enough to be left undecoded."""
    return _encoded(f"pause-{person}", [person], f"tpad=stop_mode=clone:stop_duration=6,{SIZES['720p'][0]}")


def short_uploads() -> dict[str, Path]:
    """One of person 01's passes each."""
    starts = {"the walker there from the start": 0, "after a second of nobody": passes("01")[1].first_frame - KTH_FPS}
    trim = "trim=start_frame={}:end_frame={},setpts=PTS-STARTPTS," + SIZES["720p"][0]
    return {
        name: _encoded(f"upload-{start}", ["01"], trim.format(start, start + UPLOAD_S * KTH_FPS))
        for name, start in starts.items()
    }


def empty(keys: str = "irregular") -> Path:
    """The real footage between two passes, forwards and backwards in turn. Its camera trembles by a few pixels."""
    first, last = EMPTY_FRAMES
    there_and_back = f"trim=start_frame={first}:end_frame={last},split[a][b];[b]reverse[c];[a][c]concat"
    looped = f"loop=-1:{2 * (last - first)},setpts=N/{KTH_FPS}/TB,trim=duration={EMPTY_S}"
    filters = f"{there_and_back},{looped},{SIZES['720p'][0]}"
    return _encoded(f"empty-{keys.split()[0]}", ["01"], filters, keys=keys)


def still(keys: str = "2 s") -> Path:
    """One frame of that footage, as from a firmly mounted camera."""
    first, _ = EMPTY_FRAMES
    held = f"trim=start_frame={first}:end_frame={first + 1},{SIZES['720p'][0]},loop=-1:1"
    filters = f"{held},setpts=N/{KTH_FPS}/TB,trim=duration={EMPTY_S}"
    return _encoded(f"still-{keys.split()[0]}", ["01"], filters, keys=keys)


def restless(name: str) -> Path:
    """The still scene in one of the rendered weathers."""

    def build(folder: Path) -> None:
        with av.open(still()) as container:
            picture = next(container.decode(video=0)).to_ndarray(format="gray")
        pictures = weather.WEATHERS[name](repeat(picture, EMPTY_S * KTH_FPS))
        weather.encode(pictures, "-vf", NOISE, *_encoding(SIZES["720p"][1], "2 s"), folder / "clip.mp4")

    return datasets.cached(f"speed-{name}", build) / "clip.mp4"


def lengthened(clip: Path) -> Path:
    """Played several times over, so that the start and the end, which are always decoded, weigh less."""

    def build(folder: Path) -> None:
        datasets.ffmpeg("-stream_loop", LONG_S // EMPTY_S - 1, "-i", clip, "-c", "copy", folder / "clip.mp4")

    return datasets.cached(f"{clip.parent.name}-long", build) / "clip.mp4"


def idle_scenes() -> dict[str, Path]:
    """The empty scenes that are harder to leave undecoded."""
    return {
        "key frames 10 s apart": still("10 s"),
        "the same, trembling": empty("10 s"),
        **{name: restless(name) for name in weather.WEATHERS},
    }


def crowd() -> Path:
    """Five recordings side by side, each cut to its passes, so that five people are always in view."""
    tiles = []
    for number, person in enumerate(CROWD):
        in_view = "+".join(f"between(n,{span[0]},{span[-1]})" for span in _in_view(person))
        looped = f"loop=-1:1000,setpts=N/{KTH_FPS}/TB,trim=duration={CROWD_S}"
        tiles.append(f"[{number}]select='{in_view}',{looped},scale=400:300,setsar=1[tile{number}];")
    inputs = "".join(f"[tile{number}]" for number in range(len(CROWD)))
    stack = f"xstack=inputs={len(CROWD)}:layout=0_0|420_0|840_0|0_340|420_340:fill=gray,pad=1280:720:20:40:gray"
    return _encoded("crowd", list(CROWD), "".join(tiles) + inputs + stack)


def crowd_passes(person: str) -> float:
    return CROWD_S * KTH_FPS / fmean(map(len, _in_view(person)))


def _in_view(person: str) -> list[range]:
    return [range(each.first_frame + EDGE_FRAMES, each.last_frame - EDGE_FRAMES + 1) for each in passes(person)]


def _encoded(
    name: str, people: list[str], filters: str, bit_rate: str = SIZES["720p"][1], keys: str = "irregular"
) -> Path:
    def build(folder: Path) -> None:
        inputs = [word for person in people for word in ("-i", passes(person)[0].recording)]
        encoding = _encoding(bit_rate, keys)
        datasets.ffmpeg(*inputs, "-filter_complex", f"{filters},{NOISE}", *encoding, folder / "clip.mp4")

    return datasets.cached(f"speed-{name}", build) / "clip.mp4"


def _encoding(bit_rate: str, keys: str) -> list[object]:
    return ["-preset", "veryfast", "-bf", 0, *KEYS[keys].split(), "-b:v", bit_rate]
