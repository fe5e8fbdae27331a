"""Archive, restore and reinforce a fact."""

from uuid import UUID

from remnant_core.auth.caller import Caller, KeyRole
from remnant_core.errors import Invalid
from remnant_core.facts.book import FactBook
from remnant_core.facts.model import Authority, Fact, Status
from remnant_core.facts.read import get_fact, get_row
from remnant_core.facts.requests import FactChange
from remnant_core.facts.statements import Action, Filed, Mark
from remnant_core.log.append import appending
from remnant_core.postgres.database import Database


def action_of(change: FactChange) -> Action:
    if change.status not in (None, Status.ACTIVE, Status.ARCHIVED):
        raise Invalid("A fact's status can be set to 'archived' or 'active'. The others follow from time and evidence.")
    wishes = {change.active, None if change.status is None else change.status is Status.ACTIVE} - {None}
    if len(wishes) != 1:
        raise Invalid("Give status ('archived' or 'active') or active (false or true), and not two that disagree.")
    return Action.RESTORE if wishes.pop() else Action.ARCHIVE


def check_change(caller: Caller, fact: Fact) -> None:
    caller.check_write(fact.scope)
    if fact.authority is Authority.OPERATOR:
        caller.require(KeyRole.ADMIN, "Changing an operator's fact")


async def mark_fact(database: Database, caller: Caller, fact_id: UUID, action: Action) -> Fact:
    async with database.connection() as connection:
        stream_id = (await get_row(connection, caller, fact_id)).stream_id
    async with appending(database, caller.tenant, [stream_id]) as appender:
        row = await get_row(appender.connection, caller, fact_id)
        fact = row.fact
        if action is Action.REINFORCE:
            caller.check_write(fact.scope)
        else:
            check_change(caller, fact)
            if (fact.status is Status.ARCHIVED) == (action is Action.ARCHIVE):
                return fact
        book = FactBook(appender)
        await book.open([row.slot_id])
        book.add(Mark(Filed(fact.impersonal(fact.scope), fact.scope, row.slot_id), fact.semantic_id, action))
        await book.save()
        return await get_fact(appender.connection, caller, fact_id)
