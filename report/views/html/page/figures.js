/* exported size, count, exact, seconds, percent, cost, time, place, levelName, sum, ratio */
/* exported plural */
/* Numbers and places as text, in the forms that the terminal report uses. */
"use strict";

/* toFixed, but a tie goes to the even digit, as in C. */
function fixed(value, digits) {
  const tie = value.toFixed(digits + 25).match(/^(.*[02468])\.?50{24}$/);
  return tie ? tie[1] : value.toFixed(digits);
}

function threeDigits(value) {
  return fixed(value, Math.abs(value) < 9.995 ? 2 : Math.abs(value) < 99.95 ? 1 : 0);
}

function scaled(value, step, [unit, ...larger]) {
  value /= step;
  return Math.abs(value) >= 999.5 && larger.length ? scaled(value, step, larger)
    : threeDigits(value) + unit;
}

function size(bytes) {
  return Math.abs(bytes) < 1024 ? `${fixed(bytes, 0)} B`
    : scaled(bytes, 1024, [" KiB", " MiB", " GiB", " TiB", " PiB", " EiB"]);
}

function count(value) {
  return Math.abs(value) < 9999.5 ? fixed(value, 0) : scaled(value, 1000, [..."kMGTPE"]);
}

function exact(value) {
  return Math.round(value).toLocaleString("en");
}

function plural(number, noun) {
  return `${exact(number)} ${noun}${number === 1 ? "" : "s"}`;
}

function percent(fraction) {
  if (fraction > 0 && fraction < 0.0005) return "<0.1%";
  return `${fixed(100 * fraction, fraction !== 0 && Math.abs(fraction) < 0.9995 ? 1 : 0)}%`;
}

function seconds(value) {
  if (!value) return "0 s";
  return Math.abs(value) < 0.9995 ? `${threeDigits(1000 * value)} ms` : `${threeDigits(value)} s`;
}

function cost(profile, value) {
  return profile.traits.is_time ? seconds(value) : count(value);
}

/* A replayed trace has no clock, and counts accesses instead. */
function time(profile, nanoseconds) {
  return profile.traits.has_clock ? seconds(nanoseconds / 1e9) : count(nanoseconds);
}

/* "prog.c:12", or the function where there is no line. */
function place(site) {
  if (!site) return "";
  return site.file ? `${site.file}${site.line ? `:${site.line}` : ""}` : site.function || "";
}

function levelName(key) {
  return key.replace("_", " ").replace(/l\d|lfb|dram|tlb|i1/, (name) => name.toUpperCase());
}

/* Of an array, or of an object's values. */
function sum(values) {
  return Object.values(values).reduce((total, value) => total + value, 0);
}

function ratio(part, whole) {
  return whole > 0 ? part / whole : 0;
}
