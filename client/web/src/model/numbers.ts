// Numbers as people type and read them.
import type { Vec3 } from "../api/messages";

/** Takes a decimal point or a decimal comma. What it cannot read gives a message instead. */
export function readNumber(typed: string): number | string {
  const text = typed.trim().replace("−", "-");
  if (/^[-+]?[1-9]\d{0,2},\d{3}$/.test(text)) {
    return `Write ${text.replace(",", "")} or ${text.replace(",", ".")}.`;
  }
  const number = Number(text.replace(",", "."));
  const decimal = /^[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?$/i.test(text);
  return decimal && Number.isFinite(number) ? number : "Enter a number.";
}

/** The number that prints with no more than `digits` decimals. */
export function rounded(value: number, digits: number): number {
  return Number(value.toFixed(digits)) + 0; // The sum turns -0 into 0.
}

export function roundedPoint({ x, y, z }: Vec3, digits: number): Vec3 {
  return { x: rounded(x, digits), y: rounded(y, digits), z: rounded(z, digits) };
}
