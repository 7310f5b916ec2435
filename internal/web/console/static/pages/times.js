// Where the instances of a process spend their time.

import { h } from "../lib/dom.js";
import { count, duration, numeral } from "../lib/format.js";
import { scalarText } from "../lib/json.js";
import { empty, panel, table } from "../lib/widgets.js";

const ms = (seconds) => 1000 * Number(scalarText(seconds));

const total = (a) => ms(a.waiting.mean) + ms(a.working.mean);

function spent({ mean, longest }, most) {
  if (!ms(longest)) return "–";
  return [h("meter", { max: most, value: ms(mean), "aria-hidden": "true" }), ` ${duration(ms(mean))} `, h("small", `longest ${duration(ms(longest))}`)];
}

export function timesPanel({ instances, activities }) {
  const slowestFirst = activities.toSorted((a, b) => total(b) - total(a));
  const most = slowestFirst.length && total(slowestFirst[0]);
  return panel("Waiting and working time", { tools: instances > 0 && `mean of the latest ${count(instances, "instance")}` },
    activities.length === 0 ? empty("No activity has ended yet.") : table(slowestFirst, (a) => a.node, {
      Activity: (a) => [a.activity, " ", h("small", a.lane ?? a.kind)],
      Runs: (a) => numeral(a.runs),
      Waiting: (a) => spent(a.waiting, most),
      Working: (a) => spent(a.working, most),
    }));
}
