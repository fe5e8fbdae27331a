"""compose.yaml, the chart and the alert rules, read by their own tools. test_backup.py runs compose's commands."""

import json
import re
import stat
import subprocess
import tomllib

import pytest
import yaml

from remnant_core.settings import Settings
from tests.support.compose import ROOT, compose_config, example, write_secrets
from tests.support.history import call, say
from tests.support.metrics import Scrape
from tests.support.programs import program
from tests.support.service import eventually, run_cli

CHART = ROOT / "deploy/helm/remnant"
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
SETTINGS = {f"REMNANT_{name.upper()}" for name in Settings.model_fields}
LEAST = {"image": {"repository": "registry.example/remnant"}, "secretName": "remnant"}
MOST = LEAST | {
    "settings": {"REMNANT_LLM_MODEL": "a: b", "REMNANT_LLM_PROMPT_CHARS": 2_000_000},
    **yaml.safe_load(example("deployment.md", "workers:")),
}


def tool(name, *arguments, check=True, **options):
    result = subprocess.run([program(name), *arguments], capture_output=True, text=True, **options)
    assert (result.returncode == 0) == check, result.stdout + result.stderr
    return result.stdout if check else result.stderr


def rendered(values):
    text = tool("helm", "template", "remnant", CHART, "--namespace=memory", "-f", "-", input=json.dumps(values))
    return {(item["kind"], item["metadata"]["name"]): item for item in yaml.safe_load_all(text) if item}


def test_compose_has_no_default_secret_and_none_is_ever_replaced(tmp_path):
    assert "run deploy/new-secrets.sh" in compose_config(tmp_path).stderr
    write_secrets(tmp_path)
    secrets = (tmp_path / ".env").read_text()

    assert write_secrets(tmp_path).returncode == 1
    assert (tmp_path / ".env").read_text() == secrets
    assert stat.S_IMODE((tmp_path / ".env").stat().st_mode) == 0o600
    assert len(set(re.findall(r"=([\da-f]{48})\n", secrets))) == len(secrets.splitlines())
    assert not re.search(r"(PASSWORD|KEY)(:?-|})", (ROOT / "compose.yaml").read_text())


def test_compose_pins_and_checks_its_stores_and_publishes_only_the_api(tmp_path):
    write_secrets(tmp_path)
    with (tmp_path / ".env").open("a") as settings:
        settings.write("REMNANT_LLM_MODEL=mine\n")
    services = json.loads(compose_config(tmp_path).stdout)["services"]

    for name in ("postgres", "redis", "qdrant", "neo4j"):
        assert re.search(r":v?\d+\.\d+", services[name]["image"])
        assert "healthcheck" in services[name]
        assert ("volumes" in services[name]) == (name != "redis")
    published = [(name, port["host_ip"]) for name, service in services.items() for port in service.get("ports", ())]
    assert published == [("api", "127.0.0.1")]
    assert services["worker"]["environment"]["REMNANT_LLM_MODEL"] == "mine"
    assert {name for name in services["api"]["environment"] if name.startswith("REMNANT_")} <= SETTINGS


def test_the_image_is_not_root_and_is_built_from_all_that_the_wheel_needs():
    dockerfile = (ROOT / "deploy/Dockerfile").read_text()
    kept = re.findall(r"^!(.+)", (ROOT / "deploy/Dockerfile.dockerignore").read_text(), re.M)
    folders = PROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["only-include"]

    assert int(re.findall(r"^USER (.+)", dockerfile, re.M)[-1]) > 0
    assert set(re.findall(r"REMNANT_\w+", dockerfile)) <= SETTINGS
    assert {*(folder.split("/")[0] for folder in folders), PROJECT["project"]["readme"]} <= set(kept)
    assert yaml.safe_load((CHART / "Chart.yaml").read_text())["appVersion"] == PROJECT["project"]["version"]


@pytest.mark.parametrize("values", [LEAST, MOST], ids=["least", "most"])
def test_the_chart_passes_lint(values):
    assert "0 chart(s) failed" in tool("helm", "lint", "--strict", CHART, "-f", "-", input=json.dumps(values))


@pytest.mark.parametrize(
    ("values", "named"),
    [({}, "image.repository"), (LEAST | {"workers": {"all": {"stages": ["embd"]}}}, "stages"), (LEAST | {"x": 1}, "x")],
)
def test_the_chart_names_a_missing_or_misspelt_value(values, named):
    assert re.search(rf"\b{named}\b", tool("helm", "template", CHART, "-f", "-", input=json.dumps(values), check=False))


