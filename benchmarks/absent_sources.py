"""Print the milliseconds that each agent, imports included, adds to a report in an empty home."""

import gc
import json
import time

from worklog import Range, Settings
from worklog.gather.timeline import gather
from worklog.model.catalog import AGENTS
from worklog.settings.job import Job, Selection

SETTINGS = Settings.model_validate({})


def timed(source: str) -> float:
    start = time.perf_counter()
    gather(Range.parse(tz="UTC"), Job(SETTINGS, Selection(sources=[source])))
    return (time.perf_counter() - start) * 1000


if __name__ == "__main__":
    gc.disable()  # as the command does
    timed("manual")  # pays for the imports that all sources share
    without_any = timed("manual")
    print(json.dumps({name: timed(name) - without_any for name in AGENTS}))
