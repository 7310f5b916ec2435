// Edits one value, in a generated form or as JSON or XML. All tabs show the same value.

import { call } from "../lib/api.js";
import { element, h, render } from "../lib/dom.js";
import { parse, pretty } from "../lib/json.js";
import { button } from "../lib/widgets.js";
import { schemaField, schemaForm, withExamples } from "./schema.js";
import { replacingWordBreaks } from "./typing.js";
import { variablesForm, variablesState } from "./variables.js";

// The browser sends UTF-8, whatever encoding pasted XML declares.
const MEDIA = { Form: "application/json", JSON: "application/json", XML: "application/xml; charset=utf-8" };

// A tab is {node, state, text}: text() gives what it sends, and state() what a draft keeps of it.

function textTab(name, format, text) {
  const oninput = replacingWordBreaks(format === "JSON" ? "\\n" : "\n");
  const node = element(h("textarea.code", { "aria-label": `${name} as ${format}`, rows: 12, spellcheck: "false", oninput }, text));
  return { node, state: () => node.value, text: () => node.value };
}

function formTab({ node, value, state = value }) {
  return { node, state, text: () => pretty(value()) ?? "{}" };
}

export class Editor {
  node = element(h("div.stack"));

  #about;
  #format;
  #tabs = new Map(); // These are the tabs that show the present value.
  #known; // This is the state in which the open tab last agreed with the others.
  #pristine;
  #isEdited;
  #requests = 0;

  /**
   * `about` is {name, schema, example, value, xml, plain, converter}. The form needs a schema. The editor begins with `value`,
   * if there is one, whose XML is `xml`. A `plain` value has no XML. For any other, `converter` is the {address, query}
   * at which the server maps between JSON and XML. `state` is what state() has given for an earlier editor.
   */
  constructor(about, state) {
    this.#about = about;
    const { schema, value, xml } = about;
    const first = schema ? "Form" : "JSON";
    const firstTab = this.#tabOfJSON(first, value);
    this.#pristine = pretty({ format: first, content: firstTab.state() });
    this.#isEdited = Boolean(state);
    if (state) {
      this.#open(...this.#restore(state));
      return;
    }
    if (xml) this.#tabs.set("XML", textTab(about.name, "XML", xml));
    this.#open(first, firstTab);
  }

  /** Returns the body and the type of a request. */
  content() {
    return { body: this.#tab().text(), type: MEDIA[this.#format] };
  }

  state() {
    this.#noticeEdits();
    const state = { format: this.#format, content: this.#tab().state() };
    return this.#isEdited && pretty(state) !== this.#pristine ? state : undefined;
  }

  #tab() {
    return this.#tabs.get(this.#format);
  }

  /** After an edit, the other tabs are out of date. */
  #noticeEdits() {
    const present = pretty(this.#tab().state());
    if (present === this.#known) return;
    this.#known = present;
    this.#isEdited = true;
    this.#tabs = new Map([[this.#format, this.#tab()]]);
  }

  /** Returns the format and the tab of a draft. One that a new version's form has no place for is shown as JSON. */
  #restore({ format, content }) {
    const { name, schema, plain } = this.#about;
    if (format !== "Form") return [format, textTab(name, format, content)];
    if (plain) return [format, formTab(variablesForm({ schema, state: content }))];
    const form = schemaField({ name, schema, value: content, required: true });
    return form ? [format, formTab(form)] : ["JSON", this.#tabOfJSON("JSON", content)];
  }

  #tabOfJSON(format, value) {
    const { name, schema, plain } = this.#about;
    if (format === "JSON") return textTab(name, format, pretty(value));
    if (plain) return formTab(variablesForm({ schema, state: variablesState(schema, value === undefined ? {} : value) }));
    return formTab(schemaForm(name, schema, value));
  }

  /** Makes a tab with the value of the open one. JSON and XML have no blanks, so they get the example's values for those. */
  async #translate(format) {
    const { name, schema, example, plain, converter } = this.#about;
    const content = this.content();
    if (this.#format === "Form" && !plain) content.body = pretty(withExamples(schema, this.#tab().state(), example));
    if (format !== "XML" && this.#format !== "XML") return this.#tabOfJSON(format, parse(content.body));
    const { json, xml } = await call("POST", converter.address, { query: converter.query, ...content });
    return format === "XML" ? textTab(name, format, xml) : this.#tabOfJSON(format, json);
  }

  async #choose(format) {
    this.#noticeEdits();
    const request = ++this.#requests;
    const translated = this.#known;
    let tab = this.#tabs.get(format);
    try {
      tab ??= await this.#translate(format);
    } catch (problem) {
      if (request === this.#requests) this.#draw(this.#refusal(format, problem));
      return;
    }
    if (request !== this.#requests) return;
    const hasTypedMeanwhile = pretty(this.#tab().state()) !== translated;
    if (hasTypedMeanwhile) await this.#choose(format);
    else this.#open(format, tab);
  }

  #refusal(format, problem) {
    const startAnew = () => {
      this.#tabs.clear();
      this.#open("XML", textTab(this.#about.name, "XML", this.#about.xml ?? ""));
    };
    return h("p.problem", { role: "alert" }, `The ${format} tab cannot show this. ${problem.message} `,
      format === "XML" && button("Give this up and write XML", startAnew, { class: "link" }));
  }

  #open(format, tab) {
    this.#format = format;
    this.#tabs.set(format, tab);
    this.#known = pretty(tab.state());
    this.#draw();
  }

  #hint() {
    const { schema, example, plain } = this.#about;
    if (!schema || this.#format === "Form") return undefined;
    if (!plain) return this.#tabs.has("Form") && "Required fields that are blank in the form have example values here.";
    const hasFields = Object.keys(example ?? {}).length > 0;
    return `Variables that you leave out keep their values.${hasFields ? ` Example: ${JSON.stringify(example)}` : ""}`;
  }

  #draw(complaint) {
    const { schema, plain } = this.#about;
    const formats = [schema && "Form", "JSON", !plain && "XML"].filter(Boolean);
    const tabButton = (format) => button(format, () => this.#choose(format), { "aria-pressed": String(format === this.#format) });
    render(this.node,
      formats.length > 1 && h("div.segments", { role: "group", "aria-label": "Format" }, formats.map(tabButton)),
      complaint,
      this.#tab().node,
      this.#hint() && h("small", this.#hint()));
  }
}
