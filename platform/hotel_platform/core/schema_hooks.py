"""What holds for the whole OpenAPI schema."""

from typing import Any


def describe_refusals(result: dict[str, Any], **_: Any) -> dict[str, Any]:
    """Any route can refuse, and does so in JSON whatever else it gives."""
    content = {"application/json": {"schema": {"$ref": "#/components/schemas/Refusal"}}}
    for operations in result["paths"].values():
        for operation in operations.values():
            operation["responses"] |= {
                "4XX": {"description": "Refused, with the cause and the way out.", "content": content},
                "503": {"description": "The database or the storage does not answer.", "content": content},
            }
    return result


def allow_overlap(result: dict[str, Any], **_: Any) -> dict[str, Any]:
    """What an owner gets extends the public's form, so it fits both of them."""
    for schema in result["components"]["schemas"].values():
        if "oneOf" in schema and "discriminator" not in schema:
            schema["anyOf"] = schema.pop("oneOf")
    return result
