"""The store's operations, on the routes for episodes."""

import asyncio
import math
import time
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

from langgraph.store.base import BaseStore, GetOp, Item, ListNamespacesOp, Op, PutOp, Result, SearchItem, SearchOp

from remnant._client import Remnant
from remnant._link import Link, default_client, log
from remnant.langgraph._items import KIND, source_of, tag_of, to_fields, to_item
from remnant.langgraph._matching import equalities, fits, satisfies
from remnant.types import Episode

_MOST_HITS = 100  # the service's limit
_DOUBT_SECONDS = 300  # room for a model call between a node's get and its put


class RemnantStore(BaseStore):
    """Each item is one episode. A new value erases the old one, and `delete` erases the item.

    Items belong to `user_id`, or to the user that their namespace names at the index `user_label`.
    """

    def __init__(
        self,
        *,
        agent_id: str,
        user_id: str | None = None,
        user_label: int | None = None,
        client: Remnant | None = None,
        raise_on_outage: bool = False,
    ) -> None:
        if user_label is not None and (user_id is not None or user_label < 0):
            raise ValueError("user_label is an index into the namespace, from 0, and takes the place of user_id.")
        client = client or default_client()
        self._link = Link(client=client, agent_id=agent_id, user_id=user_id, raise_on_outage=raise_on_outage)
        self._user_label = user_label
        self._unread: dict[str, float] = {}  # items that an outage made look absent, and until when that matters

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        return [self._apply(op) for op in ops]

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return await asyncio.to_thread(self.batch, list(ops))

    def _apply(self, op: Op) -> Result:
        if isinstance(op, GetOp):
            return self._get(op)
        if isinstance(op, PutOp):
            self._put(op)
            return None
        with self._link.outage("The store answers that it found nothing."):
            return self._search(op) if isinstance(op, SearchOp) else self._list_namespaces(op)
        return []

    def _get(self, op: GetOp) -> Item | None:
        source = source_of(op.namespace, op.key)
        with self._link.outage("The store answers that there is no such item."):
            versions = self._versions(op)
            self._unread.pop(source, None)
            return to_item(versions[0]) if versions else None
        self._unread[source] = time.monotonic() + _DOUBT_SECONDS
        return None

    def _put(self, op: PutOp) -> None:
        if op.value is None:
            with self._link.outage("This item may not have been deleted."):
                self._link.erase(self._versions(op))
        elif self._unread.pop(source_of(op.namespace, op.key), -math.inf) > time.monotonic():
            log.warning("An item was not stored: an outage hid its old value, which the new one may have left out.")
        else:
            with self._link.outage("This item may not have been stored."):
                link, old = self._link_for(op.namespace), self._versions(op)
                link.client.episodes.write(
                    **link.ids, **to_fields(op, op.value, to_item(old[0]).created_at if old else None)
                )
                # Read again, so that of writers that race each keeps the same one.
                self._link.erase(self._versions(op)[1:])

    def _search(self, op: SearchOp) -> list[SearchItem]:
        prefix, condition = op.namespace_prefix, op.filter or {}
        if op.query and op.query.strip():
            link = self._link_for(prefix)
            wanted = {"indexed": True, "value": equalities(condition)}
            found = link.recall(
                op.query,
                filters={"kind": KIND, "tags": tag_of(prefix), "scope": "user", "metadata": wanted},
                all_users=self._spans_users(prefix),
                top_k=_MOST_HITS,
                include_semantic=False,
                token_budget=0,
            )
            items = _latest([to_item(hit.episode, hit.score) for hit in found.episodes] if found else [])
        else:
            items = self._items(prefix)
        matching = (i for i in items if i.namespace[: len(prefix)] == tuple(prefix) and satisfies(i.value, condition))
        return list(islice(matching, op.offset, op.offset + op.limit))

    def _list_namespaces(self, op: ListNamespacesOp) -> list[tuple[str, ...]]:
        conditions = op.match_conditions or ()
        prefix = next((tuple(each.path) for each in conditions if each.match_type == "prefix"), ())
        namespaces = {item.namespace for item in self._items(prefix[: (*prefix, "*").index("*")])}
        fitting = {name[: op.max_depth] for name in namespaces if all(fits(name, each) for each in conditions)}
        return sorted(fitting)[op.offset : op.offset + op.limit]

    def _items(self, prefix: tuple[str, ...]) -> Iterator[SearchItem]:
        """Newest first, and a page at a time."""
        users = {"user_id": None} if self._spans_users(prefix) else {}
        seen = set()
        for episode in self._link_for(prefix).episodes(kind=KIND, tags=tag_of(prefix), **users):
            if episode.source not in seen:
                seen.add(episode.source)
                yield to_item(episode)

    def _versions(self, op: GetOp | PutOp) -> list[Episode]:
        """Newest first. There are several only while a value is being replaced, or if that was cut short."""
        return list(self._link_for(op.namespace).episodes(kind=KIND, source=source_of(op.namespace, op.key)))

    def _spans_users(self, prefix: tuple[str, ...]) -> bool:
        return self._user_label is not None and len(prefix) <= self._user_label

    def _link_for(self, namespace: tuple[str, ...]) -> Link:
        if self._user_label is None or self._spans_users(namespace):
            return self._link
        return replace(self._link, user_id=namespace[self._user_label])


def _latest(hits: list[SearchItem]) -> Iterator[SearchItem]:
    newest = {(item.namespace, item.key): item for item in sorted(hits, key=lambda item: item.updated_at)}
    return (item for item in hits if newest[item.namespace, item.key] is item)
