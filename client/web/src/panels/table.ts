// The table of shots.
import { element, find, setText } from "../dom";
import type { Table } from "../model/report";

export function showTable(table: Table | undefined): void {
  const { title = "", aside = "", columns = [], rows = [] } = table ?? {};
  setText(find("#shots-title"), title || "No shots");
  setText(find("#range"), aside);
  find("#shots thead").replaceChildren(
    element("tr", {}, ...columns.map((name) => element("th", { scope: "col" }, name))),
  );
  find("#shots tbody").replaceChildren(
    ...rows.map(({ kind, name, cells }) =>
      element(
        "tr",
        {},
        element("th", { scope: "row", className: kind }, name),
        ...cells.map((text) => element("td", {}, text)),
      ),
    ),
  );
}
