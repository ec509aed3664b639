// The request, in each form that can be copied.
import type { Client } from "../api/client";
import type { Responses } from "../api/messages";
import { linkTo } from "../model/link";
import type { Settings } from "../model/settings";

const LINE_WIDTH = 96;
const GRPC_PORT = 50051;

/** JSON that keeps each object on one line where it fits. */
function pretty(value: unknown, indent = "", taken = 0): string {
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  const list = Array.isArray(value);
  const inner = `${indent}  `;
  const items = Object.entries(value)
    .filter(([, item]) => item !== undefined)
    .map(([key, item]) => {
      const name = list ? "" : `${JSON.stringify(key)}: `;
      return name + pretty(item, inner, name.length);
    });
  const [open, close] = list ? ["[", "]"] : ["{", "}"];
  const line = open + items.join(", ") + close;
  if (indent.length + taken + line.length <= LINE_WIDTH && !line.includes("\n")) return line;
  return `${open}\n${inner}${items.join(`,\n${inner}`)}\n${indent}${close}`;
}

/** One word for a POSIX shell, whatever the text holds. */
function quote(text: string): string {
  return `'${text.replaceAll("'", `'\\''`)}'`;
}

export const FORMATS = ["JSON", "curl", "grpcurl", "Link"] as const;
export type Format = (typeof FORMATS)[number];

export function snippets(
  settings: Settings,
  rpc: keyof Responses,
  request: object,
  client: Client,
): Record<Format, string> {
  const json = pretty(request);
  const token = client.token ? ' -H "Authorization: Bearer $DEADEYE_TOKEN"' : "";
  const plaintext = location.protocol === "https:" ? "" : " -plaintext";
  const address = quote(`${location.hostname}:${GRPC_PORT}`);
  return {
    JSON: json,
    curl: `curl ${quote(client.url(rpc))} \\\n  -H 'Content-Type: application/json'${token} -d ${quote(json)}`,
    grpcurl: `grpcurl${plaintext}${token} -d ${quote(json)} ${address} deadeye.v1.AimService/${rpc}`,
    Link: linkTo(settings),
  };
}
