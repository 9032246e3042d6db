"""Reads one chat of any generation. It keeps what was compressed, rewound or interrupted, as that was work too."""

from collections import Counter
from enum import Enum, auto

from msgspec import Struct

from worklog.core import clock
from worklog.model.session import Message, Session
from worklog.sources.agents import gemini_family as family
from worklog.sources.agents.gemini import identity
from worklog.sources.agents.gemini_family import Content, Function
from worklog.sources.reading.parser import Replaying
from worklog.sources.reading.recorder import Author
from worklog.sources.reading.records import Decoder, NotList, NotObject, items, text
from worklog.sources.reading.request import Request


class Call(Function):
    status: object = None
    timestamp: object = None


class Changes(Struct, gc=False):
    sessionId: object = None
    summary: object = None


class Line(Struct, rename={"changes": "$set", "rewinds_to": "$rewindTo"}):
    """A header, a message or a change; or a whole `.json` file."""

    sessionId: object = None
    projectHash: object = None
    startTime: object = None
    kind: object = None
    summary: object = None
    directories: object = None
    messages: "list[Line | NotObject] | NotList" = None
    id: object = None
    timestamp: object = None
    type: object = None
    content: Content = None
    displayContent: Content = None
    model: object = None
    toolCalls: list[Call | NotObject] | NotList = None
    changes: Changes | NotObject = None
    rewinds_to: object = None


class Kind(Enum):
    PROMPT = auto()
    NUDGE = auto()  # the program tells the model to go on
    INTERRUPT = auto()
    SHELL_LINE = auto()
    TOOL_RESULT = auto()
    RESPONSE = auto()
    NOTHING = auto()  # context, a notice or a copy


class Entry(Struct):
    """What matters of all the lines of one message."""

    kind: Kind
    at: int | None
    said: str | None = None  # empty if it has text that nobody asked for
    launch: int = 0
    model: object = None
    tools_ended: int = 0
    answered: int = 0  # when the person answered its question
    edits: dict[str, int] = {}
    is_live: bool = True
    undone: bool = False


_SUMMARY = "<state_snapshot>"
_SHELL_LINE = "I ran the following shell command:"
_CONTEXT = (
    _SUMMARY,
    "<session_context>",
    "<hook_context>",
    "Here is the user's editor context",
    "Here is a summary of changes in the user's editor context",
    "- **Workspace Directories:**",
    "User has manually exited Plan Mode.",
)
_NUDGES = ("System: Potential loop detected", "[System:")
_COPIED_WITHIN = clock.SECOND
_SCRIPTED_WITHIN = 30 * clock.SECOND  # of the launch


