/* exported levelColour, inLevelOrder, levelBar, levelLegend, levelList, dramFraction, dramText */
/* global el, bar, swatch, count, percent, levelName, sum */
/* Where an object's data came from, as colours and as words. */
"use strict";

const COLOURED_LEVELS = ["l1", "lfb", "l2", "l3", "cache", "dram", "remote"];
const RESIDENCY = "Residency, estimated by probes:";

function levelColour(key) {
  return `--level-${COLOURED_LEVELS.includes(key) ? key : "unknown"}`;
}

/* [level, fraction] for each level that has any. */
function fractions(levels) {
  const total = sum(Object.values(levels));
  return Object.entries(levels).filter(([, value]) => value > 0)
    .map(([key, value]) => [key, value / total]);
}

/* A timer's cost has no levels, so its probes split the bar. */
function costFractions(profile, object) {
  return fractions(profile.source === "timer" ? object.levels : object.level_costs);
}

function levelBar(profile, object, length) {
  const parts = costFractions(profile, object);
  const words = parts.map(([key, fraction]) => `${levelName(key)} ${percent(fraction)}`);
  return bar((parts.length ? parts : [["unknown", 1]]).map(([key, fraction]) =>
    ({ fraction: fraction * length, colour: levelColour(key) })),
  words.join(", ") || "no level known");
}

/* From the nearest to the farthest, then any others. */
function inLevelOrder(keys) {
  return [...new Set([...COLOURED_LEVELS, ...keys])].filter((key) => keys.includes(key));
}

function levelLegend(profile) {
  const keys = inLevelOrder(profile.objects.flatMap((object) =>
    costFractions(profile, object).map(([key]) => key)));
  const probed = profile.source === "timer";
  if (!keys.length && !probed) return null;
  return el("div.row.dim", probed ? RESIDENCY : "Cost by level:",
    keys.map((key) => el("span", swatch(levelColour(key)), levelName(key))),
    probed && el("span", swatch(levelColour("unknown")), "not probed"));
}

function levelList(profile, object) {
  const parts = fractions(object.levels);
  const counted = { timer: RESIDENCY, sim: "Accesses by level:" }[profile.source];
  return parts.length > 0 && el("div.row", el("span.dim", counted || "Samples by level:"),
    parts.map(([key, fraction]) => el("span", swatch(levelColour(key)),
      `${levelName(key)} ${percent(fraction)} `,
      el("span.dim", `(${count(object.levels[key])})`))));
}

/* -1 if nothing is known. */
function dramFraction({ levels }) {
  const total = sum(Object.values(levels));
  return total ? (levels.dram || 0) / total : -1;
}

function dramText(profile, object) {
  if (dramFraction(object) >= 0) return percent(dramFraction(object));
  const could = profile.source === "timer" && object.kind !== "other" && object.samples > 0;
  return could && el("span.dim", "not probed");
}
