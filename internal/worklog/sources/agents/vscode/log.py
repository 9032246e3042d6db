"""Replays a chat's log of changes, on a copy of the chat that holds only the fields that are read."""

from typing import Any, TypeGuard

from worklog.sources.reading.records import table, tables, text

Table = dict[str, object]

# A shape is a table of the keys to keep, a list with its items' shape, or None for a plain value.
_URI = dict.fromkeys(("scheme", "authority", "path", "fsPath"))
_PART = {
    **dict.fromkeys(("kind", "value", "name", "completedAt")),
    "uri": _URI,
    "inlineReference": {"name": None, "path": None, "uri": _URI},
}
_REQUEST = {
    **dict.fromkeys(("requestId", "timestamp", "isSystemInitiated", "confirmation", "isCanceled", "modelId")),
    "message": {"text": None},
    "response": [_PART],
    "result": {"timings": {"totalElapsed": None}},
    "modelState": {"value": None},
}
_CHAT = {
    **dict.fromkeys(("sessionId", "creationDate", "customTitle", "computedTitle")),
    "workingDirectory": _URI,
    "requests": [_REQUEST],
}
WHOLE, _SET, _APPEND, _DELETE = range(4)


class Log:
    """`chat` is the present state. `held` has each request that it ever had, in its last state, with its index."""

    def __init__(self) -> None:
        self.chat: Table = {}
        self.held: dict[object, tuple[int, Table]] = {}

    def apply(self, change: Table) -> None:
        kind, path, value = change.get("kind"), change.get("k"), change.get("v")
        if kind == WHOLE and isinstance(value, dict):
            self.chat = table(_pruned(value, _CHAT))
            self._hold(0)
        elif isinstance(path, list) and path == ["requests"] and kind in (_SET, _APPEND):
            self._change(path, change)
            self._hold(
                len(self._requests()) - len(value) if isinstance(value, list) else len(self._requests())
            )
        # Without its first line, a log's indexes would point at the wrong requests.
        elif isinstance(path, list) and path and "sessionId" in self.chat:
            self._change(path, change)
            if len(path) == 2 and path[0] == "requests" and isinstance(path[1], int):
                self._hold(path[1], path[1] + 1)

    def _requests(self) -> list[object]:
        return requests if isinstance(requests := self.chat.get("requests"), list) else []

    def _hold(self, start: int, stop: int | None = None) -> None:
        for index, request in enumerate(self._requests()[start:stop], start):
            if isinstance(request, dict):
                self.held[text(request.get("requestId")) or index] = index, request

    def removed(self) -> set[object]:
        """The keys of `held` that an edit, a retry or a restored checkpoint took out."""
        live = set(map(id, tables(self._requests())))
        return {key for key, (_, request) in self.held.items() if id(request) not in live}

    def _change(self, path: list[object], change: Table) -> None:
        holder: Any = self.chat  # a table or a list, as checked at each step
        shape: object = _CHAT
        for depth, key in enumerate(path, 1):
            if isinstance(holder, dict) and isinstance(shape, dict) and isinstance(key, str) and key in shape:
                present, shape = holder.get(key), shape[key]
            elif isinstance(holder, list) and isinstance(shape, list) and _is_index(key, holder):
                present, shape = holder[key], shape[0]
            else:
                return
            if depth == len(path):
                holder[key] = _changed(present, change, shape)
            holder = present


def _is_index(key: object, of: list[object]) -> TypeGuard[int]:
    return isinstance(key, int) and 0 <= key < len(of)


def _changed(present: object, change: Table, shape: object) -> object:
    kind, value = change.get("kind"), _pruned(change.get("v"), shape)
    if kind != _APPEND:
        return value if kind == _SET else None if kind == _DELETE else present
    items = present if isinstance(present, list) else []
    if isinstance(length := change.get("i"), int) and length >= 0:
        del items[length:]
    items += value if isinstance(value, list) else []
    return items


def _pruned(value: object, shape: object) -> object:
    if isinstance(value, dict) and isinstance(shape, dict):
        return {key: _pruned(value[key], inner) for key, inner in shape.items() if key in value}
    if isinstance(value, list) and isinstance(shape, list):
        return [_pruned(item, shape[0]) for item in value]
    return None if isinstance(value, dict | list) else value
