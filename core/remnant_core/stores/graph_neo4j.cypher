// Everything that varies is a parameter. Requires Neo4j 5.26 or later.

// name: store_id
MATCH (store:RemnantStore {name: 'graph'}) RETURN store.id;

// name: unique_nodes
CREATE CONSTRAINT remnant_id IF NOT EXISTS FOR (n:Remnant) REQUIRE n.id IS UNIQUE;

// name: unique_store
CREATE CONSTRAINT remnant_store IF NOT EXISTS FOR (n:RemnantStore) REQUIRE n.name IS UNIQUE;

// name: index_streams
CREATE INDEX remnant_stream IF NOT EXISTS FOR (n:Remnant) ON (n.stream);

// name: mark_store
MERGE (store:RemnantStore {name: 'graph'}) ON CREATE SET store.id = randomUUID() RETURN store.id;

// name: lock
// SET takes each node's write lock, so the edges read here stay as they are until the commit.
// A store with no marker may have no constraints either, and gives no rows.
MATCH (:RemnantStore {name: 'graph'})
UNWIND $nodes AS id
MERGE (n:Remnant {id: id})
SET n.stream = $stream
WITH n
RETURN n.id, [(n)-[r]->(target:Remnant) | [type(r), target.id]];

// name: add
UNWIND $edges AS edge
MATCH (source:Remnant {id: edge[0]})
MERGE (target:Remnant {id: edge[2]})
CREATE (source)-[:$(edge[1])]->(target);

// name: drop
UNWIND $edges AS edge
MATCH (source:Remnant {id: edge[0]})
CALL (source, edge) {
    MATCH (source)-[r]->(target) WHERE type(r) = edge[1] AND target.id = edge[2]
    DELETE r
};

// name: lock_bare
// Of two transactions that each drop one of a node's last two edges, the second waits here and then sees neither.
UNWIND $nodes AS id
MATCH (n:Remnant {id: id})
SET n.locked = true
REMOVE n.locked;

// name: prune
UNWIND $nodes AS id
MATCH (n:Remnant {id: id}) WHERE NOT EXISTS { (n)--() }
DELETE n;

// name: touching
UNWIND $nodes AS id
MATCH (n:Remnant {id: id})
CALL (n) {
    MATCH (n)-[r]->(other) WHERE type(r) IN $types
    RETURN [n.id, type(r), other.id] AS edge ORDER BY edge[2] DESC, edge[1] LIMIT $limit
    UNION ALL
    MATCH (other)-[r]->(n) WHERE type(r) IN $types
    RETURN [other.id, type(r), n.id] AS edge ORDER BY edge[0] DESC, edge[1] LIMIT $limit
}
RETURN collect(DISTINCT edge);

// name: chains
// Cypher takes no parameter for a path's length, so STEPS is replaced by a whole number.
UNWIND $nodes AS id
MATCH (n:Remnant {id: id})
CALL (n) {
    MATCH (n)-[path:FOLLOWED_BY*1..STEPS]->() RETURN last(path) AS r
    UNION ALL
    MATCH ()-[path:FOLLOWED_BY*1..STEPS]->(n) RETURN head(path) AS r
}
WITH DISTINCT r
RETURN collect([startNode(r).id, 'FOLLOWED_BY', endNode(r).id]);

// name: rare_mentions
// Neo4j keeps each node's degree, so a much-mentioned entity is passed over without reading its edges.
UNWIND $nodes AS id
MATCH (:Remnant {id: id})-[:MENTIONS]->(entity)
WITH DISTINCT entity WHERE COUNT { (entity)<-[:MENTIONS]-() } <= $most
MATCH (item)-[:MENTIONS]->(entity)
RETURN collect([item.id, 'MENTIONS', entity.id]);

// name: stream_edges
MATCH (n:Remnant {stream: $stream})-[r]->(target:Remnant) RETURN n.id, type(r), target.id;

// name: ping
RETURN 1;
