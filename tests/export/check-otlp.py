"""Usage: check-otlp.py FILE. Parses each line with the official schema, which refuses unknown fields."""
import base64
import json
import re
import sys
from typing import Any

from google.protobuf.json_format import ParseDict
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

# OTLP/JSON has these ids in hexadecimal, where protobuf's own mapping has base64.
DIGITS = {"traceId": 32, "spanId": 16, "parentSpanId": 16}


def with_base64_ids(fields: dict[str, Any]) -> dict[str, Any]:
    for key, value in fields.items():
        assert "_" not in key, f"{key} is not in lowerCamelCase"
        assert key not in ("kind", "code") or isinstance(value, int), f"{key} is not a number"
        if key in DIGITS:
            assert re.fullmatch("[0-9a-f]{%d}" % DIGITS[key], value) and int(value, 16) != 0, value
            fields[key] = base64.b64encode(bytes.fromhex(value)).decode()
    return fields


with open(sys.argv[1], encoding="utf-8") as lines:
    for line in lines:
        ParseDict(json.loads(line, object_hook=with_base64_ids), ExportTraceServiceRequest())
