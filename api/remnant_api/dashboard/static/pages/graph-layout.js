// Places a graph's nodes: edges pull like springs, and nodes push each other away. The same graph gives the same picture.

const SPRING = 60;
const REACH = 3 * SPRING;
const GRAVITY = 0.12;
const ROUNDS = 250;
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));

/** Returns each node's `{x, y}` by its id. `aspect` is the width over the height to aim for. */
export function layOut(nodes, edges, aspect) {
  const points = nodes.map((_, n) => {
    const radius = SPRING * Math.sqrt(n + 0.5);
    return { x: radius * Math.cos(n * GOLDEN_ANGLE), y: radius * Math.sin(n * GOLDEN_ANGLE), dx: 0, dy: 0 };
  });
  const byId = new Map(nodes.map((node, n) => [node.id, points[n]]));
  const springs = edges.map((edge) => [byId.get(edge.from), byId.get(edge.to)]);
  function push(a, b, strengthAt) {
    const [x, y] = [a.x - b.x, a.y - b.y];
    const strength = strengthAt(Math.max(x * x + y * y, 1));
    a.dx += x * strength;
    a.dy += y * strength;
    b.dx -= x * strength;
    b.dy -= y * strength;
  }
  // The push fades beyond a few edges' length, or lone nodes would take most of the picture.
  const apart = (squared) => (SPRING * SPRING) / squared / (1 + squared / (REACH * REACH));
  const together = (squared) => -Math.sqrt(squared) / SPRING;
  for (let round = 0; round < ROUNDS; round++) {
    for (let a = 0; a < points.length; a++) for (let b = 0; b < a; b++) push(points[a], points[b], apart);
    for (const [a, b] of springs) push(a, b, together);
    const furthest = 2 * SPRING * (1 - round / ROUNDS) ** 2;
    for (const point of points) {
      // A pull to the middle keeps parts that no edge joins from drifting off.
      const [dx, dy] = [point.dx - (GRAVITY * point.x) / aspect, point.dy - GRAVITY * point.y * aspect];
      const share = Math.min(1, furthest / (Math.hypot(dx, dy) || 1));
      Object.assign(point, { x: point.x + dx * share, y: point.y + dy * share, dx: 0, dy: 0 });
    }
  }
  return byId;
}
