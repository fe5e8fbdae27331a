"""Read GET /metrics as Prometheus would."""

from prometheus_client.parser import text_string_to_metric_families


class Scrape:
    def __init__(self, api, url=None):
        response = api.get(f"{url or api.url}/metrics")
        assert response.status_code == 200, response.text
        assert response.headers["content-type"] == "text/plain; version=0.0.4; charset=utf-8"
        self.text = response.text
        self.families = list(text_string_to_metric_families(self.text))
        self.samples = [sample for family in self.families for sample in family.samples]

    def values(self, name, **labels):
        return [s.value for s in self.samples if s.name == f"remnant_{name}" and labels.items() <= s.labels.items()]

    def __call__(self, name, **labels):
        """The sum of the series that have these labels. There must be one."""
        values = self.values(name, **labels)
        assert values, f"no {name} {labels} in:\n{self.text}"
        return sum(values)
