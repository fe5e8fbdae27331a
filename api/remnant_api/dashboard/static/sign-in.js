// What a browser without a token sees.

import { signIn } from "./api.js";
import { input } from "./ui/controls.js";
import { fill, h } from "./ui/dom.js";
import { notice } from "./ui/states.js";

export const brand = () => h("div.brand", h("img", { src: new URL("icon.svg", import.meta.url), alt: "" }), "Remnant");

export const codeIn = (link) => /#code=([^&\s]*)/.exec(link)?.[1];

export function signInForm(reason, done) {
  const problem = h("div", { role: "alert" }, reason && notice("warn", reason));
  async function onsubmit(event) {
    event.preventDefault();
    const pasted = event.target.elements.key.value.trim();
    try {
      await signIn(codeIn(pasted) ?? pasted);
      done();
    } catch (error) {
      fill(problem, notice("bad", error.message));
    }
  }
  return h(
    "main.sign-in",
    h(
      "form.card",
      { onsubmit },
      brand(),
      h("h1", "Sign in"),
      problem,
      h("p.muted", "Run this where Remnant runs, and open the link that it prints."),
      h("pre", "remnant dashboard"),
      h("div.or", "or"),
      input("API key", "key", null, { type: "password", required: true, placeholder: "rem_sk_…" }),
      h("button.solid", "Sign in"),
      h("p.muted.small", "The key is traded for a token that lasts 12 hours. The dashboard does not store the key."),
    ),
  );
}
