/* exported textColumn, siteColumn, numberColumn, objectColumn, costColumns, margin */
/* global el, fitted, objectLink, cost, percent, place */
/* The kinds of column that tables are made of. */
"use strict";

function textColumn(head, key, kind = "code") {
  const text = (row) => key(row) || "";
  return { head, kind, key: text, text, isFilled: text, show: (row) => fitted(text(row)) };
}

function siteColumn(head, site, kind = "code.dim") {
  return {
    ...textColumn(head, (row) => place(site(row)), kind),
    text: (row) => (site(row) ? `${place(site(row))} ${site(row).function}` : ""),
  };
}

/* A cell is empty where `key` is not above 0. */
function numberColumn(head, key, format, kind = "") {
  const isFilled = (row) => key(row) > 0;
  return {
    head, kind: `number.${kind}`, isFilled, key: (row) => key(row) || 0,
    show: (row) => isFilled(row) && format(key(row)),
  };
}

/* `reference(row)` has an `index` and a `name`. An object is also found by its members. */
function objectColumn(profile, reference = (row) => row, head = "Object") {
  const object = (row) => profile.byIndex.get(reference(row).index) || reference(row);
  const members = ({ fields = [], layout }) => [...fields, ...layout ? layout.rows : []];
  const key = (row) => object(row).label || object(row).name;
  return {
    head, key, text: (row) => [key(row), ...members(object(row)).map(({ name }) => name)].join(" "),
    show: (row) => objectLink(profile, reference(row).index, reference(row).name),
  };
}

function margin(value) {
  return value > 0 && el("small.dim", ` ±${Math.max(100 * value, 0.1).toFixed(1)}`);
}

function costColumns(profile) {
  return [
    {
      head: "Share", kind: "number", key: (row) => row.share,
      show: (row) => [percent(row.share), el("span.spare", margin(row.margin))],
    },
    numberColumn(profile.traits.heading, (row) => row.cost, (value) => cost(profile, value),
      "spare"),
  ];
}
