// The headline: how each aim does, and whether to shoot.
import { element, find, setText } from "../dom";
import type { Card, Report } from "../model/report";

function card(id: string, { kind, title, figure, unit = "", caption }: Card): HTMLElement {
  return element(
    "div",
    { id, className: `miss ${kind}` },
    element("h2", {}, title),
    element("p", {}, element("strong", {}, figure), " ", element("span", {}, unit)),
    element("small", {}, caption),
  );
}

export function showVerdict(report: Report | undefined): void {
  const advice = find("#advice");
  find("#misses").hidden = !report;
  if (!report) {
    advice.replaceChildren();
    return;
  }

  const { aimed, rival, verdict } = report;
  find("#misses").replaceChildren(card("aimed", aimed), rival ? card("textbook", rival) : "");
  const word = verdict.shoot ? "Shoot" : "Hold";
  if (advice.textContent !== `${word} ${verdict.why}`) {
    advice.replaceChildren(element("b", { className: word.toLowerCase() }, word), " ", verdict.why);
  }
}

/** Dims the answer on the page, which is for older settings, and says why. */
export function showWaiting(waiting: boolean): void {
  find("#app").classList.toggle("waiting", waiting);
  setText(find("#waiting"), waiting ? "Waiting for the server…" : "");
}
