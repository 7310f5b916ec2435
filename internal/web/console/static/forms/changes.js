// Tells a user which values of a task have changed since they began to read it, so that nobody approves what they have not seen.

import { element, h, render } from "../lib/dom.js";
import { clip } from "../lib/format.js";
import { button } from "../lib/widgets.js";
import { wording } from "./scalar.js";
import { isSame, own, shownValue } from "./variables.js";

const ACKNOWLEDGE = "I have seen the changes";

/**
 * Returns {node, follow, seen, check}. `seen` and `current` are the variables as the user has read them and as they are now.
 * check() throws while there is a change that the user has not acknowledged.
 */
export function changeNotice({ schema, seen, current }) {
  const node = element(h("div.stack"));
  const schemaOf = (name) => own(schema.properties ?? {}, name) ?? {};
  const valueIn = (variables, name) => shownValue(schemaOf(name), own(variables, name));

  function changedNames() {
    const names = new Set([...Object.keys(seen), ...Object.keys(current)]);
    return [...names].filter((name) => !isSame(valueIn(seen, name), valueIn(current, name)));
  }

  function quoted(variables, name) {
    const value = valueIn(variables, name);
    return value === undefined ? "blank" : `“${clip(wording(value), 200)}”`;
  }

  function line(name) {
    return h("li", h("strong", schemaOf(name).title ?? name), ` was ${quoted(seen, name)}, and is now ${quoted(current, name)}.`);
  }

  function acknowledge() {
    seen = current;
    draw();
  }

  function draw() {
    const names = changedNames();
    render(node, names.length > 0 && h("div.warning.changes", { role: "alert" },
      h("p", "This task has changed since you opened it."),
      h("ul", names.map(line)),
      button(ACKNOWLEDGE, acknowledge)));
  }

  draw();
  return {
    node,
    seen: () => seen,
    follow(variables) {
      current = variables;
      draw();
    },
    check() {
      if (changedNames().length > 0) throw new Error(`Nothing was sent. Read what has changed, and press “${ACKNOWLEDGE}” first.`);
    },
  };
}
