// Describes elements, and changes a page in place to fit a description. What stays the same is not touched,
// so focus, scroll, selection and typed text outlive a refresh. A string only ever becomes a text node.

class Description {
  constructor(tag, props, children) {
    Object.assign(this, { tag, props, children });
  }
}

/**
 * h("a.quiet", {href}, "text") describes an element. A prop is an attribute, a listener (onclick), `style` (an
 * object), or `key`, which names a child that can move among its siblings. A child is a description, a string, a
 * number, an array, a DOM node that looks after itself, or null, undefined or false for nothing.
 */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const props = children[0]?.constructor === Object ? { ...children.shift() } : {};
  props.class = [...classes, props.class].filter(Boolean).join(" ") || null;
  return new Description(tag, props, children);
}

/** Makes the element of a description, for a part that keeps its own state. */
export function element(description) {
  return update(document.createElement(description.tag), description);
}

const propsOf = new WeakMap();
const childrenOf = new WeakMap();

/** Makes an element's children fit. */
export function render(parent, ...children) {
  const old = childrenOf.get(parent) ?? new Map();
  const fresh = new Map();
  for (const [key, child] of keyed(children, "")) fresh.set(key, fit(old.get(key), child));
  childrenOf.set(parent, fresh);

  // Removing first means that a node that stays is not moved, which would take its focus.
  const kept = new Set(fresh.values());
  for (const node of old.values()) if (!kept.has(node) && node.parentNode === parent) node.remove();
  let next = parent.firstChild;
  for (const node of kept) {
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
}

function* keyed(children, path) {
  for (const [i, child] of children.entries()) {
    if (Array.isArray(child)) yield* keyed(child, `${path}${i}.`);
    else if (child instanceof Node) yield [child, child];
    else if (child instanceof Description) yield [`${path}${child.tag}:${child.props.key ?? `@${i}`}`, child];
    else if (child != null && child !== false) yield [path + i, String(child)];
  }
}

function fit(node, child) {
  if (child instanceof Node) return child;
  if (child instanceof Description) return node ? update(node, child) : element(child);
  if (!node) return document.createTextNode(child);
  if (node.textContent !== child) node.textContent = child;
  return node;
}

function update(node, { props, children }) {
  const old = propsOf.get(node) ?? {};
  propsOf.set(node, props);
  for (const name of Object.keys({ ...old, ...props })) {
    const value = props[name];
    if (name === "key" || value === old[name]) continue;
    if (name.startsWith("on")) node[name] = value;
    // The attribute would have no effect once the user has clicked the box.
    else if (name === "checked") node.checked = Boolean(value);
    else if (name === "style") Object.assign(node.style, value);
    else if (value == null || value === false) node.removeAttribute(name);
    else node.setAttribute(name, value === true ? "" : value);
  }
  render(node, ...children);
  return node;
}
