"""Checks requests and replies against the vendors' OpenAPI schemas, where a folder beside the checkout has them."""

import json
import re
from functools import cache

from jsonschema import Draft4Validator

from support.run import ROOT

FOLDER = ROOT.parent / "shared/trackers"
_PREFIXES = {"jira": "", "harvest": "/v2", "toggl": "/api/v9", "clockify": "/api"}
# The vendor documents it, but the schema at hand was cut without it.
_NOT_IN_THE_SCHEMA = re.compile(r"/v1/workspaces/\w+/projects/\w+/tasks")
_QUERY_VALUES = {"integer": r"-?\d+", "boolean": "true|false"}


def has_schema(kind):
    return (FOLDER / f"{kind}.openapi.json").is_file()


@cache
def _document(kind):
    return json.loads((FOLDER / f"{kind}.openapi.json").read_text(encoding="utf-8"))


def faults(kind, request, reply):
    """Yield what the schema does not allow in a request, and in its reply if that is a success."""
    document, path = _document(kind), request.path.removeprefix(_PREFIXES[kind])
    if _NOT_IN_THE_SCHEMA.fullmatch(path):
        return
    operations = (
        methods.get(request.method.lower())
        for template, methods in document["paths"].items()
        if re.fullmatch(re.sub(r"\{\w+\}", "[^/]+", template), path)
    )
    if not (operation := next(filter(None, operations), None)):
        yield f"there is no {request.method} {path}"
        return
    parameters = operation.get("parameters", [])
    yield from _query_faults(request.query, [some for some in parameters if some["in"] == "query"])
    in_body = next((some for some in parameters if some["in"] == "body"), operation.get("requestBody"))
    if schema := _schema_in(in_body):
        yield from _value_faults(request.body, schema, document)
        yield from _unknown_fields(request.body, schema, document)
    elif request.body is not None:
        yield f"{request.method} {path} takes no body"
    if reply.status < 300:
        if str(reply.status) not in operation["responses"]:
            yield f"{request.method} {path} does not answer {reply.status}"
        elif reply.body is not None:
            yield from _value_faults(
                reply.body, _schema_in(operation["responses"][str(reply.status)]), document
            )


def _schema_in(part):
    """Return the schema of a body, which Swagger 2 and OpenAPI 3 keep in different places."""
    return part and (
        part.get("schema") or next((some["schema"] for some in part.get("content", {}).values()), None)
    )


def _query_faults(query, parameters):
    schemas = {some["name"]: some.get("schema", some) for some in parameters}
    yield from (
        f"{some['name']} is missing"
        for some in parameters
        if some.get("required") and some["name"] not in query
    )
    for name, value in query.items():
        if name not in schemas:
            yield f"there is no parameter {name}"
            continue
        pattern = _QUERY_VALUES.get(schemas[name].get("type"), ".*")
        if value not in schemas[name].get("enum", [value]) or not re.fullmatch(pattern, value):
            yield f"{name} cannot be {value}"


def _value_faults(value, schema, document):
    """The services give null for any field that is not set, which only some of their schemas say."""
    definitions = {name: document[name] for name in ("components", "definitions") if name in document}
    for error in Draft4Validator(schema | definitions).iter_errors(value):
        if error.instance is not None or not error.path:
            yield f"{error.json_path}: {error.message}"


def _unknown_fields(value, schema, document):
    """Most schemas allow any further field, and so would pass a misspelt one."""
    if "$ref" in schema:
        reference, schema = schema["$ref"], document
        for name in reference.split("/")[1:]:
            schema = schema[name]
    if isinstance(value, list) and "items" in schema:
        for item in value:
            yield from _unknown_fields(item, schema["items"], document)
    elif isinstance(value, dict) and "properties" in schema:
        for name, inner in value.items():
            if name in schema["properties"]:
                yield from _unknown_fields(inner, schema["properties"][name], document)
            else:
                yield f"there is no field {name}"
