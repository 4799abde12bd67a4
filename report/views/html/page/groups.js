/* exported groupsView */
/* global el, objectLink, tableCard, textColumn, siteColumn, numberColumn, costColumns */
/* global servedCards, remembered, dramColumn, exact, percent, ratio */
/* The cost by type, field, line, function, thread, phase and rank. */
"use strict";

const OBJECTS_LISTED = 3;

const GROUP_DETAILS = {
  type: [numberColumn("Bytes", (row) => row.bytes, exact, "spare")],
  field: [textColumn("Offset", (row) => "offset" in row && `${row.offset}`, "number.spare")],
  line: [textColumn("Function", (row) => row.site && row.site.function, "code.dim.spare")],
  function: [siteColumn("Hottest at", (row) => row.site, "code.dim.spare")],
  thread: [textColumn("Process", (row) => `${row.pid}`, "dim"),
    textColumn("ID", (row) => `${row.tid}`, "dim")],
  phase: [textColumn("When",
    (row) => "to" in row && `${row.from.toFixed(2)} to ${row.to.toFixed(2)} s`, "dim")],
  rank: [],
};

function objectsColumn(profile) {
  const part = (row, one) => el("span.part", objectLink(profile, one.index, one.name),
    row.objects.length > 1 && el("small.dim", ` ${percent(ratio(one.cost, row.cost))}`));
  return {
    head: "Objects", kind: "prose", text: (row) => row.objects.map(({ name }) => name).join(" "),
    show: (row) => row.objects.slice(0, OBJECTS_LISTED).map((one) => part(row, one)),
  };
}

function groupCards(profile, by) {
  const names = textColumn(by[0].toUpperCase() + by.slice(1), (row) => row.name);
  return [tableCard(`By ${by}`, [names, ...GROUP_DETAILS[by], ...costColumns(profile),
    dramColumn(profile), objectsColumn(profile),
  ], profile.by[by], { rows: 20, leftOut: profile.by[`${by}_left_out`] }),
  servedCards(profile, ` by ${by}`, names, profile.by[by])];
}

function groupsView(profile) {
  const choices = Object.keys(GROUP_DETAILS).filter((by) => profile.by[by].length);
  const state = remembered("grouping", { by: choices[0] });
  const cards = el("div.cards");
  const choose = (by) => {
    state.by = by;
    buttons.forEach((button, at) => button.setAttribute("aria-pressed", choices[at] === by));
    cards.replaceChildren(...groupCards(profile, by).flat().filter(Boolean));
  };
  const buttons = choices.map((by) => el("button", by, { onclick: () => choose(by) }));
  choose(state.by);
  return [el("div.row.switch", { role: "group", "aria-label": "Cost by" }, buttons), cards];
}
