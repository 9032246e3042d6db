"""The shape of a transcript's lines."""

from msgspec import Raw, Struct

from worklog.sources.reading.records import NotObject, items, text, text_blocks


class Input(Struct, gc=False):
    file_path: object = None
    notebook_path: object = None


class Block(Struct, gc=False):
    type: object = None
    text: object = None
    id: object = None
    name: object = None
    input: Input | NotObject = None
    tool_use_id: object = None
    is_error: object = None
    content: Raw = Raw(b"null")  # a tool's output, which is most of a transcript and is rarely needed


class Body(Struct, gc=False):
    id: object = None
    model: object = None
    content: list[Block | NotObject] | dict[str, object] | str | float | bool | None = None


class Attachment(Struct, gc=False):
    type: object = None
    commandMode: object = None
    prompt: object = None
    origin: object = None
    isMeta: object = None


class Outcome(Struct, gc=False):
    answers: object = None
    afkTimeoutMs: object = None
    plan: object = None
    isAgent: object = None
    awaitingLeaderApproval: object = None


class Decision(Struct, gc=False):
    source: object = None


class Line(Struct, gc=False):
    parentUuid: object = None
    isSidechain: object = None
    type: object = None
    message: Body | NotObject = None
    uuid: object = None
    timestamp: object = None
    cwd: object = None
    gitBranch: object = None
    attachment: Attachment | NotObject = None
    entrypoint: object = None
    version: object = None
    sessionId: object = None
    logicalParentUuid: object = None
    requestSessionId: object = None
    forkedFrom: object = None
    subtype: object = None
    # What tells a user line's author.
    toolUseResult: Outcome | NotObject = None
    permissionDecision: Decision | NotObject = None
    toolDenialByPerson: object = None
    toolCallEnded: object = None
    origin: object = None
    turnOrigin: object = None
    scheduledTaskId: object = None
    promptSource: object = None
    sentAtMs: object = None
    isMeta: object = None
    isCompactSummary: object = None
    # The rest is in bookkeeping lines only.
    toolUseId: object = None
    operation: object = None
    content: object = None
    snapshot: object = None
    customTitle: object = None
    aiTitle: object = None
    summary: object = None
    leafUuid: object = None


def blocks_of(body: Body) -> list[Block]:
    return items(body.content, Block)


def tool_results_of(body: Body) -> list[Block]:
    if not isinstance(body.content, list):
        return []
    return [block for block in body.content if isinstance(block, Block) and block.type == "tool_result"]


def texts_of(body: Body) -> list[str]:
    if not isinstance(body.content, list):
        return text_blocks(body.content) if isinstance(body.content, str) else []
    return [
        said
        for block in body.content
        if isinstance(block, Block) and block.type == "text" and (said := text(block.text)).strip()
    ]
