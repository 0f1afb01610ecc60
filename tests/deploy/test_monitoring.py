import json
import re

from prometheus_client import Counter, Histogram
from prometheus_client.metrics import MetricWrapperBase
from ruamel.yaml import YAML

from magi_shared import telemetry
from tests.deploy.manifests import SERVICES
from tests.deploy.tools import ROOT, output, tool

PROMETHEUS = ROOT / "deploy/prometheus"
RULES = YAML(typ="safe").load(PROMETHEUS / "alerts.yml")["groups"][0]["rules"]
PANELS = json.loads((ROOT / "deploy/grafana/dashboards/magi.json").read_text())["panels"]
TARGETS = [target for panel in PANELS for target in panel["targets"]]


def our_series():
    """Each series that telemetry.py exports, and its labels."""
    series = {}
    for metric in vars(telemetry).values():
        if isinstance(metric, Histogram):
            series[f"{metric._name}_bucket"] = {*metric._labelnames, "le"}
        elif isinstance(metric, MetricWrapperBase):
            suffix = "_total" if isinstance(metric, Counter) else ""
            series[metric._name + suffix] = set(metric._labelnames)
    return series


def series_in(query):
    return set(re.findall(r"\b(magi_\w+|process_\w+|up)\b", query))


def test_queries_use_only_series_and_labels_that_exist():
    scraped = {"job", "service"}
    known = our_series() | {"up": scraped, "process_resident_memory_bytes": scraped}
    queries = [(rule["expr"], rule["annotations"]["summary"]) for rule in RULES]
    queries += [(target["expr"], target.get("legendFormat", "")) for target in TARGETS]
    for query, caption in queries:
        assert set() < series_in(query) <= set(known), query
        grouped = set(re.findall(r"\w+", " ".join(re.findall(r"by \((.*?)\)", query))))
        assert all(grouped <= known[series] for series in series_in(query)), query
        for series, matchers in re.findall(r"(\w+){(.*?)}", query):
            assert set(re.findall(r"(\w+)[=!]", matchers)) <= known[series], query
        assert set(re.findall(r"{{(?: \$labels\.)?(\w+)", caption)) <= grouped, query


def test_the_dashboard_shows_every_metric():
    assert set(our_series()) <= series_in(" ".join(target["expr"] for target in TARGETS))


def test_prometheus_scrapes_every_service(tmp_path):
    output(tool("promtool"), "check", "config", PROMETHEUS / "prometheus.yml", home=tmp_path)
    (job,) = YAML(typ="safe").load(PROMETHEUS / "prometheus.yml")["scrape_configs"]
    assert set(job["dns_sd_configs"][0]["names"]) == SERVICES


def test_the_dashboards_queries_parse(tmp_path):
    rules = [
        {"record": f"query_{index}", "expr": re.sub(r"\$__\w+", "5m", target["expr"])}
        for index, target in enumerate(TARGETS)
    ]
    (tmp_path / "rules.yml").write_text(json.dumps({"groups": [{"name": "all", "rules": rules}]}))
    output(tool("promtool"), "check", "rules", tmp_path / "rules.yml", home=tmp_path)


# A sample a minute, in promtool's notation: 0+10x40 starts at 0 and rises by 10, forty times.
HEALTHY = {
    'up{job="magi",service="judge"}': "1x40",
    'magi_cases_total{status="completed"}': "0+100x40",
    'magi_cases_total{status="failed"}': "0+1x40",
    'magi_model_calls_total{model="m",outcome="bad_key"}': "3x40",
    'magi_votes_total{seat="CASPER-3"}': "0+100x40",
    'magi_abstentions_total{seat="CASPER-3"}': "0+1x40",
    'magi_case_seconds_bucket{mode="judge",le="90"}': "0+100x40",
    'magi_case_seconds_bucket{mode="judge",le="180"}': "0+100x40",
    'magi_case_seconds_bucket{mode="judge",le="+Inf"}': "0+100x40",
    'magi_queue_lag{queue="q",instance="a"}': "60x40",
    'magi_queue_lag{queue="q",instance="b"}': "60x40",
    'magi_jobs_total{queue="q",outcome="failed"}': "0x34 1x5",
    'magi_refusals_total{code="rate_limited"}': "0+5x40",
    "magi_store_used_ratio": "0.5x40",
    'magi_screenings_total{council="c",outcome="withheld"}': "0+5x40",
}
TROUBLES = [
    ("MagiServiceDown", 'up{job="magi",service="judge"}', "1x20 0x20"),
    ("MagiServiceDown", 'up{job="magi",service="judge"}', "1x20 stale"),
    ("MagiCasesFailing", 'magi_cases_total{status="failed"}', "0+20x40"),
    ("MagiModelKeyRefused", 'magi_model_calls_total{model="m",outcome="bad_key"}', "0+1x40"),
    ("MagiModelKeyRefused", 'magi_model_calls_total{model="m",outcome="bad_key"}', "_x35 1x5"),
    ("MagiPolicyVoid", 'magi_screenings_total{council="c",outcome="void"}', "_x35 1x5"),
    ("MagiSeatAbstaining", 'magi_abstentions_total{seat="CASPER-3"}', "0+50x40"),
    ("MagiRulingsSlow", 'magi_case_seconds_bucket{mode="judge",le="90"}', "0+50x40"),
    ("MagiQueueBacklog", 'magi_queue_lag{queue="q",instance="a"}', "500x40"),
    ("MagiJobsFailing", 'magi_jobs_total{queue="q",outcome="failed"}', "0+2x40"),
    ("MagiPoisonMessage", 'magi_jobs_total{queue="q",outcome="poison"}', "_x35 1x5"),
    ("MagiRefusingRequests", 'magi_refusals_total{code="unavailable"}', "0+5x40"),
    ("MagiStoreFilling", "magi_store_used_ratio", "0.9x40"),
    ("MagiArchiveFailing", "magi_archive_failing", "1x40"),
]


def test_each_alert_fires_for_its_trouble_and_for_nothing_else(tmp_path):
    def scenario(series, *alerts):
        firing = {
            "expr": 'count by (alertname) (ALERTS{alertstate="firing"})',
            "eval_time": "40m",
            "exp_samples": [{"labels": f'{{alertname="{name}"}}', "value": 1} for name in alerts],
        }
        given = [{"series": name, "values": values} for name, values in series.items()]
        return {"interval": "1m", "input_series": given, "promql_expr_test": [firing]}

    assert {alert for alert, *_ in TROUBLES} == {rule["alert"] for rule in RULES}
    troubled = [scenario(HEALTHY | {name: values}, alert) for alert, name, values in TROUBLES]
    tests = {
        "rule_files": [str(PROMETHEUS / "alerts.yml")],
        "tests": [scenario(HEALTHY), *troubled],
    }
    (tmp_path / "tests.yml").write_text(json.dumps(tests))
    output(tool("promtool"), "test", "rules", tmp_path / "tests.yml", home=tmp_path)
