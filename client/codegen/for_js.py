"""Prints the JavaScript package's types and calls, as TypeScript."""

from collections.abc import Iterator

from api import NOTICE, Api, Field, Named, load

SCALARS = {"double": "number", "int32": "number", "bool": "boolean", "string": "string"}


def doc(item: Named) -> str:
    return f"/** {item.comment.replace('*/', '* /')} */"


def type_of(field: Field) -> str:
    # JSON holds 64-bit integers as strings.
    one = field.type_name or ("Int64" if field.kind.endswith("int64") else SCALARS[field.kind])
    if field.is_map:
        return f"Record<string, {one}>"
    return f"{one}[]" if field.repeated else one


def lines(api: Api) -> Iterator[str]:
    yield f"// {NOTICE}"
    yield 'import { Caller, type CallOptions } from "./caller.js";'
    yield 'import type { Input, Int64 } from "./json.js";'
    for enum in api.enums:
        yield doc(enum)
        yield f"export type {enum.name} ="
        yield (
            "\n".join(f'  {doc(value)}\n  | "{value.name}"' for value in enum.values.values()) + ";"
        )
    for message in api.messages.values():
        yield doc(message)
        yield f"export interface {message.name} {{"
        for field in message.fields:
            yield f"  {doc(field)}\n  {field.name}{'?' * field.optional}: {type_of(field)};"
        yield "}"
    yield "/** The API's calls, wherever they run. */"
    yield "export abstract class Client extends Caller {"
    for call in api.calls:
        method = call.name[0].lower() + call.name[1:]
        answer = f"Promise<{call.name}Response>"
        yield f"""  {doc(call)}
  {method}(request: Input<{call.name}Request> = {{}}, options?: CallOptions): {answer} {{
    return this.call("{call.name}", request, options) as {answer};
  }}"""
    yield "}"


if __name__ == "__main__":
    print("\n".join(lines(load())))
