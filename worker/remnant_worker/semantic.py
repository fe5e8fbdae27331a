"""The workers' one way to write facts: the API's semantic routes, under a job's lease."""

from remnant import AsyncRemnant, errors
from remnant_core.errors import Erased, Invalid, LeaseLost, Misconfigured, Unavailable
from remnant_core.facts.requests import FactBatch
from remnant_core.monitoring.tracing import trace_headers
from remnant_core.settings import Settings
from remnant_core.work.jobs import Job


class SemanticRoutes:
    def __init__(self, settings: Settings) -> None:
        if settings.service_key is None:
            raise Misconfigured("Set REMNANT_SERVICE_KEY, to the same secret for the API and the workers.")
        # The runner retries, with back-off and without holding a lease meanwhile.
        self._client = AsyncRemnant(settings.api_url, settings.service_key.get_secret_value(), max_retries=0)

    async def write(self, job: Job, batch: FactBatch) -> None:
        headers = {"X-Remnant-Tenant": str(job.tenant.id), "X-Remnant-Lease": f"{job.stream_id}:{job.lease}"}
        try:
            await self._client.request("POST", "/semantic/batch", json=batch, headers=headers | trace_headers())
        except errors.RemnantError as error:
            if error.code == LeaseLost.code:
                raise LeaseLost(str(error)) from error
            if isinstance(error, errors.ErasedError):
                raise Erased(str(error)) from error
            if isinstance(error, errors.AuthenticationError):
                raise Unavailable(
                    "The API refused the workers' key. Give both the same REMNANT_SERVICE_KEY."
                ) from error
            # A 500 may be this batch's doing, and must not hold up its stream for ever.
            if isinstance(error, errors.UnavailableError) and error.status != 500:
                raise Unavailable("The API cannot be reached. If that lasts, check REMNANT_API_URL.") from error
            raise Invalid(f"The API refused the derived facts with status {error.status}: {error}") from error
