/* exported levelColour, inLevelOrder, levelBar, levelLegend, levelList, dramColumn */
/* global el, bar, swatch, count, percent, levelName, sum */
/* Where an object's data came from, as colours and as words. */
"use strict";

const COLOURED_LEVELS = ["l1", "lfb", "l2", "l3", "cache", "dram", "remote"];
const RESIDENCY = "Residency, estimated by probes:";
const PROBES_FOR_A_PERCENTAGE = 10;

function levelColour(key) {
  return `--level-${COLOURED_LEVELS.includes(key) ? key : "unknown"}`;
}

/* [level, fraction] for each level that has any. */
function fractions(levels) {
  return Object.entries(levels).filter(([, value]) => value > 0)
    .map(([key, value]) => [key, value / sum(levels)]);
}

/* A timer's cost has no levels, so its probes split the bar. */
function costFractions(object) {
  return fractions(object.level_costs || object.levels);
}

function levelBar(object, length) {
  const parts = costFractions(object);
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
  const keys = inLevelOrder(profile.objects.flatMap(costFractions).map(([key]) => key));
  const probed = profile.traits.has_probes;
  if (!keys.length && !probed) return null;
  return el("div.row.dim", probed ? RESIDENCY : "Cost by level:",
    keys.map((key) => el("span", swatch(levelColour(key)), levelName(key))),
    probed && el("span", swatch(levelColour("unknown")), "not probed"));
}

function levelList({ traits }, object) {
  const lists = traits.is_hardware
    ? [["Loads by level:", object.levels], ["Stores by level:", object.store_levels]]
    : [[traits.has_probes ? RESIDENCY : "Accesses by level:", object.levels]];
  return lists.map(([title, levels]) => sum(levels) > 0 && el("div.row", el("span.dim", title),
    fractions(levels).map(([key, fraction]) => el("span", swatch(levelColour(key)),
      `${levelName(key)} ${percent(fraction)} `,
      !traits.is_hardware && el("span.dim", `(${count(levels[key])})`)))));
}

function dramColumn({ traits }) {
  const key = ({ levels }) => (sum(levels) ? (levels.dram || 0) / sum(levels) : -1);
  const show = (row) => {
    const total = sum(row.levels);
    if (!total) {
      return traits.has_probes && row.kind !== "other" && row.samples > 0 &&
        el("span.dim", "not probed");
    }
    return traits.has_probes && total < PROBES_FOR_A_PERCENTAGE
      ? `${row.levels.dram} of ${total}` : percent(key(row));
  };
  return {
    head: traits.has_probes ? "In DRAM" : "From DRAM", kind: "number.spare", key, show,
    isFilled: (row) => key(row) >= 0,
  };
}
