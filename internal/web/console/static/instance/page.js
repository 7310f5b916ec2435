// One instance: why it does not go on, and the means to change that.

import { get, path } from "../lib/api.js";
import { Diagram } from "../lib/diagram.js";
import { h } from "../lib/dom.js";
import { eventLogButton } from "../lib/download.js";
import { exactly } from "../lib/format.js";
import { wordsOf } from "../lib/language.js";
import { instanceName } from "../lib/names.js";
import { facts, heading, instanceLink, instanceState, keys, processLink, searchValues } from "../lib/widgets.js";
import { instanceActions } from "./actions.js";
import { History } from "./history.js";
import { Replay } from "./replay.js";
import { causes, verdict } from "./stuck.js";
import { Timeline } from "./timeline.js";
import { PathTaken } from "./trail.js";
import { variablesPanels } from "./variables.js";

export function instancePage(id) {
  const address = path`v1/instances/${id}`;
  const diagram = new Diagram();
  const timeline = new Timeline();
  const history = new History(address);
  const replay = new Replay(diagram, history);
  const pathTaken = new PathTaken(diagram, address);
  let process;

  return {
    title: `Instance ${id}`,
    async load() {
      // The live handlers after a cursor include all live ones among the lanes after it, so one cursor serves both.
      const { query } = timeline.pager;
      const [instance, lanes, events] = await Promise.all([get(address, query), get(`${address}/lanes`, query), history.load()]);
      const { version } = instance;
      if (process?.version !== version) process = await get(path`v1/processes/${instance.process}`, { version });
      await diagram.load(process);
      await pathTaken.load();
      return { instance, lanes, events };
    },
    view({ instance, lanes, events }) {
      const context = { instance, process, diagram, timeline, words: wordsOf(process) };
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
