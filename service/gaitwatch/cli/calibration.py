"""`gaitwatch calibration`."""

import json

from gaitwatch.cli.options import AsJson, print_table
from gaitwatch.cli.remote import DEFAULT_SERVER, Key, Remote, Server


def calibration(server: Server = DEFAULT_SERVER, key: Key = "", as_json: AsJson = False) -> None:
    """Show what each false-accept rate costs in misses at a running site, and who is easily confused."""
    report = Remote(server, key).call("GET", "/admin/calibration")
    if as_json:
        print(json.dumps(report))
        return
    print(f"subjects: {report['subjects']}, people behind the thresholds: {report['people']}")
    print(f"lowest supported FAR: {100 * report['lowest_far']:g}%")
    print_table(
        ("task", "view", "FAR", "threshold", "basis", "expected misses"),
        (
            (
                point["task"],
                point["view"],
                f"{100 * point['far']:g}%",
                point["threshold"],
                point["basis"],
                _share(point["misses"]),
            )
            for point in report["curve"]
        ),
    )
    if pairs := report["easily_confused"]:
        print_table(("easily confused", "with", "score"), ((*pair["subjects"], pair["score"]) for pair in pairs))


def _share(misses: float | None) -> str:
    return "needs two walks of a subject" if misses is None else f"{misses:.0%}"
