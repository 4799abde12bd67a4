/* global el, card, clearCharts, enterView, exact, plural, cost, objectAddress, objectView */
/* global overviewView, servedView, groupsView, heapView, leaksView, flameView, missesView */
/* global callsView, compareView */
/* Chooses the view from the address, "#measured/heap/3", so that Back and links work. */
"use strict";

const data = JSON.parse(document.getElementById("data").textContent);
const part = (id) => document.getElementById(id);

/* A profile is the report's JSON, with a few more members. */
data.profiles = data.profiles.map(({ report, traits, charts }) => ({
  ...report, traits, charts, role: traits.is_simulated ? "simulated" : "measured",
  objects: report.objects.sort((a, b) => a.index - b.index),
  byIndex: new Map(report.objects.map((object) => [object.index, object])),
}));

const TABS = [
  ["objects", "Objects", overviewView, () => true],
  ["levels", "Levels", servedView, (profile) => profile.traits.has_levels && profile.samples > 0],
  ["by", "Breakdown", groupsView, (profile) => profile.cost > 0],
  ["heap", "Heap", heapView, (profile) => profile.charts.heap],
  ["leaks", "Leaks", leaksView, (profile) => profile.leaks],
  ["flame", "Flame graph", flameView, (profile) => profile.cost > 0],
  ["misses", "Misses", missesView, (profile) => profile.simulation],
  ["calls", "Calls", callsView, (profile) => profile.simulation && profile.simulation.lines],
  ["compare", "Measured and simulated", compareView, () => data.comparison],
].map(([key, name, view, has]) => ({ key, name, view, has }));

/* With no `tab`, the address leads to nothing. */
function currentRoute() {
  const [role, key = "objects", index] = location.hash.slice(1).split("/");
  const named = data.profiles.find((one) => !role || one.role === role);
  const profile = named || data.profiles[0];
  const object = /^\d+$/.test(index) && profile.byIndex.get(Number(index));
  const tab = named && (object || index === undefined) &&
    TABS.find((one) => one.key === key && one.has(profile));
  return { profile, tab, object: tab && object, address: [profile.role, key, index].join("/") };
}

function summary(profile) {
  const { phase, from, to } = profile.window;
  const unit = profile.traits.is_time ? `of ${profile.measure}` : profile.unit;
  return [
    profile.traits.is_simulated ? "Simulated" : `Measured by ${profile.source}`,
    `${cost(profile, profile.cost)} ${unit}`,
    profile.exact ? "exact counts" : plural(profile.samples, "sample"),
    profile.processes.length > 1 &&
      `${exact(profile.processes.length + (profile.processes_left_out || 0))} processes`,
    phase && `phase ${phase}`,
    (from || to) && `from ${from} s${to ? ` to ${to} s` : ""}`,
    (from || to || phase) && "sizes, blocks and the run's times are of the whole run",
  ].filter(Boolean).join(" · ");
}

function drawHeader({ profile, tab }) {
  const command = profile.command || profile.program || "recording";
  document.title = `${command} · glheap`;
  part("command").textContent = part("command").title = command;
  part("summary").textContent = summary(profile);
  part("tabs").replaceChildren(...TABS.flatMap((one) => {
    /* A tab that only the other profile has leads there. */
    const owner = [profile, ...data.profiles].find(one.has);
    return owner ? el("a.tab", one.name,
      { href: `#${owner.role}/${one.key}`, "aria-current": one === tab && "page" }) : [];
  }));
  part("sources").replaceChildren(...(data.comparison ? data.profiles : []).map((one) =>
    el("button", one.traits.is_simulated ? "Simulated" : "Measured", {
      type: "button", "aria-pressed": `${one === profile}`,
      onclick: () => location.assign(`#${one.role}/${tab && tab.has(one) ? tab.key : "objects"}`),
    })));
}

function nothingView(profile) {
  return card("Nothing here", el("p", "This page has no view at ", el("code", location.hash),
    ". The link may be for another recording's page. ",
    el("a", { href: `#${profile.role}/objects` }, "Show the objects"), "."));
}

let shown = null;

function draw() {
  const { profile, tab, object, address } = shown = currentRoute();
  const scrolled = enterView(address);
  data.profiles.forEach((one) => Object.assign(one, { tab: tab && tab.has(one) && tab.key }));
  clearCharts();
  drawHeader(shown);
  const parts = !tab ? nothingView(profile)
    : object ? objectView(profile, object) : tab.view(profile, data);
  part("view").replaceChildren(...[parts].flat(Infinity).filter(Boolean));
  scrollTo(0, scrolled);
}

/* Coming back from an object, the keyboard carries on from its row. */
function navigate() {
  const left = shown.object && objectAddress(shown.profile, shown.object.index);
  draw();
  const row = left && !shown.object && part("view").querySelector(`td a[href="${left}"]`);
  (row || part("view")).focus({ preventScroll: true });
}

/* The first that is not above the window. */
function firstInSight(selector) {
  const all = [...part("view").querySelectorAll(selector)];
  return all.find((element) => element.getBoundingClientRect().top >= 0) || all.pop();
}

function onKey(event) {
  if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
  const isTyping = event.target.matches("input");
  const target = event.key === "/" && !isTyping ? firstInSight("input")
    : event.key === "ArrowDown" && [document.body, part("view")].includes(event.target) &&
      !shown.object && firstInSight(".sortable a, .flame [tabindex='0']");
  if (target) {
    target.focus();
    if (target.select) target.select();
    event.preventDefault();
  } else if (event.key === "Escape" && shown.object && !isTyping) {
    location.assign(`#${shown.profile.role}/${shown.tab.key}`);
  }
}

function setTheme(isDark) {
  document.documentElement.dataset.theme = isDark ? "dark" : "light";
  part("theme").textContent = isDark ? "Light" : "Dark";
  draw();
}

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
part("credits").textContent = `glheap ${data.version} · charts by Chart.js (MIT licence)`;
part("theme").addEventListener("click",
  () => setTheme(document.documentElement.dataset.theme !== "dark"));
prefersDark.addEventListener("change", () => setTheme(prefersDark.matches));
addEventListener("hashchange", navigate);
addEventListener("keydown", onKey);
setTheme(prefersDark.matches);
