"""Finds the files that a rollout's patches changed."""

from worklog.sources.agents.codex.lines import PATCH_REPORT, Item, Payload
from worklog.sources.reading.recorder import Recorder
from worklog.sources.reading.records import decode_object, table, text


class Patches:
    """From events where the file has any, and until then from the tool's output."""

    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self._has_events = False
        self.cwd = ""  # of the running turn

    def event(self, at: int, body: Payload | Item) -> None:
        self._has_events = True
        failed = body.status in ("failed", "declined") if isinstance(body, Item) else body.success is False
        if not failed:
            for path, change in table(body.changes).items():
                self._recorder.file(at, text(table(change).get("move_path")) or path, self.cwd)

    def tool_output(self, at: int, output: object) -> None:
        if self._has_events or not isinstance(output, str):
            return
        if output.startswith('{"output":"Success. U'):
            try:
                output = text(table(decode_object(output.encode())).get("output"))
            except RecursionError:
                return
        if report := PATCH_REPORT.match(output):
            for change in filter(None, report[1].split("\n")):
                self._recorder.file(at, change[len("M ") :], self.cwd)
