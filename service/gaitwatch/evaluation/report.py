"""An evaluation as a table, and as one self-contained HTML page."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import astuple
from io import BytesIO

import cv2
import numpy as np
from jinja2 import Environment, PackageLoader

from gaitwatch.evaluation.experiment import Trials
from gaitwatch.evaluation.recordings import RecordingFeatures
from gaitwatch.evaluation.summary import OPEN_SET_FARS, Summary
from gaitwatch.schema.fields import data_url
from gaitwatch.video.collection import Recording

HEADINGS = (
    *("method", "condition", "probes", "rank-1 %", "95% interval", "rank-5 %", "EER %"),
    *("named %", "verified %", "strangers %"),
    *(f"exact at {far:.0%}" for far in OPEN_SET_FARS),
    *("no walk %", "ms/probe"),
)
IMAGES_PER_SUBJECT = 24
LINE_STYLES = ("-", "--")


def table_rows(summaries: Mapping[str, Summary]) -> Iterator[list[str]]:
    for method, overall in summaries.items():
        for condition, each in [*overall.conditions.items(), ("all", overall)]:
            named = [f"{100 * rate.identified:.1f}" for rate in each.open_set] or [""] * len(OPEN_SET_FARS)
            decided = astuple(each.service) if each.service else (None,) * 3
            yield [
                *(method, condition, str(each.probes), f"{100 * each.rank1:.1f}"),
                "–".join(f"{100 * end:.0f}" for end in each.rank1_interval),
                *(f"{100 * each.rank5:.1f}", f"{100 * each.eer:.1f}"),
                *("" if rate is None else f"{100 * rate:.1f}" for rate in decided),
                *(*named, f"{100 * each.failed_to_acquire:.1f}"),
                "" if each.ms_per_probe is None else f"{each.ms_per_probe:.2f}",
            ]


def probe_scores(results: Mapping[str, Trials]) -> Iterator[dict[str, object]]:
    """One record for each walk of each probe, against each gallery."""
    fields = ("gallery", "condition", "subject", "recording", "walk", "scores")
    for method, trials in results.items():
        for trial in trials.closed:
            yield {"method": method} | {name: getattr(trial, name) for name in fields}


def html_report(
    title: str,
    summaries: Mapping[str, Summary],
    described: Mapping[Recording, RecordingFeatures],
    view_table: Sequence[Sequence[str]] = (),
) -> str:
    images: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for recording, found in described.items():
        if found.energy_image is not None and len(images[recording.subject]) < IMAGES_PER_SUBJECT:
            png = cv2.imencode(".png", (found.energy_image * 255).astype(np.uint8))[1]
            images[recording.subject].append((recording.name, data_url(png.tobytes())))
    page = Environment(loader=PackageLoader(__package__, "."), autoescape=True).get_template("report.html")
    return page.render(
        title=title,
        headings=HEADINGS,
        rows=table_rows(summaries),
        view_table=view_table,
        plots=data_url(_plots(summaries)),
        failures=[(recording, found.failure) for recording, found in described.items() if found.failure],
        images=images,
    )


def _plots(summaries: Mapping[str, Summary]) -> bytes:
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    figure = Figure((13, 4.4), layout="constrained")
    matches, trade_off, rates = figure.subplots(1, 3)
    for index, (method, each) in enumerate(summaries.items()):
        style = LINE_STYLES[index // 10 % len(LINE_STYLES)]
        matches.plot(range(1, len(each.cumulative_match) + 1), each.cumulative_match, style, label=method)
        trade_off.semilogx(np.maximum(each.errors.far, 1e-5), each.errors.frr, style)
    method, first = next(iter(summaries.items()))
    rates.plot(first.errors.threshold, first.errors.far, color="black", label="FAR")
    rates.plot(first.errors.threshold, first.errors.frr, color="black", linestyle=":", label="FRR")
    matches.set(title="Cumulative match", xlabel="rank", ylabel="share of probes")
    matches.xaxis.set_major_locator(MaxNLocator(integer=True))
    trade_off.set(title="Verification", xlabel="false-accept rate", ylabel="false-reject rate", xlim=(1e-4, 1))
    rates.set(title=f"Errors of {method}", xlabel="threshold")
    rates.legend()
    figure.legend(*matches.get_legend_handles_labels(), loc="outside lower center", ncols=8)
    for axes in figure.axes:
        axes.grid(alpha=0.3)
    file = BytesIO()
    figure.savefig(file, format="png", dpi=130)
    return file.getvalue()
