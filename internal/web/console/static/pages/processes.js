// The list of processes.

import { get, path, withQuery } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { exactly } from "../lib/format.js";
import { can, may, me } from "../lib/session.js";
import { badge, button, empty, heading, panel, table } from "../lib/widgets.js";
import { deploy } from "./deploy.js";

export const processesPage = () => ({
  title: "Processes",
  load: () => get("v1/processes"),
  view: ({ items }) => [
    heading("Processes", may(me, "deploy") && button("Deploy…", deploy, { class: "primary" })),
    panel("Current versions", {}, items.length === 0 ? empty("Nothing is deployed.") : table(items, (p) => p.name, {
      Process: (p) => h("a", { href: path`#/processes/${p.name}` }, p.name),
      Version: (p) => p.version,
      State: (p) => [badge(p.state), " ", p.verdict && badge("held", p.verdict)],
      Namespace: (p) => p.namespace,
      Deployed: (p) => exactly(p.deployed),
      Actions: can("read") && ((p) => h("a", { href: withQuery("#/instances", { process: p.name }) }, "Instances")),
    })),
  ],
});
