// Downloads from the API. A plain link could not send the token, so the page fetches the file and then saves it.

import { request } from "./api.js";
import { dialog } from "./dialog.js";
import { element, h } from "./dom.js";
import { bytes, stamp } from "./format.js";
import { can } from "./session.js";
import { button, facts, labelled } from "./widgets.js";

/** Saves the answer of an address as `stem`-TIME.`extension`, and returns a sentence that says so. A part of a file is never saved. */
export async function download(address, { query, signal, stem, extension }) {
  const response = await request("GET", address, { query, signal });
  let file;
  try {
    file = await response.blob();
  } catch {
    throw new Error("The download broke off, so nothing was saved. Try again.");
  }
  const time = stamp(Date.now()).replace(/\D/g, "-");
  const name = `${stem}-${time}.${extension}`;
  const href = URL.createObjectURL(file);
  element(h("a", { href, download: name })).click();
  URL.revokeObjectURL(href);
  return `Downloaded ${name}, ${bytes(file.size)}.`;
}

const LOG_FORMATS = {
  csv: { label: "CSV, for spreadsheets", extension: "csv" },
  xes: { label: "XES, for process mining", extension: "xes" },
  bpaf: { label: "BPAF, for workflow analytics", extension: "xml" },
};

function askForLog({ query, labels }) {
  const isFiltered = Object.keys(labels).length > 0;
  const options = Object.entries(LOG_FORMATS).map(([value, { label }]) => h("option", { value }, label));
  dialog({
    title: "Download the event log",
    content: [
      h("p", `It lists each change of an activity's state, for ${isFiltered ? "this selection:" : "all instances."}`),
      isFiltered && facts(labels),
      labelled("Format", h("select", { name: "format" }, options)),
    ],
    verb: "Download",
    submit(fields, signal) {
      const format = fields.format.value;
      const { extension } = LOG_FORMATS[format];
      return download("v1/events", { query: { ...query, format }, signal, stem: "events", extension });
    },
  });
}

/** The button for the event log of some instances. The scope has the API's filters as `query`, and as `labels` in words. */
export function eventLogButton(scope) {
  return can("read") && button("Event log…", () => askForLog(scope));
}
