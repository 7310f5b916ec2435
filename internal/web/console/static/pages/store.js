// Backup and compaction.

import { call, request } from "../lib/api.js";
import { actionForm } from "../lib/dialog.js";
import { element, h } from "../lib/dom.js";
import { bytes, stamp } from "../lib/format.js";
import { may, me } from "../lib/session.js";
import { heading, panel } from "../lib/widgets.js";

// A plain link could not send the token.
async function backUp() {
  const file = await (await request("GET", "v1/backup")).blob();
  const name = `bpelrun-${stamp(Date.now()).replace(/\D/g, "-")}.db`;
  const href = URL.createObjectURL(file);
  element(h("a", { href, download: name })).click();
  URL.revokeObjectURL(href);
  return h("p.success", `Downloaded ${name}, ${bytes(file.size)}.`);
}

async function compact() {
  const { before, after } = await call("POST", "v1/compaction");
  return h("p.success", `The file went from ${bytes(before)} to ${bytes(after)}.`);
}

export function storePage() {
  const job = (title, text, verb, submit) => panel(title, {}, h("div.padded", actionForm({ content: h("p", text), verb, submit })));
  const page = [
    heading("Store"),
    !may(me, "backup") && h("p", "This server's store is not a file. Back it up and compact it with the database's own tools, such as pg_dump for PostgreSQL."),
    h("div.columns",
      may(me, "backup") && job("Backup", "A consistent copy of the whole store, taken while the engine runs. It holds all process data.", "Download a backup", backUp),
      may(me, "compact") && job("Compaction", "Rewrites the store's file without its free space, and gives that back to the disk.", "Compact", compact)),
  ];
  return { title: "Store", load: () => ({}), view: () => page };
}
