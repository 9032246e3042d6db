"""`worklog show`: one reading of a conversation."""

import os
from contextlib import closing

from worklog.core.errors import RunError
from worklog.core.notices import Notice
from worklog.operations.browse.conversation import Choice, Conversation
from worklog.operations.browse.lookup import Target
from worklog.results.sessions import Transcript
from worklog.sources.agents.agent import Trace
from worklog.sources.reading.request import Request


def own_traces(target: Target, everything: list[Trace]) -> list[Trace]:
    """A file outside the agent's home stands alone; one inside it brings the session's other files."""
    own = [trace for trace in everything if trace.id == target.id]
    outside = target.outside
    if outside is None or any(
        os.path.realpath(trace.path) == os.path.realpath(outside.path) for trace in own
    ):
        return own
    return [outside] if os.path.exists(outside.path) else own


def show(target: Target, choice: Choice) -> tuple[Transcript, list[Notice]]:
    with closing(target.agent) as agent:
        everything = target.listed or agent.find(Request()).traces
        if not (traces := own_traces(target, everything)):
            raise RunError(f"the session {target.id} has just been deleted.")
        conversation = Conversation(agent, choice)
        conversation.update(traces, partial_is_fine=True)
        return conversation.transcript(everything)
