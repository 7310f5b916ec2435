// Backup and compaction.

import { call } from "../lib/api.js";
import { actionForm } from "../lib/dialog.js";
import { h } from "../lib/dom.js";
import { download } from "../lib/download.js";
import { bytes } from "../lib/format.js";
import { may, me } from "../lib/session.js";
import { heading, panel } from "../lib/widgets.js";

async function backUp() {
  return h("p.success", await download("v1/backup", { stem: "bpelrun", extension: "db" }));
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
