// Finds things as a user does: by their words, and only in the dialog while one is open.
({
  top: () => [...document.querySelectorAll("dialog[open]")].at(-1) ?? document.body,

  // Of a label, the words before its notes.
  name(node) {
    const label = node.labels?.[0];
    const words = label && [...(label.querySelector("span") ?? label).childNodes].filter((n) => n instanceof Text).map((n) => n.data);
    return (node.ariaLabel ?? words?.join("") ?? node.textContent).trim();
  },

  // The last control of that name, or for the field of that name, which in a list is the one just added.
  control(name) {
    return [...this.top().querySelectorAll("a, button, input, select, textarea, summary")]
      .findLast((node) => [this.name(node), node.dataset.field].includes(name) && node.checkVisibility());
  },

  focus(name) {
    const node = this.control(name);
    if (!node || node.ariaBusy) return null;
    node.scrollIntoView({ block: "center" });
    const box = node.getClientRects()[0];
    if (!node.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2))) return null;
    node.focus();
    return node;
  },

  click(name) {
    const node = this.focus(name);
    node?.click();
    return node;
  },

  // A handler that acts on a click makes its first request before the click is over.
  requestsOfSecondClick(name) {
    const original = fetch;
    let requests = 0;
    window.fetch = (...request) => {
      requests++;
      return original(...request);
    };
    this.control(name).dispatchEvent(new MouseEvent("click", { bubbles: true, cancelable: true, detail: 2 }));
    window.fetch = original;
    return requests;
  },

  // Makes the next POST fail, as it does when the network is down.
  loseNextPost() {
    const original = fetch;
    window.fetch = (address, options) => {
      if (options.method !== "POST") return original(address, options);
      window.fetch = original;
      return Promise.reject(new TypeError("Failed to fetch"));
    };
    return true;
  },

  // Keeps the next POST from the server until releasePost is called.
  holdNextPost() {
    const original = fetch;
    window.fetch = async (address, options) => {
      if (options.method !== "POST") return original(address, options);
      window.fetch = original;
      await new Promise((resolve) => {
        window.releasePost = resolve;
      });
      return original(address, options);
    };
    return true;
  },

  // Collects in progressSeen each value that the dialog's progress bar shows.
  recordProgress() {
    window.progressSeen = [];
    const dialog = this.top();
    const observer = new MutationObserver(() => {
      const value = dialog.querySelector("progress")?.value;
      if (value !== undefined && value !== window.progressSeen.at(-1)) window.progressSeen.push(value);
    });
    observer.observe(dialog, { subtree: true, childList: true, attributes: true });
    return observer;
  },

  // An option is named by its words or by its value, in a list or in a row of buttons.
  choose(name, text) {
    const row = [...this.top().querySelectorAll(".choices")]
      .findLast((group) => [group.firstChild.firstChild.data, group.dataset.field].includes(name));
    if (row) {
      const radio = [...row.elements].find((node) => this.name(node) === text || node.value === `=${text}`);
      radio?.click();
      return radio;
    }
    const node = this.focus(name);
    const option = node && [...node.options].find((o) => o.text === text || o.value === `=${text}`);
    if (option) option.selected = true;
    return option && node.dispatchEvent(new Event("change", { bubbles: true }));
  },

  text: (selector) => [...document.querySelectorAll(selector)].map((node) => node.innerText ?? node.textContent).join("\n").replace(/\s+/g, " "),
})
