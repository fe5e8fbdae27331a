"""Checks of Postgres, and of what it knows about the workers and their work."""

from remnant_cli.doctor.findings import Finding
from remnant_core.maintenance.model import model_changed, model_name, recorded_model
from remnant_core.monitoring.backlog import read_causes
from remnant_core.monitoring.overview import read_overview
from remnant_core.postgres.database import Database
from remnant_core.postgres.migrate import check_schema
from remnant_core.postgres.queries import load_queries
from remnant_core.settings import Settings
from remnant_core.work.presence import read_crew

SQL = load_queries(__file__)


async def check_server(database: Database) -> Finding | str:
    ((version, standby, unsafe),) = await database.fetch(SQL["server"])
    if standby:
        return Finding("postgres", "failed", "It is a read-only standby.", "Point REMNANT_DATABASE_URL at the primary.")
    if unsafe:
        detail = f"With {' and '.join(unsafe)} off, a crash can lose acknowledged writes."
        return Finding("postgres", "warning", detail, f"Set {' and '.join(unsafe)} to on.")
    return f"Version {version}, with durable commits."


async def check_stored(database: Database, settings: Settings) -> str:
    await check_schema(database)
    if (recorded := await recorded_model(database)) not in (None, model_name(settings)):
        raise model_changed(str(recorded), model_name(settings))
    return "Up to date, and for this embedding model."


async def check_workers(database: Database) -> Finding | str:
    crew = await read_crew(database)
    if not crew.size:
        return Finding("workers", "failed", "None is running.", "Start `remnant worker`, or read why it ended.")
    if crew.unattended:
        stages = ",".join(crew.unattended)
        return Finding("workers", "failed", f"None runs {stages}.", f"Start `remnant worker --stages {stages}`.")
    return f"{crew.size} running."


async def check_work(database: Database, settings: Settings) -> Finding | str:
    stages = (await read_overview(database, settings, None)).stages
    if stuck := [stage for stage, state in stages.items() if state.stuck]:
        causes = [cause.error for cause in await read_causes(database, None) if cause.stage in stuck]
        detail = " ".join([f"Stuck at {', '.join(stuck)}.", *causes[:1]])
        return Finding(
            "work", "failed", detail, "Mend the cause, and the work goes on by itself. See `remnant status`."
        )
    if letters := sum(state.dead_letters for state in stages.values()):
        mend = "`remnant dead-letters list` gives the causes, and `remnant dead-letters retry` tries them again."
        return Finding("work", "warning", f"Dead letters: {letters}.", mend)
    if await database.fetchval(SQL["rebuilding"]):
        return Finding(
            "work", "warning", "A rebuild is unfinished.", "If none is running, run `remnant rebuild` again."
        )
    waiting = max(state.live.events + state.bulk.events for state in stages.values())
    return f"Nothing is stuck. Events waiting at the slowest stage: {waiting}."
