/** Builds elements. Text only ever becomes a text node, so none of the user's can turn into markup. */

/** @typedef {Node | string | null | undefined | false} Child */

/**
 * Make an element. An attribute that is false or undefined is left out, and one such as `onclick` is a listener.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number | boolean | undefined | ((event: never) => unknown)>} [attributes]
 * @param {...(Child | Child[])} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") {
      made.addEventListener(name.slice("on".length), /** @type {EventListener} */ (value));
    } else if (name.startsWith("--")) {
      made.style.setProperty(name, String(value));
    } else if (value !== false && value !== undefined) {
      made.setAttribute(name, value === true ? "" : String(value));
    }
  }
  return fill(made, ...children);
}

/**
 * Replace an element's children, leaving out those that are false or empty.
 * @template {Element} Parent
 * @param {Parent} parent
 * @param {...(Child | Child[])} children
 */
export function fill(parent, ...children) {
  const fragment = new DocumentFragment();
  for (const child of children.flat()) if (child) fragment.append(child);
  parent.replaceChildren(fragment);
  return parent;
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** Name the view, and put its controls in the bar. One that had the focus keeps it, by its id. @param {string} title @param {Child[]} tools */
export function showTools(title, tools) {
  document.title = `${title} · worklog`;
  const focused = byId("tools").querySelector(":focus")?.id;
  fill(byId("tools"), tools);
  if (focused) document.getElementById(focused)?.focus();
}

/**
 * Make a button that submits no form.
 * @param {string} text
 * @param {() => unknown} onclick
 * @param {Record<string, string | boolean | undefined>} [attributes]
 */
export function button(text, onclick, attributes = {}) {
  return element("button", { type: "button", onclick, ...attributes }, text);
}

/**
 * Put a label above a control.
 * @param {string} label
 * @param {HTMLElement} control
 * @param {Child} [hint]
 */
export function field(label, control, hint) {
  return element(
    "div",
    { class: "field" },
    element("label", {}, element("span", {}, label), control),
    hint && element("small", {}, hint),
  );
}

/**
 * Make a list to choose from.
 * @param {[value: string, label: string][]} options
 * @param {string} chosen
 * @param {Record<string, string | ((event: never) => unknown)>} [attributes]
 */
export function choice(options, chosen, attributes = {}) {
  const items = options.map(([value, label]) =>
    element("option", { value, selected: value === chosen }, label),
  );
  return element("select", attributes, items);
}

/** Begin a message of the library with a capital, as the page shows it by itself. @param {string} text */
export function sentence(text) {
  return /^[a-z]+[ ,]/.test(text) ? text.charAt(0).toUpperCase() + text.slice(1) : text;
}

/** @param {number} count @param {string} noun */
export function counted(count, noun) {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
