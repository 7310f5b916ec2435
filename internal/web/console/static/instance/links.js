// Buttons that lead from one part of the instance's page to another.

import { h } from "../lib/dom.js";
import { button, instanceLink } from "../lib/widgets.js";

/** Names the version of an event whose activity is not in the diagram. */
export const versionNote = ({ diagram }, event) => !diagram.covers(event) && h("small", ` in version ${event.version}`);

export function activityLink(context, place) {
  const { node, activity, at } = place;
  if (!context.diagram.covers(place)) return h("span", { title: at }, activity, versionNote(context, place));
  return button(activity, () => context.diagram.point(node), { class: "link", title: `${at}: show it in the diagram` });
}

export const laneLink = ({ timeline, words }, handler) =>
  handler > 0 && button(`#${handler}`, () => timeline.reveal(handler), { class: "link", "aria-label": `Show ${words.lane} ${handler}` });

/** Leads from a wait or an event to the instance that has taken its call. */
export const subflowLink = ({ instance }) => instance && [" in instance ", instanceLink(instance)];
