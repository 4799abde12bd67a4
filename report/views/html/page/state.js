/* exported remembered, enterView */
/* What the reader did to each view: sorts, searches, zoom and scroll. It outlasts a reload. */
"use strict";

const STORAGE_KEY = `glheap ${location.pathname}`;

function storedViews() {
  const [{ type }] = performance.getEntriesByType("navigation");
  try {
    return type !== "navigate" && JSON.parse(sessionStorage.getItem(STORAGE_KEY)) || {};
  } catch {
    return {}; /* The browser's settings forbid storage. */
  }
}

const views = storedViews();
let currentView = null;

/* An object that is the same each time that the current view asks for this key. */
function remembered(key, defaults) {
  currentView[key] = currentView[key] || defaults;
  return currentView[key];
}

function leaveView() {
  if (currentView) currentView.scroll = scrollY;
}

/* Returns how far the view was scrolled when it was left. */
function enterView(address) {
  leaveView();
  currentView = views[address] = views[address] || {};
  return currentView.scroll || 0;
}

history.scrollRestoration = "manual";
addEventListener("pagehide", () => {
  leaveView();
  sessionStorage.setItem(STORAGE_KEY, JSON.stringify(views));
});
