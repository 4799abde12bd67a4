/* exported compareView */
/* global el, card, note, prose, objectLink, Table, levelBar, levelLegend, percent */
/* Measured beside simulated, object by object. */
"use strict";

function sideColumns(profile, head, longest) {
  const side = (row) => row[profile.role];
  const object = (row) => profile.objects[side(row).object];
  const share = (row) => [percent(side(row).share),
    side(row).margin > 0 && el("small.dim", ` ± ${percent(side(row).margin)}`)];
  return [
    { head, kind: "number", key: (row) => side(row).share, show: share },
    { head: "Rank", kind: "number.spare", show: (row) => `${side(row).rank || ""}` },
    {
      head: "By level", kind: "bars",
      show: (row) => object(row) && levelBar(profile, object(row), side(row).share / longest),
    },
  ];
}

function compareView(profile, { profiles: [measured, simulated], comparison }) {
  const { rows } = comparison;
  const longest = Math.max(...rows.flatMap((row) => [row.measured.share, row.simulated.share]));
  const other = profile === measured ? simulated : measured;
  const link = (row) => {
    const shown = profile.objects[row[profile.role].object] ? profile : other;
    return objectLink(shown, row[shown.role].object, row.name);
  };
  const table = new Table([
    { head: "Object", kind: "cut", alphabetic: true, key: (row) => row.name, show: link },
    ...sideColumns(measured, "Measured", longest), ...sideColumns(simulated, "Simulated", longest),
    { head: "Why they differ", kind: "prose", show: (row) => prose(row.explanation || "") },
  ], rows);
  return card("Measured beside simulated",
    el("p", el("strong.stake", percent(comparison.agreement)), " of the cost falls on the same ",
      `objects. Sampling error alone would allow ${percent(comparison.sampling_ceiling)}.`),
    note("Shares are among the program's data alone, which is ",
      `${percent(comparison.measured_coverage)} of the measured ${measured.measure} and `,
      `${percent(comparison.simulated_coverage)} of the ${simulated.measure}.`),
    el("div.row.steps", levelLegend(measured), levelLegend(simulated)), table.element);
}
