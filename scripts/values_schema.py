"""Prints the chart's values.schema.json, from values.yaml and the settings' own model.

A mapping with keys in values.yaml takes no others. An empty one takes anything.
"""

import json
from pathlib import Path
from typing import Any

import yaml

from jiule.runtime.settings.model import Settings

TYPES = {bool: "boolean", int: "integer", str: "string", list: "array", dict: "object"}
BY_KEY: dict[str, dict[str, Any]] = {
    "resources": {"type": "object"},
    "labels": {"type": "object", "additionalProperties": {"type": "string"}},
    "replicas": {"type": "integer", "minimum": 1},
    "minReplicas": {"type": "integer", "minimum": 1},
    "maxReplicas": {"type": "integer", "minimum": 1},
    "olderThanDays": {"type": "integer", "minimum": 1},
    "port": {"type": "integer", "minimum": 1, "maximum": 65535},
    "cpuPercent": {"type": "integer", "minimum": 1, "maximum": 100},
    "pullPolicy": {"enum": ["Always", "IfNotPresent", "Never"]},
    "type": {"enum": ["ClusterIP", "NodePort", "LoadBalancer"]},
    "logLevel": {"enum": ["debug", "info", "warning", "error"]},
    "digest": {"type": "string", "pattern": "^(sha256:[0-9a-f]{64})?$"},
    "minReadySeconds": {"type": "integer", "minimum": 0, "maximum": 500},
    "size": {"type": "string", "pattern": "^[0-9]+[MGT]i$"},
}


def schema_of(value: object) -> dict[str, Any]:
    schema: dict[str, Any] = {"type": TYPES[type(value)]}
    if isinstance(value, dict) and value:
        properties = {key: BY_KEY.get(key) or schema_of(inner) for key, inner in value.items()}
        schema |= {"properties": properties, "additionalProperties": False}
    return schema


schema = schema_of(yaml.safe_load(Path("helm/jiule/values.yaml").read_text()))
settings = Settings.model_json_schema()
schema["$defs"] = settings.pop("$defs")
schema["properties"] |= {"config": settings, "global": {"type": "object"}}
print(json.dumps(schema, indent=1, ensure_ascii=False))
