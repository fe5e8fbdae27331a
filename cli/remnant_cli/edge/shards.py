"""The folder of shards, one for each collection."""

import asyncio
import shutil
from pathlib import Path

import msgspec
import qdrant_edge as edge

from remnant_cli.edge import translate
from remnant_cli.edge.notices import notice
from remnant_cli.edge.wire import CreateCollection, Refused

_POINTS_A_COPY = 500
_DEFINITION = "collection.json"


class Collection:
    def __init__(self, shard: edge.EdgeShard) -> None:
        self.shard = shard
        self.indexed = set(shard.info().payload_schema)
        self.dirty = False

    def update(self, operation: edge.UpdateOperation) -> None:
        self.dirty = True
        self.shard.update(operation)

    def flush(self) -> None:
        if self.dirty:
            self.shard.flush()
            self.dirty = False


class Shards:
    def __init__(self, folder: Path) -> None:
        """Open every shard, and discard any that cannot be opened: they hold nothing that Postgres lacks."""
        self._live, self._scratch = folder / "collections", folder / "scratch"
        self._live.mkdir(exist_ok=True)
        shutil.rmtree(self._scratch, ignore_errors=True)
        self._scratch.mkdir()
        # Held by whatever changes a shard. Searches need no lock, as no call into Edge yields to the event loop.
        self.writing = asyncio.Lock()
        opened = {path.name: self._open(path) for path in sorted(self._live.iterdir())}
        self._collections = {name: collection for name, collection in opened.items() if collection is not None}
        self.intact = bool(opened) and len(opened) == len(self._collections)

    def __contains__(self, name: str) -> bool:
        return name in self._collections

    def __getitem__(self, name: str) -> Collection:
        if name not in self._collections:
            raise Refused(404, f"Collection `{name}` doesn't exist.")
        return self._collections[name]

    @property
    def dirty(self) -> bool:
        return any(collection.dirty for collection in self._collections.values())

    def flush(self) -> None:
        for collection in self._collections.values():
            collection.flush()

    def create(self, name: str, definition: CreateCollection) -> None:
        if name in self._collections:
            raise Refused(409, f"Collection `{name}` already exists.")
        self._install(name, self._draft(name, definition))

    def drop(self, name: str) -> bool:
        collection = self._collections.pop(name, None)
        if collection is not None:
            collection.shard.close()
            self._discard(self._live / name)
        return collection is not None

    async def compact(self, name: str) -> None:
        """Copy the points to new files, since deleted vectors stay in the old ones. Searches go on meanwhile."""
        old = self[name].shard
        definition = msgspec.json.decode((self._live / name / _DEFINITION).read_bytes(), type=CreateCollection)
        new = self._draft(name, definition)
        for field, schema in old.info().payload_schema.items():
            new.update(edge.UpdateOperation.create_field_index(field, schema.params or schema.data_type))
        offset = None
        while True:
            records, offset = old.scroll(edge.ScrollRequest(offset, _POINTS_A_COPY, None, True, True))
            points = [edge.Point(record.id, record.vector or {}, record.payload) for record in records]
            new.update(edge.UpdateOperation.upsert_points(points))
            if offset is None:
                break
            await asyncio.sleep(0.001)
        self._install(name, new)

    def _draft(self, name: str, definition: CreateCollection) -> edge.EdgeShard:
        path = self._scratch / f"{name}.new"
        shutil.rmtree(path, ignore_errors=True)
        path.mkdir()
        shard = edge.EdgeShard.create(str(path), translate.config(definition))
        (path / _DEFINITION).write_bytes(msgspec.json.encode(definition))
        return shard

    def _install(self, name: str, draft: edge.EdgeShard) -> None:
        """A crash at any step leaves a whole shard or none, and none is made again from the log."""
        draft.flush()
        draft.close()
        self.drop(name)
        path = (self._scratch / f"{name}.new").rename(self._live / name)
        self._collections[name] = Collection(edge.EdgeShard.load(str(path)))

    def _open(self, path: Path) -> Collection | None:
        # Damaged files can kill the process that maps them. The next start then finds this mark.
        mark = path / "opening"
        if not mark.exists():
            mark.touch()
            try:
                collection = Collection(edge.EdgeShard.load(str(path)))
            except BaseException as error:  # A panic in Rust is no `Exception`.
                notice("shard_unreadable", collection=path.name, error=type(error).__name__)
            else:
                mark.unlink()
                return collection
        notice("shard_replaced", collection=path.name)
        self._discard(path)
        return None

    def _discard(self, path: Path) -> None:
        shutil.rmtree(path.rename(self._scratch / f"{path.name}.old"))
