"""The operator API's OpenAPI document, made from its operations and their protos."""

from importlib.metadata import version
from typing import Any, Final

from google.protobuf.descriptor import Descriptor, FieldDescriptor

from jiule.gateway.admin.operations import OPERATIONS, Operation, Parameter

_SCALARS: Final[dict[int, dict[str, Any]]] = {
    FieldDescriptor.TYPE_STRING: {"type": "string"},
    FieldDescriptor.TYPE_BOOL: {"type": "boolean"},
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
    content: dict[str, Any] = {"text/csv": {}}
    if operation.response:
        content = {"application/json": {"schema": _message(operation.response.DESCRIPTOR, schemas)}}
    in_url = [p for p in operation.parameters if operation.method == "GET" or operation.in_path(p)]
    described: dict[str, Any] = {
        "operationId": operation.name,
        "summary": operation.summary,
        "description": f"Scopes: {', '.join(operation.scopes)}.",
        "parameters": [
            {
                "name": one.key,
                "in": "path" if operation.in_path(one) else "query",
                "required": one.required,
                "schema": _parameter(one),
            }
            for one in in_url
        ],
        "responses": {
            "200": {"description": "Done.", "content": content},
            "default": {
                "description": "An RFC 9457 problem. After a 503, send the same request again.",
                "content": {"application/problem+json": {"schema": _PROBLEM}},
            },
        },
    }
    if in_body := [one for one in operation.parameters if one not in in_url]:
        schema = {
            "type": "object",
            "properties": {one.key: _parameter(one) for one in in_body},
            "required": [one.key for one in in_body if one.required],
            "additionalProperties": False,
        }
        body = {"required": True, "content": {"application/json": {"schema": schema}}}
        described["requestBody"] = body
    return described


def _parameter(parameter: Parameter) -> dict[str, Any]:
    least, most = parameter.least, parameter.most
    kinds: dict[type, dict[str, Any]] = {
        bool: {"type": "boolean"},
        int: {"type": "integer", "minimum": least, "maximum": most},
        str: {"type": "string", "minLength": least, "maxLength": most},
    }
    return {"description": parameter.help, **kinds[parameter.kind]}


def _message(descriptor: Descriptor | Any, schemas: dict[str, Any]) -> dict[str, Any]:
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
