"""Writes the API reference from the protos' descriptors, as `buf build` prints them in JSON."""

import json
import sys
from collections.abc import Iterator
from typing import Any

Node = dict[str, Any]
Comments = dict[tuple[int, ...], str]

# The numbers of descriptor.proto's fields, by which a comment is tied to its declaration.
MESSAGES, ENUMS, SERVICES = 4, 5, 6
MEMBERS, ONEOFS = 2, 8

FILES = {
    "aim_service": "Service",
    "aim": "Aiming",
    "volley": "Volleys",
    "range": "Range",
    "trajectory": "Trajectories",
    "throws": "Throws",
    "best_shot": "Best shots",
    "batch": "Batches and streams",
    "level": "Levels",
    "calibration": "Calibration",
    "server_info": "Server information",
    "world": "The world",
    "projectile": "Projectiles",
    "shooter": "Shooters",
    "target": "Targets",
    "solution": "Solutions",
    "tactics": "Scatter and advice",
    "geometry": "Shapes",
}

HEADING = """# API reference

Package `deadeye.v1`, generated from [the protos](../proto/deadeye/v1) by `tools/docs/generate`.
Units, angles, outcomes and errors are in [Conventions](conventions.md).
"""


def link(type_name: str) -> str:
    name = type_name.rsplit(".", 1)[-1]
    return f"[{name}](#{name.lower()})"


def table(header: list[str], rows: list[list[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(
        "| " + " | ".join(c.replace("|", "\\|") for c in line) + " |" for line in lines
    )


def type_of(field: Node) -> str:
    return link(field["typeName"]) if "typeName" in field else str(field["type"])[5:].lower()


def field_row(field: Node, message: Node, comment: str) -> list[str]:
    kind = type_of(field)
    entries = {nested["name"]: nested["field"] for nested in message.get("nestedType", [])}
    if entry := entries.get(field.get("typeName", "").rsplit(".", 1)[-1]):
        kind = f"map from {type_of(entry[0])} to {type_of(entry[1])}"
    elif field["label"] == "LABEL_REPEATED":
        kind = f"repeated {kind}"
    elif field.get("proto3Optional"):
        kind = f"optional {kind}"
    elif "oneofIndex" in field:
        kind += f", one of `{message['oneofDecl'][field['oneofIndex']]['name']}`"
    return [f"`{field['name']}`", kind, comment]


def method_row(method: Node, comment: str) -> list[str]:
    ends = [
        ("stream " if method.get(streams) else "") + link(method[end])
        for streams, end in (("clientStreaming", "inputType"), ("serverStreaming", "outputType"))
    ]
    return [f"`{method['name']}`", *ends, comment]


def blocks(file: Node) -> Iterator[str]:
    comments: Comments = {
        tuple(place.get("path", [])): " ".join(place.get("leadingComments", "").split())
        for place in file["sourceCodeInfo"]["location"]
    }
    for number, key in ((SERVICES, "service"), (MESSAGES, "messageType"), (ENUMS, "enumType")):
        for i, item in enumerate(file.get(key, [])):
            yield f"### {item['name']}"
            yield comments[number, i]
            for j, oneof in enumerate(item.get("oneofDecl", [])):
                if text := comments.get((number, i, ONEOFS, j)):
                    yield f"`{oneof['name']}`: {text}"
            members = item.get("method") or item.get("field") or item.get("value") or []
            pairs = [(member, comments[number, i, MEMBERS, j]) for j, member in enumerate(members)]
            if number == SERVICES:
                yield table(["RPC", "Request", "Response", ""], [method_row(*p) for p in pairs])
            elif number == ENUMS:
                yield table(["Value", ""], [[f"`{value['name']}`", text] for value, text in pairs])
            elif pairs:
                yield table(["Field", "Type", ""], [field_row(f, item, text) for f, text in pairs])


def main() -> None:
    files = {
        file["name"].removeprefix("deadeye/v1/").removesuffix(".proto"): file
        for file in json.load(sys.stdin)["file"]
    }
    if unlisted := files.keys() - FILES.keys():
        sys.exit(f"Give these files a section in {__file__}: {sorted(unlisted)}")
    print(HEADING)
    print(" · ".join(f"[{title}](#{title.lower().replace(' ', '-')})" for title in FILES.values()))
    for name, title in FILES.items():
        print("", f"## {title}", sep="\n")
        for block in blocks(files[name]):
            print("", block, sep="\n")


if __name__ == "__main__":
    main()
