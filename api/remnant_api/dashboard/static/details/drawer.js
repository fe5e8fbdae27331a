// The panel that shows one fact or episode over any page.

import { remove } from "../api.js";
import { count } from "../format.js";
import { current, remember } from "../route.js";
import { confirmed, openDialog } from "../ui/dialogs.js";
import { h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { action, announceChange, region, toast } from "../ui/states.js";
import { episodeDetails } from "./episode.js";
import { factDetails } from "./fact.js";

let dialog = null;

function close() {
  remember({ fact: null, episode: null });
  dialog.close();
}

function eraseButton(path, question) {
  return action("button.danger", "Erase", async () => {
    if (!(await confirmed({ ...question, verb: "Erase" }))) return;
    const receipt = await remove(path);
    close();
    toast(`Erased ${count(receipt.episodes, "episode")} and ${count(receipt.semantic_memories, "fact")}.`);
    announceChange();
  });
}

/** Opens, changes or closes the panel, as the address says. */
export function syncDetails(grant) {
  const { fact, episode } = current().params;
  const previous = dialog;
  dialog = null;
  previous?.close();
  if (!fact && !episode) return;
  const title = fact ? "Fact" : "Episode";
  const [body, reload] = region(() =>
    (fact ? factDetails : episodeDetails)(encodeURIComponent(fact || episode), { grant, reload, eraseButton }),
  );
  const closer = h("button.quiet", { "aria-label": "Close", onclick: close }, icon("close"));
  const opened = openDialog("dialog.drawer", title, h("div", h("header", h("h2", title), closer), body));
  opened.addEventListener("close", () => opened === dialog && close());
  dialog = opened;
  reload();
}
