"""The shape of a rollout's lines, and which of them need no decoding."""

import re

from msgspec import Struct

from worklog.reading.records import NotObject


class Item(Struct, gc=False):
    type: object = None
    content: object = None
    phase: object = None
    changes: object = None
    status: object = None


class Payload(Struct, gc=False):
    type: object = None
    turn_id: object = None
    item: Item | NotObject = None
    message: object = None
    started_at: object = None
    cwd: object = None
    model: object = None
    kind: object = None
    phase: object = None
    num_turns: object = None
    changes: object = None
    success: object = None
    output: object = None
    # The rest is in session_meta only.
    id: object = None
    timestamp: object = None
    originator: object = None
    cli_version: object = None
    source: object = None
    git: object = None
    parent_thread_id: object = None
    forked_from_id: object = None
    history_base: object = None


class Line(Struct, gc=False):
    timestamp: object = None
    ordinal: object = None
    type: object = None
    payload: Payload | NotObject = None
    # The rest is in files that have no envelope.
    id: object = None
    git: object = None
    role: object = None
    content: object = None
    output: object = None


PROMPTS = ("user_message", "UserMessage")
REPLIES = ("agent_message", "AgentMessage")
MESSAGES = frozenset(PROMPTS + REPLIES)
TURN_ENDS = ("task_complete", "turn_aborted")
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
