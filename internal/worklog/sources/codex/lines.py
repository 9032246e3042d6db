"""The shape of a rollout's lines, and which of them need no decoding."""

import re
from typing import Any

from msgspec import Struct

from worklog.reading.records import NotObject


class Item(Struct, gc=False):
    type: Any = None
    content: Any = None
    phase: Any = None
    changes: Any = None
    status: Any = None


class Payload(Struct, gc=False):
    type: Any = None
    turn_id: Any = None
    item: Item | NotObject = None
    message: Any = None
    started_at: Any = None
    cwd: Any = None
    model: Any = None
    kind: Any = None
    phase: Any = None
    num_turns: Any = None
    changes: Any = None
    success: Any = None
    output: Any = None
    # The rest is in session_meta only.
    id: Any = None
    timestamp: Any = None
    originator: Any = None
    cli_version: Any = None
    source: Any = None
    git: Any = None
    parent_thread_id: Any = None
    forked_from_id: Any = None
    history_base: Any = None


class Line(Struct, gc=False):
    timestamp: Any = None
    ordinal: Any = None
    type: Any = None
    payload: Payload | NotObject = None
    # The rest is in files that have no envelope.
    id: Any = None
    git: Any = None
    role: Any = None
    content: Any = None
    output: Any = None


BOOKKEEPING = ("thread_settings_applied", "thread_name_updated")

# Lines that show the agent at work. Others, such as the context that precedes a prompt, never lengthen a turn.
WORK_RESPONSES = ("reasoning", "function_call", "custom_tool_call", "local_shell_call", "web_search_call")
TOOL_OUTPUTS = ("function_call_output", "custom_tool_call_output")
WORK_EVENTS = ("token_count", "agent_reasoning", "exec_command_end", "mcp_tool_call_end", "web_search_end")
WORK_ITEMS = ("CommandExecution", "Reasoning", "McpToolCall", "WebSearch", "CollabAgentToolCall")
WORK_LINES = ("token_usage_record",)

# Before Codex had events for patches, only the tool's output named the files.
PATCH_REPORT = re.compile(
    r"(?:Exit code: 0\nWall time: [^\n]*\nOutput:\n)?Success\. Updated the following files:\n((?:[AMD] .+\n?)+)"
)
_PATCH_REPORT_START = (
    r'Success\. U|\{\\"output\\":\\"Success\. U|Exit code: 0\\nWall time: [^\\]*+\\nOutput:\\nSuccess\. U'
)

ROUTINE = re.compile(
    (
        r'(?s)\{"timestamp":"(.{10}T.{12}Z)","(?:type|ordinal":[0-9]+,"type)":"(?:'
        r'response_item","payload":\{"type":"(?:'
        rf'(?:{"|".join(WORK_RESPONSES)})"'
        rf'|(?:{"|".join(TOOL_OUTPUTS)})","(?:call_id|id":"[^"]*","call_id)":"[^"]*",'
        rf'"output":(?:\[|"(?!{_PATCH_REPORT_START}))'
        r'|(?:message|additional_tools)"())'
        r'|event_msg","payload":\{"type":"(?:'
        rf'(?:{"|".join(WORK_EVENTS)})"'
        r'|item_completed","thread_id":"[^"]*","turn_id":"[^"]*","item":\{"type":"'
        rf'(?:{"|".join(WORK_ITEMS)})")'
        rf'|(?:{"|".join(WORK_LINES)})"'
        r'|(?:world_state|compacted)"())'
    ).encode()
)
