// What stands in for a page until the first write.

import { serviceUrl } from "../api.js";
import { h } from "../ui/dom.js";
import { empty } from "../ui/states.js";

const FIRST_WRITE = `curl ${serviceUrl}/api/v1/episodes \\
  -H "X-API-Key: $REMNANT_API_KEY" -H 'Content-Type: application/json' \\
  -d '{"agent_id": "assistant", "content": "I live in Lisbon."}'`;

export function welcome(lookAgain) {
  const content = empty(
    "episodes",
    "No memories yet",
    ["An agent appears here with its first write. Store a memory, or run ", h("code", "remnant demo --keep"), "."],
    h("pre", FIRST_WRITE),
    h("button.solid", { onclick: lookAgain }, "Look again"),
  );
  return { content };
}
