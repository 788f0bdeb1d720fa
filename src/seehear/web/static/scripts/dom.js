// The one place where elements are made. Strings only ever become text nodes, never markup.

/**
 * @template {string} Selector
 * @typedef {Selector extends `${infer Tag}.${string}` ? Tag : Selector} TagOf
 */

/**
 * @template {string} Tag
 * @typedef {Tag extends keyof HTMLElementTagNameMap ? HTMLElementTagNameMap[Tag] : HTMLElement} ElementOf
 */

/**
 * Make an element, as in `h("a.back", { href, onclick }, "text", child)`. A name with a hyphen is an attribute.
 * @template {string} Selector
 * @param {Selector} selector
 * @param {{ [Name in keyof ElementOf<TagOf<Selector>> | `${string}-${string}`]?: unknown }} [properties]
 * @param {...any} children
 * @returns {ElementOf<TagOf<Selector>>}
 */
export function h(selector, properties, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(properties ?? {})) {
    if (value === undefined || value === null) continue;
    if (name.includes("-")) element.setAttribute(name, String(value));
    else element[name] = value;
  }
  return fill(element, ...children);
}

/** Replace the children of an element and return it. Children that are null, undefined, false or "" are left out. */
export function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) {
    if (child || child === 0) element.append(child);
  }
  return element;
}

/** Return the text as nodes, with each of the phrases marked in any case. */
export function markPhrases(text, phrases) {
  const longestFirst = [...new Set(phrases)].filter(Boolean).sort((a, b) => b.length - a.length);
  if (!longestFirst.length) return text;
  const parts = text.split(new RegExp(`(${longestFirst.map(escapePattern).join("|")})`, "i"));
  return parts.map((part, index) => (index % 2 ? h("mark", null, part) : part));
}

/** Return the regular expression that matches exactly this text. */
export function escapePattern(text) {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

/** Return whether a key press belongs to a field or a dialog, and so is no shortcut. */
export function isTyping(event) {
  return Boolean(event.target.closest?.("input, textarea, select, dialog"));
}

/** Call `action` once, as soon as the element is laid out on the page. */
export function whenShown(element, action) {
  new ResizeObserver((_, observer) => {
    if (!element.clientHeight) return;
    observer.disconnect();
    action();
  }).observe(element);
}

/**
 * Call `action` whenever `element` changes its size, until the reader acts or `signal` aborts. A view arrives in parts,
 * each of which moves the others. Return a function that ends this.
 */
export function whileSettling(action, signal, element = document.body) {
  const observer = new ResizeObserver(() => action());
  const stop = () => observer.disconnect();
  observer.observe(element);
  signal.addEventListener("abort", stop);
  for (const name of ["wheel", "pointerdown", "keydown", "input"]) addEventListener(name, stop, { once: true, signal });
  return stop;
}
