/* exported size, count, exact, percent, cost, costHead, time, place, levelName, sum */
/* Numbers and places as text, in the forms that the terminal report uses. */
"use strict";

function threeDigits(value) {
  return value.toFixed(value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2);
}

function scaled(value, step, units) {
  let unit = 0;
  for (; value >= step && unit < units.length - 1; unit++) value /= step;
  return (unit ? threeDigits(value) : Math.round(value)) + units[unit];
}

function size(bytes) {
  return scaled(bytes, 1024, [" B", " KiB", " MiB", " GiB", " TiB", " PiB"]);
}

function count(value) {
  return value < 9999.5 ? `${Math.round(value)}` : scaled(value, 1000, ["", "k", "M", "G", "T"]);
}

function exact(value) {
  return Math.round(value).toLocaleString("en");
}

function percent(fraction) {
  if (!fraction) return "0%";
  if (fraction < 0.001) return "<0.1%";
  return fraction >= 0.9995 ? "100%" : `${(100 * fraction).toFixed(1)}%`;
}

function seconds(value) {
  if (!value) return "0";
  return value < 0.9995 ? `${threeDigits(1000 * value)} ms` : `${threeDigits(value)} s`;
}

function cost(profile, value) {
  return profile.source === "timer" ? seconds(value) : count(value);
}

function costHead(profile) {
  return { timer: "Time", faults: "Faults" }[profile.source] || "Cycles";
}

/* A replayed trace has no clock, and counts accesses instead. */
function time(profile, nanoseconds) {
  return profile.has_clock ? seconds(nanoseconds / 1e9) : count(nanoseconds);
}

function place(location) {
  if (!location) return "";
  return location.file ? `${location.file.split("/").pop()}:${location.line}` : "";
}

function levelName(key) {
  return key.replace("_", " ").replace(/l\d|lfb|dram/, (name) => name.toUpperCase());
}

function sum(values) {
  return values.reduce((total, value) => total + value, 0);
}
