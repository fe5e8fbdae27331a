// The button that has one user's episodes consolidated now.

import { get, post } from "../api.js";
import { action, announceChange, toast } from "../ui/states.js";

const PAUSE_MS = 300;
const MOST_PAUSES = 100;

export function consolidateButton({ owner, signal }) {
  async function consolidate() {
    await post("/consolidate", owner);
    for (let pauses = 0; pauses < MOST_PAUSES; pauses++) {
      const { stages } = await get("/status", owner);
      if (signal.aborted) return;
      if (!stages.consolidate.pending) {
        toast(
          stages.consolidate.failed ? "Some episodes failed. Backlog lists them." : "Consolidated.",
          stages.consolidate.failed ? "bad" : "plain",
        );
        return announceChange();
      }
      await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
    }
    toast("The workers are still at it. Backlog shows how far they are.");
  }
  const title = owner.user_id ? null : "Pick a user first.";
  return action("button.solid", "Consolidate now", consolidate, { disabled: !owner.user_id, title });
}
