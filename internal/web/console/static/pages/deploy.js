// The dialog that deploys a folder, some files or a zip.

import { call } from "../lib/api.js";
import { dialog } from "../lib/dialog.js";
import { h } from "../lib/dom.js";
import { labelled, processLink, verbatim } from "../lib/widgets.js";
import { zip } from "../lib/zip.js";

const isArchive = ({ name }) => /\.(zip|par|jar)$/i.test(name);

// The server ignores hidden files, and a folder such as .git can be large.
const isHidden = ({ webkitRelativePath }) => webkitRelativePath.includes("/.");

function pack(chosen, inFolder) {
  if (inFolder.length > 0) return zip(inFolder.filter((file) => !isHidden(file)));
  if (chosen.length === 0) throw new Error("Choose a folder, some files or a zip.");
  if (!chosen.some(isArchive)) return zip(chosen);
  if (chosen.length > 1) throw new Error("Choose a zip by itself, and deploy one at a time.");
  return chosen[0];
}

function outcome({ processes, unchanged = [], warnings }) {
  const line = ({ name, version, verdict, reason }) => [
    unchanged.includes(name) ? h("p", processLink(name, version), " is unchanged, and has got no new version.") : h("p", "Deployed ", processLink(name, version)),
    verdict && h("p.muted", `Its verdict is "${verdict}": ${reason}.`),
  ];
  const changesNothing = unchanged.length === processes.length;
  return h(changesNothing ? "div.warning" : "div.success",
    changesNothing && h("strong", "Nothing changed."),
    processes.map(line),
    warnings.length > 0 && verbatim(warnings.join("\n")));
}

/** Returns the listener that empties another field, so that only the last choice counts. */
const replacing = (other) => ({ target }) => {
  target.form.elements[other].value = "";
};

export const deploy = () => dialog({
  title: "Deploy",
  verb: "Deploy",
  content: [
    h("p.muted", "Choose the processes together with every file that they import. A changed process gets a new version, "
      + "which starts its instances from then on. Running instances keep their version."),
    labelled("Files or a zip", h("input", { name: "files", type: "file", multiple: true, onchange: replacing("folder") })),
    labelled("Or a folder", h("input", { name: "folder", type: "file", webkitdirectory: true, onchange: replacing("files") })),
  ],
  async submit({ files, folder }) {
    const body = await pack([...files.files], [...folder.files]);
    return outcome(await call("POST", "v1/deployments", { body, type: "application/zip" }));
  },
});
