// What the key may do. The service decides; this only keeps the dashboard from offering what it would refuse.

const PERSONAL = ["user", "session", "profile"];

export const mayWrite = (grant) => grant.role !== "read";

/** Why the key cannot change this episode or fact, or null if it can. */
export function whyLocked(grant, memory) {
  if (!mayWrite(grant)) return "This key can only read.";
  if (grant.user_id !== null && !PERSONAL.includes(memory.scope)) {
    return "Others share this memory, and this key is bound to one user.";
  }
  if (memory.authority === "operator" && grant.role !== "admin") return "An operator's fact needs an admin key.";
  return null;
}
