// The groups of an instance's waits. Each shows its first few, until the user opens it and pages through all.

import { h } from "../lib/dom.js";
import { numeral } from "../lib/format.js";
import { refresh } from "../lib/live.js";
import { Pager } from "../lib/paging.js";
import { goTo, place } from "../lib/place.js";
import { button } from "../lib/widgets.js";

const SHOWN_WHEN_CLOSED = 4;
const SHOWN_WHEN_OPEN = 20;

const openParameter = (group) => `open-${group.id}`;
const pageParameter = (group) => `waits-${group.id}`;
const isOpen = (group) => Boolean(place()[openParameter(group)]);
const pagerOf = (group) => new Pager(SHOWN_WHEN_OPEN, pageParameter(group));

export async function loadWaitGroups(reading) {
  async function withPage(group) {
    if (!isOpen(group)) return group;
    const { items } = await reading.list("waits", { group: group.id, ...pagerOf(group).query });
    return items[0] ?? group; // The group may have gone between the two requests.
  }
  const { items } = await reading.list("waits", { limit: SHOWN_WHEN_CLOSED });
  return Promise.all(items.map(withPage));
}

function toggle(group) {
  goTo({ [openParameter(group)]: isOpen(group) ? "" : "1", [pageParameter(group)]: "" });
  return refresh();
}

/** Opens, pages and closes a group that has more waits than a closed one shows. */
export function groupControls(group) {
  const open = isOpen(group);
  if (!open && !group.next) return null;
  const text = open ? "Show fewer" : `and ${numeral(group.count - group.waits.length)} more`;
  return h("div.actions.more",
    button(text, () => toggle(group), { class: "link", "aria-expanded": String(open) }),
    open && group.waits.length === 0 && h("span.muted", "None is left on this page."),
    open && pagerOf(group).buttons(group.next));
}
