"""The metrics in Prometheus's text format. docs/monitoring.md lists them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from math import inf

from prometheus_client import Metric, generate_latest
from prometheus_client.registry import Collector

from remnant_core.monitoring import counters
from remnant_core.monitoring.counters import Counter, Histogram, Total
from remnant_core.monitoring.overview import Overview
from remnant_core.work.stages import StageName

CONTENT_TYPE = "text/plain; version=0.0.4"
Samples = Iterable[tuple[Mapping[str, str], float]]

# A series that first appears at 1 shows no increase, so those that alerts watch are there from the start.
_AT_ZERO: dict[Counter, list[dict[str, str]]] = {
    counters.REQUESTS: [],
    counters.THROTTLED: [{"reason": "rate"}, {"reason": "backlog"}],
    counters.JOBS: [{"stage": stage, "outcome": end} for stage in StageName for end in ("done", "postponed", "lost")],
    counters.PROCESSED: [{"stage": stage} for stage in StageName],
    counters.FAILURES: [{"stage": stage} for stage in StageName],
}


class _Families(Collector):
    def __init__(self, families: list[Metric]) -> None:
        self._families = families

    def collect(self) -> list[Metric]:
        return self._families


def render(stores: Mapping[str, bool], overview: Overview | None, totals: list[Total]) -> bytes:
    """Without Postgres there is no overview, and only the stores' states are known."""
    families = [_gauge("store_up", "1 if the store answers.", (({"store": name}, up) for name, up in stores.items()))]
    if overview is not None:
        families += [*_work(overview), *_llm(overview), *_counted(totals)]
    return generate_latest(_Families(families))


def _work(overview: Overview) -> Iterator[Metric]:
    stages = [({"stage": stage.value}, state) for stage, state in overview.stages.items()]
    for name, field, meaning in (
        ("workers", "workers", "Live workers that run the stage."),
        ("stage_stuck", "stuck", "1 if the stage's work is stuck."),
        ("postponed_streams", "postponed_streams", "Streams whose job waits out an outage."),
        ("dead_letters", "dead_letters", "Events set aside past the retry limit."),
    ):
        yield _gauge(name, meaning, ((labels, getattr(state, field)) for labels, state in stages))
    lanes = [(labels | {"lane": lane}, getattr(state, lane)) for labels, state in stages for lane in ("live", "bulk")]
    for field, meaning in (
        ("events", "Events that the stage has yet to process."),
        ("streams", "Streams that hold such events."),
        ("age_seconds", "Time since the oldest of them was recorded."),
    ):
        yield _gauge(f"backlog_{field}", meaning, ((labels, getattr(lane, field)) for labels, lane in lanes))


def _llm(overview: Overview) -> Iterator[Metric]:
    costs = [({"stage": cost.stage, "model": cost.model}, cost) for cost in overview.llm]
    tokens = [
        (labels | {"kind": kind}, count)
        for labels, cost in costs
        for kind, count in (("prompt", cost.prompt_tokens), ("completion", cost.completion_tokens))
    ]
    yield _counter("llm_calls", "Calls that the LLM answered.", ((labels, cost.calls) for labels, cost in costs))
    yield _counter("llm_tokens", "Tokens, as the LLM's server counted them.", tokens)
    yield _counter("llm_rejected", "Proposals that failed the checks.", ((key, cost.rejected) for key, cost in costs))


def _counted(totals: list[Total]) -> Iterator[Metric]:
    for counter, expected in _AT_ZERO.items():
        samples = [(total.labels, total.value) for total in totals if total.name == counter.name]
        seen = [labels for labels, _ in samples]
        yield _counter(counter.name, counter.meaning, [*samples, *((key, 0) for key in expected if key not in seen)])
    for histogram in (counters.REQUEST_SECONDS, counters.JOB_SECONDS):
        yield _histogram(histogram, [total for total in totals if total.name == histogram.name])


def _histogram(histogram: Histogram, totals: list[Total]) -> Metric:
    family = Metric(f"remnant_{histogram.name}", histogram.meaning, "histogram")
    series: defaultdict[frozenset[tuple[str, str]], dict[str, float]] = defaultdict(dict)
    for total in totals:
        labels = dict(total.labels)
        bound = labels.pop("le", "sum")
        series[frozenset(labels.items())][bound] = total.value
    for pairs, buckets in series.items():
        labels, seconds = dict(pairs), buckets.pop("sum", 0)
        for most in (*histogram.bounds, inf):
            count = sum(value for bound, value in buckets.items() if float(bound) <= most)
            le = "+Inf" if most == inf else str(float(most))
            family.add_sample(f"{family.name}_bucket", labels | {"le": le}, count)
        family.add_sample(f"{family.name}_count", labels, sum(buckets.values()))
        family.add_sample(f"{family.name}_sum", labels, seconds)
    return family


def _gauge(name: str, meaning: str, samples: Samples) -> Metric:
    return _filled(Metric(f"remnant_{name}", meaning, "gauge"), "", samples)


def _counter(name: str, meaning: str, samples: Samples) -> Metric:
    return _filled(Metric(f"remnant_{name}", meaning, "counter"), "_total", samples)


def _filled(family: Metric, suffix: str, samples: Samples) -> Metric:
    for labels, value in samples:
        family.add_sample(family.name + suffix, dict(labels), float(value))
    return family
