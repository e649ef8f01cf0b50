"""The operator API's OpenAPI document, made from its operations and their protos."""

from importlib.metadata import version
from typing import Any, Final

from google.protobuf.descriptor import Descriptor, FieldDescriptor

from jiule.gateway.admin.exports.files import CONTENT_TYPES
from jiule.gateway.admin.idempotency import KEY_HEADER, KEY_PATTERN
from jiule.gateway.admin.operations import OPERATIONS, Operation

_SCALARS: Final[dict[int, dict[str, Any]]] = {
    FieldDescriptor.TYPE_STRING: {"type": "string"},
    FieldDescriptor.TYPE_BOOL: {"type": "boolean"},
    FieldDescriptor.TYPE_DOUBLE: {"type": "number"},
    FieldDescriptor.TYPE_INT32: {"type": "integer"},
    FieldDescriptor.TYPE_INT64: {"type": "string", "pattern": "^-?[0-9]+$"},
    FieldDescriptor.TYPE_BYTES: {"type": "string", "contentEncoding": "base64"},
}

_PROBLEM: Final = {
    "type": "object",
    "properties": {
        "title": {"type": "string"},
        "status": {"type": "integer"},
        "detail": {"type": "string"},
        "code": {"type": "string", "description": "It never changes. See docs/problems.md."},
        "reason": {
            "type": "string",
            "enum": ["archived", "restored", "stale", "rejected", "expired", "removed"],
        },
        "resumeCursor": {"type": "string"},
        "resumePosition": {"type": "string", "pattern": "^-?[0-9]+$"},
    },
}


def document() -> dict[str, Any]:
    schemas: dict[str, Any] = {}
    paths: dict[str, dict[str, Any]] = {}
    for operation in OPERATIONS:
        described = _describe(operation, schemas)
        paths.setdefault(operation.path, {})[operation.method.lower()] = described
    return {
        "openapi": "3.1.0",
        "info": {"title": "Jiule operator API", "version": version("jiule")},
        "security": [{"operator": []}],
        "paths": paths,
        "components": {
            "schemas": schemas,
            "securitySchemes": {"operator": {"type": "http", "scheme": "bearer"}},
        },
    }


def _describe(operation: Operation, schemas: dict[str, Any]) -> dict[str, Any]:
    content: dict[str, Any] = {CONTENT_TYPES.get(operation.path.rpartition(".")[2], ""): {}}
    if operation.response:
        content = {"application/json": {"schema": _message(operation.response.DESCRIPTOR, schemas)}}
    model = operation.parameters.model_json_schema()
    required = model.get("required", [])
    fields = {key: _parameter(schema) for key, schema in model["properties"].items()}
    in_url = [key for key in fields if operation.method == "GET" or operation.in_path(key)]
    described: dict[str, Any] = {
        "operationId": operation.name,
        "summary": operation.summary,
        "description": f"Scopes: {', '.join(operation.scopes)}.",
        "parameters": [
            {
                "name": key,
                "in": "path" if operation.in_path(key) else "query",
                "required": key in required,
                "schema": fields[key],
            }
            for key in in_url
        ],
        "responses": {
            "200": {"description": "Done.", "content": content},
            "default": {
                "description": "An RFC 9457 problem. After a 503, send the same request again.",
                "content": {"application/problem+json": {"schema": _PROBLEM}},
            },
        },
    }
    if operation.method == "POST":
        key_schema = {"type": "string", "pattern": KEY_PATTERN}
        described["parameters"].append({"name": KEY_HEADER, "in": "header", "schema": key_schema})
    if operation.name in ("transfer", "find-transfer"):
        waiting = "It waits for a second operator's approval, and no coins have moved."
        described["responses"]["202"] = {"description": waiting, "content": content}
    if in_body := [key for key in fields if key not in in_url]:
        schema = {
            "type": "object",
            "properties": {key: fields[key] for key in in_body},
            "required": [key for key in in_body if key in required],
            "additionalProperties": False,
        }
        body = {"required": True, "content": {"application/json": {"schema": schema}}}
        described["requestBody"] = body
    return described


def _parameter(schema: dict[str, Any]) -> dict[str, Any]:
    """An empty default only stands for "not given", and may not be sent."""
    unwanted = ("title",) if schema.get("default") else ("title", "default")
    return {key: value for key, value in schema.items() if key not in unwanted}


def _message(descriptor: Descriptor | Any, schemas: dict[str, Any]) -> dict[str, Any]:
    if descriptor.full_name == "google.protobuf.Struct":
        return {"type": "object"}
    name = descriptor.full_name.removeprefix("jiule.v1.")
    if name not in schemas:
        properties = {field.json_name: _field(field, schemas) for field in descriptor.fields}
        schemas[name] = {"type": "object", "properties": properties}
    return {"$ref": f"#/components/schemas/{name}"}


def _field(field: FieldDescriptor, schemas: dict[str, Any]) -> dict[str, Any]:
    if field.message_type:
        schema = _message(field.message_type, schemas)
    elif field.enum_type:
        schema = {"type": "string", "enum": [value.name for value in field.enum_type.values]}
    else:
        schema = _SCALARS[field.type]
    return {"type": "array", "items": schema} if field.is_repeated else schema
