/* global el, clearCharts, exact, cost, overviewView, objectView, heapView, flameView, setsView */
/* global compareView, objectAddress */
/* Chooses the view from the address, "#measured/object/3", so that Back and links work. */
"use strict";

const data = JSON.parse(document.getElementById("data").textContent);
const simulatedProfile = data.profiles.find((profile) => profile.role === "simulated");
const part = (id) => document.getElementById(id);

/* An object's counts are left out of the data where they are 0. */
const ZEROS = { samples: 0, size: 0, allocations: 0, bytes: 0, bytes_at_peak: 0, live_bytes: 0 };

const VIEWS = [
  { key: "objects", name: "Objects", draw: overviewView, has: () => true },
  { key: "heap", name: "Heap", draw: heapView, has: (profile) => profile.heap },
  { key: "flame", name: "Flame graph", draw: flameView, has: (profile) => profile.cost > 0 },
  { key: "sets", name: "Cache sets", draw: setsView, has: (profile) => profile.caches.length },
  { key: "compare", name: "Measured and simulated", draw: compareView, has: () => data.comparison },
];

function currentRoute() {
  const [role, key, number] = location.hash.slice(1).split("/");
  const profile = data.profiles.find((one) => one.role === role) || data.profiles[0];
  const view = VIEWS.find((one) => one.key === key && one.has(profile)) || VIEWS[0];
  return { profile, view, object: key === "object" && profile.objects[parseInt(number, 10)] };
}

function summary(profile) {
  const unit = profile.source === "timer" ? `of ${profile.measure}` : profile.unit;
  return [
    profile.role === "simulated" ? "Simulated" : `Measured by ${profile.source}`,
    `${cost(profile, profile.cost)} ${unit}`,
    profile.is_exact ? "exact counts" : `${exact(profile.samples)} samples`,
    profile.processes > 1 && `${exact(profile.processes)} processes`,
    profile.phase && `phase ${profile.phase}`,
    profile.is_window && "a window of the run",
  ].filter(Boolean).join(" · ");
}

function drawHeader({ profile, view }) {
  document.title = `${profile.command} · glheap`;
  part("command").textContent = part("command").title = profile.command;
  part("summary").textContent = summary(profile);
  part("tabs").replaceChildren(...VIEWS.flatMap((one) => {
    /* Only a simulation has sets, so that tab leads to it from the measurement too. */
    const owner = [profile, simulatedProfile].find((which) => which && one.has(which));
    return owner ? el("a.tab", one.name,
      { href: `#${owner.role}/${one.key}`, "aria-current": one === view && "page" }) : [];
  }));
  part("sources").replaceChildren(...(data.comparison ? data.profiles : []).map((one) =>
    el("button", one.role === "measured" ? "Measured" : "Simulated", {
      type: "button", "aria-pressed": `${one === profile}`,
      onclick: () => location.assign(`#${one.role}/${view.key}`),
    })));
}

let shown = null;

function draw() {
  const { profile, view, object } = shown = currentRoute();
  clearCharts();
  drawHeader(shown);
  const parts = object ? objectView(profile, object.index) : view.draw(profile, data);
  part("view").replaceChildren(...[parts].flat(Infinity).filter(Boolean));
}

/* Coming back from an object, the keyboard carries on from its row. */
function navigate() {
  const left = shown.object && objectAddress(shown.profile, shown.object.index);
  draw();
  const row = left && !shown.object && part("view").querySelector(`td a[href="${left}"]`);
  if (!row) scrollTo(0, 0);
  (row || part("view")).focus({ preventScroll: !row });
}

function onKey(event) {
  if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
  const overview = `#${shown.profile.role}/objects`;
  if (event.key === "/" && event.target.id !== "search") {
    event.preventDefault();
    if (!part("search")) {
      history.pushState(null, "", overview);
      draw();
    }
    part("search").select();
  } else if (event.key === "Escape" && shown.object) {
    location.assign(overview);
  } else if (event.key === "ArrowDown" && [document.body, part("view")].includes(event.target)) {
    const first = part("view").querySelector(".sortable a, .flame [tabindex='0']");
    if (!first) return;
    first.focus();
    event.preventDefault();
  }
}

function setTheme(isDark) {
  document.documentElement.dataset.theme = isDark ? "dark" : "light";
  part("theme").textContent = isDark ? "Light" : "Dark";
  draw();
}

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
for (const profile of data.profiles) {
  profile.objects = profile.objects.map((object, index) => ({ ...ZEROS, ...object, index }));
}
part("credits").textContent = `glheap ${data.version} · charts by Chart.js (MIT licence)`;
part("theme").addEventListener("click",
  () => setTheme(document.documentElement.dataset.theme !== "dark"));
prefersDark.addEventListener("change", () => setTheme(prefersDark.matches));
addEventListener("hashchange", navigate);
addEventListener("keydown", onKey);
setTheme(prefersDark.matches);