def test_the_chart_s_commands_settings_and_probes_are_the_service_s(service, api):
    objects = rendered(MOST)
    pods = {name: item["spec"]["template"] for (kind, name), item in objects.items() if kind in ("Deployment", "Job")}
    containers = {name: pod["spec"]["containers"][0] for name, pod in pods.items()}
    selector = objects["Service", "remnant"]["spec"]["selector"]

    assert [name for name, pod in pods.items() if selector.items() <= pod["metadata"]["labels"].items()] == [
        "remnant-api"
    ]
    assert containers.keys() == {"remnant-api", "remnant-migrate", "remnant-worker-index", "remnant-worker-llm"}
    assert containers["remnant-worker-llm"]["command"] == ["remnant", "worker", "--stages", "parse,consolidate"]
    assert "--stages" in run_cli("worker", "--help", env={"TERM": "dumb"}).stdout
    assert {variable["name"]: variable["value"] for variable in containers["remnant-worker-llm"]["env"]} == {
        "REMNANT_API_URL": "http://remnant:8080",
        "REMNANT_PORT": "8080",
        "REMNANT_LLM_MODEL": "a: b",
        "REMNANT_LLM_PROMPT_CHARS": "2000000",
    }
    for probe in ("startupProbe", "livenessProbe", "readinessProbe"):
        path = containers["remnant-api"][probe]["httpGet"]["path"]
        assert api.get(service.url + path, headers={"X-API-Key": ""}).status_code == 200
    assert objects["PrometheusRule", "remnant"]["spec"] == yaml.safe_load((CHART / "alerts.yaml").read_text())


def test_workers_scale_on_their_own_stages_streams_that_wait_for_no_outage(tmp_path):
    query = rendered(MOST)["ScaledObject", "remnant-worker-llm"]["spec"]["triggers"][0]["metadata"]["query"]
    series = [
        ("backlog_streams", 'stage="parse", lane="live"', 30),
        ("backlog_streams", 'stage="parse", lane="bulk"', 12),
        ("postponed_streams", 'stage="parse"', 2),
        ("backlog_streams", 'stage="consolidate", lane="live"', 90),
        ("postponed_streams", 'stage="consolidate"', 90),
        ("backlog_streams", 'stage="embed", lane="live"', 500),
        ("postponed_streams", 'stage="embed"', 0),
    ]
    scraped = [
        {
            "series": f'remnant_{name}{{{labels}, namespace="memory", service="remnant", pod="{pod}"}}',
            "values": str(value),
        }
        for name, labels, value in series
        for pod in "ab"
    ]
    check = {"expr": query, "eval_time": "0m", "exp_samples": [{"labels": "{}", "value": 40}]}
    (tmp_path / "test").write_text(json.dumps({"tests": [{"input_series": scraped, "promql_expr_test": [check]}]}))
    assert "SUCCESS" in tool("promtool", "test", "rules", tmp_path / "test")


def test_every_alert_fires_on_its_fault_and_not_on_a_sound_service():
    cases = ROOT / "deploy/alerts_test.yaml"
    assert "SUCCESS" in tool("promtool", "check", "rules", CHART / "alerts.yaml")
    assert "SUCCESS" in tool("promtool", "test", "rules", cases)
    alerts = set(re.findall(r"alert: (\w+)", (CHART / "alerts.yaml").read_text()))
    for file in (cases, ROOT / "docs/deployment.md"):
        assert set(re.findall(r"Remnant[A-Z]\w+", file.read_text())) == alerts


def test_the_alerts_and_the_autoscaler_read_series_that_the_service_gives(api):
    say(api, "I live in Lisbon.")
    call(api, "POST", "/retrieve", agent_id="guide", query="Where do I live?")
    eventually(lambda: Scrape(api)("http_request_duration_seconds_count", route="/api/v1/retrieve"))
    scrape, objects = Scrape(api), rendered(MOST)
    tool("promtool", "check", "metrics", input=scrape.text)
    rules = objects["PrometheusRule", "remnant"]["spec"]["groups"][0]["rules"]
    scaler = objects["ScaledObject", "remnant-worker-llm"]["spec"]["triggers"][0]["metadata"]["query"]

    for query, summary in [(scaler, ""), *((rule["expr"], rule["annotations"]["summary"]) for rule in rules[1:])]:
        selectors = re.findall(r"remnant_(\w+)({.*?})?", query)
        assert selectors
        for name, matchers in selectors:
            # Prometheus adds these two.
            matchers = re.sub(r'(namespace|service)=".*?"', "", matchers)
            assert scrape.values(name, **dict(re.findall(r'(\w+)="(.*?)"', matchers))), query
            labels = {label for sample in scrape.samples if sample.name == f"remnant_{name}" for label in sample.labels}
            assert {*re.findall(r"(\w+)(?:=~|!=)", matchers), *re.findall(r"labels\.(\w+)", summary)} <= labels
