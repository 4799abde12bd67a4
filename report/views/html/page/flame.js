/* exported flameView */
/* global el, styled, card, note, cost, percent, objectAddress, remembered */
/* Cost by call stack, callers on top, each stack ending in the objects that it touched. */
"use strict";

const NARROWEST_BOX = 0.002;
const NARROWEST_LABEL = 0.02;
const BOX_HEIGHT = 22;

/* The rows are [parent, name, cost, object], parents first and siblings costliest first. */
function flameNodes({ names, rows }) {
  const nodes = [];
  for (const [parent, name, value, object] of rows) {
    const node = {
      row: nodes.length, parent: nodes[parent], name: names[name], cost: value, object,
      children: [],
    };
    if (node.parent) node.parent.children.push(node);
    nodes.push(node);
  }
  return nodes;
}

class Flame {
  constructor(profile) {
    this.profile = profile;
    const nodes = flameNodes(profile.charts.flame);
    this.root = nodes[0];
    this.state = remembered("flame", { top: 0 });
    this.status = el("p.code.flame-status", { "aria-live": "polite" });
    this.element = el("div.flame", { role: "group", "aria-label": "Call stacks" });
    this.zoom(nodes[this.state.top] || this.root);
  }

  describe(node) {
    return `${node.name}: ${percent(node.cost / this.root.cost)}, ${cost(this.profile, node.cost)}`;
  }

  zoom(top) {
    this.top = top;
    this.state.top = top.row;
    this.boxes = new Map();
    this.depth = 0;
    const callers = [];
    for (let node = top.parent; node; node = node.parent) callers.unshift(node);
    callers.forEach((node, depth) => this.addBox(node, depth, 0, 1).classList.add("above"));
    this.addTree(top, callers.length, 0);
    this.element.replaceChildren(...this.boxes.values());
    styled(this.element, { height: `${(this.depth + 1) * BOX_HEIGHT}px` });
    this.choose(top);
  }

  addTree(node, depth, left) {
    const width = node.cost / this.top.cost;
    if (width < NARROWEST_BOX) return;
    this.addBox(node, depth, left, width);
    for (const child of node.children) {
      this.addTree(child, depth + 1, left);
      left += child.cost / this.top.cost;
    }
  }

  addBox(node, depth, left, width) {
    const object = this.profile.byIndex.get(node.object);
    const kind = node.children.length ? "" : object && object.kind !== "other" ? "data" : "other";
    const box = el(`button.${kind}`, node.name, {
      type: "button", tabindex: -1, title: this.describe(node),
      onclick: () => this.open(node), onfocus: () => this.choose(node),
      onmouseenter: () => this.status.replaceChildren(this.describe(node)),
      onkeydown: (event) => this.move(event, node),
    });
    box.classList.toggle("narrow", width < NARROWEST_LABEL);
    this.boxes.set(node, box);
    this.depth = Math.max(this.depth, depth);
    return styled(box,
      { top: `${depth * BOX_HEIGHT}px`, left: `${100 * left}%`, width: `${100 * width}%` });
  }

  /* The graph is one stop for Tab, and the arrows move within it. */
  choose(node) {
    if (this.boxes.has(this.chosen)) this.boxes.get(this.chosen).tabIndex = -1;
    this.chosen = node;
    this.boxes.get(node).tabIndex = 0;
    this.status.replaceChildren(this.describe(node));
  }

  open(node) {
    if (this.profile.byIndex.get(node.object)) {
      location.hash = objectAddress(this.profile, node.object);
    } else {
      this.zoom(node);
      this.boxes.get(node).focus();
    }
  }

  move(event, node) {
    if (event.key === "Escape" && this.top !== this.root) {
      this.open(this.root);
      event.preventDefault();
      return;
    }
    const siblings = node.parent ? node.parent.children : [];
    const box = this.boxes.get({
      ArrowUp: node.parent,
      ArrowDown: node.children.find((child) => this.boxes.has(child)),
      ArrowLeft: siblings[siblings.indexOf(node) - 1],
      ArrowRight: siblings[siblings.indexOf(node) + 1],
    }[event.key]);
    if (!box) return;
    box.focus();
    event.preventDefault();
  }
}

function flameView(profile) {
  const flame = new Flame(profile);
  return card("Flame graph",
    note("Callers are on top, and each stack ends in the objects that it touched (◆). ",
      "Choose a function to zoom in, or an object to open it. The arrow keys move. A stack ",
      "that is deeper than the recording's ", el("code", "--depth"), " starts part of the way in."),
    flame.status, flame.element);
}
