/* exported compareView */
/* global el, card, note, prose, objectLink, Table, levelBar, levelLegend, percent */
/* global warningsCard */
/* Measured beside simulated, object by object. */
"use strict";

/* For a row that is no one object, such as all the stacks. */
const NO_LEVELS = { levels: {}, level_costs: {} };

function sideColumns(profile, head, longest) {
  const side = (row) => row[profile.role];
  const object = (row) => profile.objects[side(row).object] || NO_LEVELS;
  const share = (row) => [percent(side(row).share),
    side(row).margin > 0 && el("small.dim", ` ± ${percent(side(row).margin)}`)];
  return [
    { head, kind: "number", key: (row) => side(row).share, show: share },
    { head: "Rank", kind: "number.spare", show: (row) => `${side(row).rank || ""}` },
    {
      head: "By level", kind: "bars",
      show: (row) => levelBar(profile, object(row), side(row).share / longest),
    },
  ];
}

function compareView(profile, { profiles: [measured, simulated], comparison }) {
  const larger = (row) => Math.max(row.measured.share, row.simulated.share);
  const rows = comparison.rows.filter((row) => larger(row) >= 0.001);
  const longest = Math.max(...rows.map(larger));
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
  return [warningsCard(measured), card("Measured beside simulated",
    el("p", el("strong.stake", percent(comparison.agreement)), " of the cost falls on the same ",
      "objects. With this many samples, a perfect model would reach about ",
      `${percent(comparison.sampling_ceiling)}.`),
    note("Shares are among the program's data alone, which has ",
      `${percent(comparison.measured_coverage)} of the measured cost and `,
      `${percent(comparison.simulated_coverage)} of the simulated. `,
      "Objects under 0.1% are left out."),
    el("div.row.steps", levelLegend(measured), levelLegend(simulated)), table.element)];
}
