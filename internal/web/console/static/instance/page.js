// One instance: why it does not go on, and the means to change that.

import { get, path } from "../lib/api.js";
import { Diagram } from "../lib/diagram.js";
import { h } from "../lib/dom.js";
import { eventLogButton } from "../lib/download.js";
import { exactly } from "../lib/format.js";
import { wordsOf } from "../lib/language.js";
import { instanceName } from "../lib/names.js";
import { adjust, place } from "../lib/place.js";
import { facts, heading, instanceLink, instanceState, keys, processLink, searchValues } from "../lib/widgets.js";
import { instanceActions } from "./actions.js";
import { History } from "./history.js";
import { Replay } from "./replay.js";
import { Source } from "./source.js";
import { causes, verdict } from "./stuck.js";
import { Timeline } from "./timeline.js";
import { PathTaken } from "./trail.js";
import { variablesPanels } from "./variables.js";
import { loadWaitGroups } from "./wait_groups.js";

/** Opens the replay at the position that the address has, unless it is open already. */
async function followAddress(replay) {
  const position = Number.parseInt(place().replay);
  if (replay.position === undefined && position >= 0) await replay.openAt(position);
}

export function instancePage(id) {
  const address = path`v1/instances/${id}`;
  const source = new Source(address);
  const diagram = new Diagram();
  const timeline = new Timeline();
  const history = new History(address);
  const replay = new Replay(diagram, history, (position) => adjust({ replay: position?.toString() }));
  const pathTaken = new PathTaken(diagram, address);
  let process;

  return {
    title: `Instance ${id}`,
    async load() {
      const reading = await source.read();
      const { instance } = reading;
      const [lanes, waitGroups, events] = await Promise.all([timeline.load(reading), loadWaitGroups(reading), history.load(reading)]);
      const { version } = instance;
      if (process?.version !== version) process = await get(path`v1/processes/${instance.process}`, { version });
      await diagram.load(process);
      await pathTaken.load(instance.lastEvent);
      if (instance.ended) await followAddress(replay);
      return { instance, lanes, waitGroups, events };
    },
    view({ instance, lanes, waitGroups, events }) {
      const context = { instance, waitGroups, process, diagram, timeline, words: wordsOf(process) };
      diagram.mark(replay.states ?? instance.nodes ?? []);
      return [
        heading([instanceName(instance), " ", instance.businessKey && h("code.muted", id), " ", instanceState(instance)],
          eventLogButton({ query: { instance: id }, labels: { Instance: id } }),
          instanceActions(instance)),
        facts({
          Process: processLink(instance.process, instance.version),
          "Started by": instance.parent && instanceLink(instance.parent),
          Started: exactly(instance.started),
          Ended: instance.ended && exactly(instance.ended),
          Keys: instance.keys?.length > 0 && [keys(instance.keys.slice(0, 3)), instance.keys.length > 3 && "…"],
          "Search values": searchValues(instance),
        }),
        h("div.instance", { class: [instance.ended && "ended", diagram.ofTokens && "tokens"].filter(Boolean).join(" ") },
          h("div.stack.causes", verdict(context), causes(context)),
          !instance.ended && diagram.panel(),
          h("div.work", timeline.panel(context, lanes), variablesPanels(context, timeline.selected(instance, lanes))),
          instance.ended && diagram.panel(replay.button(), replay.controls(context)),
          history.panel(context, events)),
      ];
    },
  };
}
