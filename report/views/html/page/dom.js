/* exported el, styled, card, note, prose, swatch, bar, figureList, fitted */
/* exported objectLink, objectAddress */
/* Builds elements. Strings only ever become text nodes, so a program's names cannot be markup. */
"use strict";

/* el("td.number", {title}, "12", child): a tag with classes, then attributes and children. Null and
 * false are left out, and an attribute "on..." is a listener. */
function el(selector, ...parts) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  const present = (value) => value !== null && value !== undefined && value !== false;
  for (const part of parts.flat(Infinity).filter(present)) {
    if (part.constructor !== Object) {
      element.append(part);
      continue;
    }
    for (const [name, value] of Object.entries(part).filter((entry) => present(entry[1]))) {
      if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
      else element.setAttribute(name, value);
    }
  }
  return element;
}

/* The page's security policy forbids style attributes. */
function styled(element, style) {
  Object.assign(element.style, style);
  return element;
}

function card(title, ...children) {
  return el("section.card", { "aria-label": title }, el("h2", title), children);
}

function note(...text) {
  return el("p.dim", text);
}

/* A sentence of glheap's, with what stands between backticks set as code. */
function prose(sentence) {
  return sentence.split(/`([^`]*)`/).map((text, index) => (index % 2 ? el("code", text) : text));
}

function swatch(colour) {
  return styled(el("span.swatch"), { background: `var(${colour})` });
}

/* `parts` are {fraction, colour, title}; a fraction of 1 fills the bar. */
function bar(parts, label) {
  return el("div.bar", { role: "img", "aria-label": label, title: label },
    parts.map((part) => styled(el("span"),
      { width: `${100 * part.fraction}%`, background: `var(${part.colour})` })));
}

/* `figures` are [name, value], or false. */
function figureList(figures) {
  return el("dl.figures", figures.filter(Boolean).map(([name, value]) =>
    el("div", el("dt", name), el("dd", value))));
}

/* Text that loses its middle where there is no room, since either end may tell it apart. */
function fitted(text) {
  const [, head, tail] = text.match(/^(.*?)(.{0,12})$/su);
  return el("span.fitted", { title: text }, el("span", head), el("span", tail));
}

/* An object is opened inside the current tab, which decides how its stacks are ranked. */
function objectAddress(profile, index) {
  return `#${profile.role}/${profile.tab || "objects"}/${index}`;
}

/* `name` stands for an object that the page does not list. */
function objectLink(profile, index, name = "others") {
  const object = profile.byIndex.get(index);
  if (!object) return el("span.dim", fitted(name));
  return el(object.kind === "other" ? "a.no-data" : "a.code", fitted(object.label),
    { href: objectAddress(profile, index) });
}
