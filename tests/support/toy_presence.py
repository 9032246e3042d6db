"""The smallest source of presence that works, and the model for a new one. Its lines are "start|end|folder|words"."""

from worklog.core import clock, paths
from worklog.core.ids import fingerprint
from worklog.model.activity import Activity
from worklog.model.evidence import Evidence
from worklog.sources.source import EvidenceSource, Reading, census_of


class Sketches(EvidenceSource[Evidence]):
    def read(self, window, sessions):
        path = paths.home() / ".sketches"
        lines = path.read_text(encoding="utf-8").splitlines() if path.exists() else []
        sketches = [sketch for sketch in map(_sketch, lines) if window.overlaps(sketch.start, sketch.end)]
        return Reading(activity=Activity(evidence=sketches), census=census_of([path], int(path.exists())))


def _sketch(line):
    start, end, folder, words = line.split("|")
    return Evidence(
        source="sketchpad",
        kind="sketch",
        start=clock.from_iso(start),
        end=clock.from_iso(end),
        id=fingerprint(line),
        text=words,
        directory=folder,
    )
