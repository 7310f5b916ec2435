// One process: its operations, versions, times and diagram.

import { postMessage } from "../forms/post.js";
import { startInstance } from "../forms/tokens.js";
import { call, get, path, withQuery } from "../lib/api.js";
import { Diagram } from "../lib/diagram.js";
import { action, confirmed } from "../lib/dialog.js";
import { h } from "../lib/dom.js";
import { eventLogButton } from "../lib/download.js";
import { deadline, exactly } from "../lib/format.js";
import { isGraph } from "../lib/language.js";
import { can, may, me } from "../lib/session.js";
import { currentOf, versionsOf } from "../lib/versions.js";
import { badge, button, facts, heading, panel, processLink, table } from "../lib/widgets.js";
import { moveInstances } from "../repair/move.js";
import { timesPanel } from "./times.js";

const mayStart = (process) => isGraph(process) && process.operations.some((o) => o.name === "start" && may(o, "send"));

// From the page of the current version, a message may still go to an instance of any version, unless it can start one.
function targetOf({ state, version }, operation) {
  return operation.starts || state === "superseded" ? { version } : undefined;
}

/** Says why a version starts no instances. */
function hindrance({ verdict, reason, state }, current) {
  if (verdict) return h("p.warning", `This process cannot be started here. Its verdict is "${verdict}": ${reason}.`);
  return state === "superseded"
    && h("p.warning", `This version starts no instances, because version ${current.version} has taken its place. Messages from here go only to its own instances.`);
}

export function processPage(name, { version }) {
  const address = path`v1/processes/${name}`;
  const diagram = new Diagram();

  async function change(verb, { revision }, notice) {
    await call("POST", `${address}/${verb}`, { revision });
    return notice;
  }

  function retirement(current) {
    if (may(current, "activate")) return action("Activate", () => change("activate", current, `${name} starts instances again.`));
    return may(current, "retire") && action("Retire", () => change("retire", current, `${name} starts no more instances. Those that run go on.`));
  }

  const activation = (p, current) => confirmed(`Activate v${p.version}`, `Activate version ${p.version} of ${name}?`,
    `New instances start on version ${p.version} in place of version ${current.version}. Those that run stay on their versions.`
      + (current.state === "retired" ? " The process is then no longer retired." : ""), async () => {
      await call("POST", `${address}/activate`, { query: { version: p.version }, revision: p.revision });
      return `Version ${p.version} starts the instances of ${name}.`;
    });

  const moving = ({ version }) => action("Move instances…",
    () => moveInstances({ query: { process: name, version }, labels: { Process: name, Version: String(version) } }),
    { class: "link", "aria-label": `Move the instances of version ${version}` });

  const removal = (p, last) => confirmed("Remove", `Remove version ${p.version} of ${name}?`,
    "Its files are deleted from the store. This is refused while it has instances, running or ended.", async () => {
      await call("DELETE", `${address}/versions/${p.version}`, { revision: p.revision });
      location.hash = last ? "#/processes" : path`#/processes/${name}`;
      return `Version ${p.version} is removed.`;
    });

  const operations = (process) => table(process.operations, (o) => `${o.partnerLink}/${o.name}`, {
    Operation: (o) => [o.name, " ", o.starts && badge("active", "starts")],
    Link: (o) => o.partnerLink,
    Kind: (o) => (o.oneWay ? "one-way" : "request"),
    Actions: (o) => may(o, "send")
      && button("Post…", () => postMessage(name, { ...o, target: targetOf(process, o) }, isGraph(process)), { "aria-label": `Post ${o.name}` }),
  });

  return {
    title: name,
    async load() {
      const process = await get(address, { version });
      // Retiring or activating a process changes what a name that it shares means, so the page goes by the qualified name.
      if (process.qualifiedName && process.qualifiedName !== name) location.replace(withQuery(path`#/processes/${process.qualifiedName}`, { version }));
      const versions = await versionsOf(process.qualifiedName ?? process.name);
      if (can("read")) await diagram.load(process);
      const times = can("read") && await get(`${address}/times`, { version: process.version });
      return { process, times, versions };
    },
    view: ({ process, times, versions }) => [
      heading([name, " ", badge(process.state), process.verdict && badge("held", process.verdict)],
        mayStart(process) && button("Start…", () => startInstance(process), { class: "primary" }),
        eventLogButton({ query: { process: name, version: process.version }, labels: { Process: name, Version: String(process.version) } }),
        retirement(currentOf(versions))),
      hindrance(process, currentOf(versions)),
      facts({
        Version: String(process.version),
        Language: process.language,
        Namespace: process.namespace,
        Conflicts: !isGraph(process) && process.conflicts,
        "Next start": process.nextStart && deadline(process.nextStart),
      }),
      h("div.columns",
        h("div.stack",
          panel("Operations", {}, operations(process)),
          panel("Versions", { class: "versions" }, table(versions, (p) => p.version, {
            Version: (p) => processLink(name, p.version),
            State: (p) => badge(p.state),
            Deployed: (p) => exactly(p.deployed),
            Actions: can("read") && ((p) => h("div.actions",
              h("a", { href: withQuery("#/instances", { process: name, version: p.version }) }, "Instances"),
              may(me, "bulk") && versions.length > 1 && moving(p),
              may(p, "activate") && p.state === "superseded" && activation(p, currentOf(versions)),
              may(p, "remove") && removal(p, versions.length === 1))),
          })),
          times && timesPanel(times)),
        can("read") && diagram.panel()),
    ],
  };
}
