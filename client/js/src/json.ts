/** A 64-bit integer, which a number could not hold. */
export type Int64 = `${bigint}`;

/** A message as a request holds it: any field may be left out, and a list may be a typed array. */
export type Input<T> = T extends Int64
  ? Int64 | number | bigint
  : T extends number[]
    ? readonly number[] | Float64Array | Float32Array | Int32Array | Uint32Array | Uint16Array
    : T extends (infer Item)[]
      ? readonly Input<Item>[]
      : T extends object
        ? { readonly [Name in keyof T]?: Input<T[Name]> }
        : T;

/** JSON.stringify alone would write NaN as null, which reads as unset. */
export function toJson(message: object): string {
  return JSON.stringify(message, (_, value: unknown) => {
    if (ArrayBuffer.isView(value)) return Array.from(value as Float64Array);
    const asText = typeof value === "bigint" || (typeof value === "number" && !isFinite(value));
    return asText ? String(value) : value;
  });
}
