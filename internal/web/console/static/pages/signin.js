// Signs a user in, with a token or through the server's identity provider.

import { get, provider, token, withQuery } from "../lib/api.js";
import { actionForm, explain, modal } from "../lib/dialog.js";
import { h } from "../lib/dom.js";
import { refresh } from "../lib/live.js";
import { identify, me } from "../lib/session.js";
import { button, labelled } from "../lib/widgets.js";

const signInAddress = (page) => withQuery(provider.signIn, { page });

export function signInPage(signedIn, refusal) {
  const form = actionForm({
    verb: "Sign in",
    content: [
      h("p.muted", `${provider.signIn ? "Or use" : "This server needs"} a token. It is kept until you close this tab.`),
      labelled("Token", h("input", { name: "token", type: "password", required: true, autocomplete: "off" })),
    ],
    async submit(fields) {
      token.set(fields.token.value.trim());
      try {
        await identify();
      } catch (problem) {
        token.forget();
        throw problem.status === 401 && !provider.signIn ? new Error("The server does not know this token.") : problem;
      }
      signedIn();
    },
  });
  const leave = () => location.assign(signInAddress(location.hash.slice(1)));
  const view = () => h("div.panel.signin", h("h1", "Sign in"), refusal && explain(refusal),
    provider.signIn && button("Use single sign-on", leave, { class: "primary provider" }), form);
  return { title: "Sign in", load: () => ({}), view };
}

let isRenewing = false;

/**
 * Lets a user whose session has ended sign in again in another tab, so that this one keeps what they have typed.
 * It calls `restart` if somebody else signs in.
 */
export function renewSession(restart) {
  if (isRenewing) return;
  isRenewing = true;
  modal("Your session has ended", ({ close, signal }) => {
    const poll = setInterval(async () => {
      const identity = await get("v1/me").catch(() => null);
      if (!identity || signal.aborted) return;
      if (identity.name === me.name) return close();
      for (const box of document.querySelectorAll("dialog")) box.close();
      restart();
    }, 1000);
    signal.onabort = () => {
      clearInterval(poll);
      isRenewing = false;
      // The pause lets a user who has closed the dialog copy their text before it comes back.
      get("v1/me").then(refresh, () => setTimeout(refresh, 15_000));
    };
    return h("div.stack",
      h("p", "Sign in again in a new tab. This page keeps what you have typed."),
      h("div.actions.submit", button("Sign in again", () => window.open(signInAddress("/signed-in"), "_blank", "noopener"), { class: "primary" })));
  });
}
