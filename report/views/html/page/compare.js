/* exported compareView */
/* global el, note, prose, objectLink, tableCard, numberColumn, margin, levelBar, levelLegend */
/* global warningsCard, exact, percent */
/* Measured beside simulated, object by object. */
"use strict";

function sideColumns(role, head, longest) {
  return [
    {
      head, kind: "number", key: (row) => row[role].data_share,
      show: (row) => [percent(row[role].data_share), margin(row[role].data_margin)],
    },
    { ...numberColumn("Rank", (row) => row[role].rank, exact, "spare"), key: null },
    {
      head: "By level", kind: "bars.spare",
      show: (row) => levelBar(row[role], row[role].data_share / longest),
    },
  ];
}

function agreement(comparison) {
  return comparison.agreement === null ? el("p", "One side has no cost on any data.")
    : el("p", el("strong.stake", percent(comparison.agreement)), " of the cost falls on the same ",
      "objects. With this many samples, a perfect model would reach about ",
      `${percent(comparison.sampling_ceiling)}.`);
}

function compareView(profile, { profiles: [measured, simulated], comparison }) {
  const larger = (row) => Math.max(row.measured.data_share, row.simulated.data_share);
  const rows = comparison.objects.filter((row) => larger(row) >= 0.001);
  const longest = Math.max(...rows.map(larger));
  const other = profile === measured ? simulated : measured;
  const link = (row) => {
    const shown = profile.byIndex.has(row[profile.role].index) ? profile : other;
    return objectLink(shown, row[shown.role].index, row.name);
  };
  const name = (row) => row.name;
  return [warningsCard(measured), tableCard("Measured beside simulated", [
    { head: "Object", key: name, text: name, show: link },
    ...sideColumns("measured", "Measured", longest),
    ...sideColumns("simulated", "Simulated", longest),
    { head: "Why they differ", kind: "prose", show: (row) => prose(row.explanation || "") },
  ], rows, {
    above: [agreement(comparison),
      note("Shares are among the program's data alone, which has ",
        `${percent(comparison.measured.coverage)} of the measured cost and `,
        `${percent(comparison.simulated.coverage)} of the simulated. `,
        "Objects under 0.1% are left out."),
      el("div.row.steps", levelLegend(measured), levelLegend(simulated))],
  }) || agreement(comparison)];
}
