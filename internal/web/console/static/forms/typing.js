// What happens to text as it is typed or pasted into a form, and how it is read back for a person.

// Word writes its line and page breaks as these, and XML allows neither.
const WORD_BREAKS = /[\v\f]/g;

/** Returns a listener for `input` that replaces Word's breaks, and leaves the caret where it was. */
export function replacingWordBreaks(replacement) {
  return ({ target }) => {
    const replaced = target.value.replace(WORD_BREAKS, replacement);
    if (replaced === target.value) return;
    const caret = target.value.slice(0, target.selectionEnd).replace(WORD_BREAKS, replacement).length;
    target.value = replaced;
    target.setSelectionRange(caret, caret);
  };
}

/** Keeps Enter in an input from sending a form that the user has not finished. */
export function ignoreEnter(event) {
  if (event.key === "Enter" && !event.isComposing) event.preventDefault();
}

let isShiftDown = false;

function noteShift({ shiftKey }) {
  isShiftDown = shiftKey;
}

/** Enter alone adds no first newline, which nobody would see. A keyboard on a screen tells only of the input, not of the key. */
function refuseFirstNewline(event) {
  const isNewline = event.inputType === "insertLineBreak";
  const isMeant = isShiftDown || event.target.value.includes("\n");
  if (isNewline && !isMeant) event.preventDefault();
}

/** A cell of a spreadsheet or a line of a document is copied with its line end, which is not meant. */
function pasteWithoutLineEnd(event) {
  const [, line] = event.clipboardData.getData("text/plain").match(/^([^\r\n\v]*)[\r\n\v]+$/) ?? [];
  const { target } = event;
  if (line === undefined || target.value.includes("\n")) return;
  event.preventDefault();
  target.setRangeText(line, target.selectionStart, target.selectionEnd, "end");
  target.dispatchEvent(new Event("input", { bubbles: true }));
}

/** The props of a textarea for text of several lines. */
export const severalLines = { rows: 3, class: "lines", oninput: replacingWordBreaks("\n") };

/** The props of a textarea that has one line until the user asks for more. */
export const oneLine = {
  rows: 1,
  title: "Shift+Enter begins a new line",
  oninput: replacingWordBreaks("\n"),
  onkeydown: noteShift,
  onbeforeinput: refuseFirstNewline,
  onpaste: pasteWithoutLineEnd,
};

function nameOf(control) {
  const caption = control.closest(".choices, .field")?.firstElementChild;
  return (control.ariaLabel ?? caption?.firstChild.textContent ?? "").trim();
}

function textOf(control) {
  if (control.type === "checkbox") return "";
  if (control.type === "radio") return control.checked ? control.labels[0].textContent : "";
  return control.selectedOptions?.[0]?.text ?? control.value;
}

function lineOf(control) {
  const name = nameOf(control);
  return `${name}${name.endsWith("?") ? "" : ":"} ${textOf(control)}`;
}

/** Returns a line for each filled field below a node, with its name. */
export function typedText(node) {
  const filled = [...node.querySelectorAll("input, select, textarea")].filter(textOf);
  return filled.map(lineOf).join("\n");
}