class ChatParser(Replaying[Line, None]):
    """Holds an entry for each message, in the order of their first lines."""

    decode = Decoder(Line)

    def __init__(self, path: str, session: Session, request: Request) -> None:
        super().__init__(path, session, request)
        self._header, self._title = Line(), ""
        self._entries: dict[object, Entry] = {}
        self._live: list[Entry] = []  # not rewound
        self._unanswered: list[Entry] = []  # the user's role since the model's last message
        self._imported_at = 0
        self._launch = 0  # that of the latest prompt; the first is 0
        self._restarts = 0  # since that prompt. Each is a launch, unless a compression's summary follows it

    @classmethod
    def time_of(cls, record: Line) -> int | None:
        return clock.from_iso(record.timestamp or record.startTime)

    def feed(self, record: Line) -> None:
        if isinstance(record.changes, Changes):
            self._title = text(record.changes.summary) or self._title
            self._restarts += bool(record.changes.sessionId)
        elif record.rewinds_to:
            self._rewind(text(record.rewinds_to))
        elif record.type:
            self._message(record)
        elif record.sessionId:
            for message in items(record.messages, Line):
                self._message(message)
            self._title, record.messages = text(record.summary) or self._title, None
            if not self.identified:
                self._header, self.identified = record, True

    def _rewind(self, id: str) -> None:
        """The program also takes back a prompt that failed or was interrupted, which the person did not undo."""
        target, dropped = self._entries.get(id), []
        while target and target.is_live:
            dropped.append(self._live.pop())
            dropped[-1].is_live = False
        if any(entry.kind is Kind.RESPONSE for entry in dropped):
            for entry in dropped:
                entry.undone = True

    def _message(self, line: Line) -> None:
        key = text(line.id) or len(self._entries)
        if (entry := self._entries.get(key)) is None:
            entry = self._entries[key] = self._first_line(line, self.time_of(line))
            self._live.append(entry)
        for call in items(line.toolCalls, Call):
            ended = clock.from_iso(call.timestamp) or entry.at or 0
            # A question or a refusal ends when the person comes back, and the wait for that was no work.
            if call.name == "ask_user":
                entry.answered = ended if call.status == "success" else entry.answered
            elif call.status != "cancelled":
                entry.tools_ended = max(entry.tools_ended, ended)
            if call.name in ("replace", "write_file") and call.status == "success" and call.path:
                entry.edits.setdefault(call.path, ended)

    def _first_line(self, line: Line, at: int | None) -> Entry:
        if line.type == "user":
            self._unanswered.append(entry := self._from_user(line, at))
            return entry
        if line.type == "gemini":
            return self._from_model(line, at)
        if line.type == "info" and text(line.id).startswith("import-"):
            self._imported_at = max(self._imported_at, at or 0)
        is_interrupt = line.type == "info" and family.texts(line.content) == ["Request cancelled."]
        return Entry(Kind.INTERRUPT if is_interrupt else Kind.NOTHING, at)

    def _from_user(self, line: Line, at: int | None) -> Entry:
        stored = family.texts(line.content)
        if any(part.startswith(_SUMMARY) for part in stored):
            self._restarts = max(0, self._restarts - 1)
        said = "\n\n".join(family.texts(line.displayContent) or stored).lstrip()
        if not said and (results := family.responses(line.content)):
            is_dismissal = all(result.name == "ask_user" and result.has_failed for result in results)
            return Entry(Kind.NOTHING if is_dismissal else Kind.TOOL_RESULT, at)
        if said.startswith(_CONTEXT) or not (said or family.has_picture(line.content)):
            return Entry(Kind.NOTHING, at)
        if said.startswith(_SHELL_LINE):
            return Entry(Kind.SHELL_LINE, at)
        kept = said if self.request.prompts or self.recorder.keeps_text else ""
        if said.startswith(_NUDGES) or said == "Please continue.":
            return Entry(Kind.NUDGE, at, kept)
        self._launch, self._restarts = self._launch + self._restarts, 0
        return Entry(Kind.PROMPT, at, kept, self._launch)

    def _from_model(self, line: Line, at: int | None) -> Entry:
        before, self._unanswered = self._unanswered, []
        if isinstance(line.content, list) and not line.model:
            # Kept turns are written again, under new ids and with the present time.
            for entry in before:
                if at and entry.at and abs(at - entry.at) < _COPIED_WITHIN:
                    entry.kind = Kind.NOTHING
            return Entry(Kind.NOTHING, at)
        entry = Entry(Kind.RESPONSE, at, model=line.model)
        if texts := family.texts(line.content):
            entry.said = "\n\n".join(texts) if self.recorder.keeps_text else ""
        return entry

    def replay(self) -> None:
        self._describe()
        headless_launches = self._headless_launches()
        family.describe_start(self.session, headless=next(iter(headless_launches.values()), False))
        headless = False  # the latest prompt
        for entry in self._entries.values():
            if entry.at is None:
                self.undated += entry.kind is not Kind.NOTHING and entry.said is not None
                continue
            own = entry.at >= self._imported_at
            if entry.kind is Kind.PROMPT:
                headless = headless_launches.get(entry.launch, False)
            if message := self._say(entry, entry.at, own, headless):
                message.undone = entry.undone
            if own:
                self._act(entry, entry.at, headless)

    def _describe(self) -> None:
        session, header = self.session, self._header
        session.id = text(header.sessionId) or session.id
        session.created = clock.from_iso(header.startTime) or 0
        session.parent = identity.parent_of(self.path)
        session.delegated = bool(session.parent) or header.kind == "subagent"
        session.title = "" if session.delegated else self._title  # a subagent's summary is its result
        listed = list(filter(None, items(header.directories, str)))
        project = identity.project_folder(self.path)
        session.cwd = identity.directory(project, text(header.projectHash)) or next(iter(listed), "")

    def _headless_launches(self) -> dict[int, bool]:
        """Of each launch with a prompt, in order. A script sends one prompt at once, and types nothing."""
        log = str(identity.project_folder(self.path) / "logs.json")
        prompts = [
            (entry.launch, entry.at)
            for entry in self._entries.values()
            if entry.kind is Kind.PROMPT and entry.at and entry.at >= self._imported_at
        ]
        sent = Counter(launch for launch, _ in prompts)
        return {
            launch: sent[launch] == 1
            and (launch > 0 or at - self.session.created <= _SCRIPTED_WITHIN)
            and not family.may_have_been_typed(log, at)
            for launch, at in prompts
        }

    def _say(self, entry: Entry, at: int, own: bool, headless: bool) -> Message | None:
        if entry.said is None or entry.kind is Kind.NOTHING:
            return None
        if entry.kind is Kind.RESPONSE:
            return self.recorder.reply(at, entry.said, inherited=not own)
        author = Author.PERSON if entry.kind is Kind.PROMPT else Author.BACKGROUND
        return self.recorder.prompt(at, entry.said, author=author, inherited=not own, headless=headless)

    def _act(self, entry: Entry, at: int, headless: bool) -> None:
        recorder = self.recorder
        if entry.kind is Kind.NOTHING:
            return
        recorder.line(at)
        if entry.kind in (Kind.INTERRUPT, Kind.SHELL_LINE):
            recorder.end_turn()
            recorder.instant(at, headless=headless and entry.kind is Kind.INTERRUPT)
        elif entry.kind in (Kind.RESPONSE, Kind.TOOL_RESULT):
            recorder.work(at, max(at, entry.tools_ended))
            recorder.label(self.session.models, at, entry.model)
            for path, ended in entry.edits.items():
                recorder.file(ended, path)
            if entry.answered and not self.session.delegated:
                recorder.answer(entry.answered, headless=False)

    def links(self) -> None:
        return None
