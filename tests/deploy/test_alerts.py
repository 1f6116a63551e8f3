"""Prometheus's own tool runs the alert rules, and KEDA's query, on made-up series."""

import subprocess
from pathlib import Path

import yaml

DEPLOY = Path(__file__).parents[2] / "deploy"
ALERTS = DEPLOY / "prometheus" / "alerts.yml"
RULES = yaml.safe_load(ALERTS.read_text())["groups"][0]["rules"]
SCALER = yaml.safe_load((DEPLOY / "kubernetes" / "scaling.yaml").read_text())["spec"]["triggers"][0]


def attempts(worker, outcome):
    return f'hotel_attempts_total{{kind="match",outcome="{outcome}",worker="{worker}"}}'


def timeouts(worker):
    return f'hotel_faults_total{{kind="timeout",worker="{worker}"}}'


# Each series has a value for each minute of an hour. "0+2x60" starts at 0 and rises by 2.
HEALTHY = {
    "hotel_workers{}": "2x60",
    "hotel_scheduler_silence_seconds{}": "5x60",
    'hotel_queue_depth{queue="python"}': "3x60",
    'hotel_queue_depth{queue="cpp"}': "4x60",
    'hotel_queue_wait_seconds{queue="python"}': "20x60",
    'hotel_jobs{kind="match",state="abandoned"}': "7x60",
    attempts("a", "done"): "0+10x60",
    attempts("a", "failed"): "0+1x60",
    attempts("b", "done"): "0+10x60",
    timeouts("a"): "0+2x60",
    timeouts("b"): "0+1x60",
}
CASES = {
    "all is well": ({}, None),
    "the scrape fails": ({"hotel_workers{}": "2x40 stale"}, ("HotelMetricsMissing", "critical", "")),
    "one scrape fails": ({"hotel_workers{}": "2x58 stale"}, None),
    "no scheduler": (
        {"hotel_scheduler_silence_seconds{}": "0+60x60"},
        ("HotelSchedulerSilent", "critical", ""),
    ),
    "no workers": ({"hotel_workers{}": "2x40 0x20"}, ("HotelNoWorkers", "critical", "")),
    "the workers restart": ({"hotel_workers{}": "2x57 0x3"}, None),
    "a queue is stuck": (
        {'hotel_queue_wait_seconds{queue="cpp"}': "0+60x60"},
        ("HotelJobsWaiting", "warning", 'queue="cpp"'),
    ),
    "a job is abandoned": (
        {'hotel_jobs{kind="match",state="abandoned"}': "7x40 8x20"},
        ("HotelJobAbandoned", "warning", 'kind="match"'),
    ),
    "a worker fails": ({attempts("b", "expired"): "0+5x60"}, ("HotelWorkerFailing", "warning", 'worker="b"')),
    "a worker is stopped often": ({attempts("b", "handed_back"): "0+5x60"}, None),
    "a failing worker is forgotten": ({attempts("", "failed"): "0x30 900x30"}, None),
    "a worker is slow": ({timeouts("b"): "0+7x60"}, ("HotelWorkerSlow", "warning", 'worker="b"')),
    "a bot is slow everywhere": ({timeouts("a"): "0+9x60", timeouts("b"): "0+9x60"}, None),
    "there is one worker": ({attempts("b", "done"): "_", timeouts("b"): "_"}, None),
}


def promtool(*words):
    done = subprocess.run(["promtool", *words], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_files_are_valid():
    promtool("check", "config", "--syntax-only", ALERTS.with_name("prometheus.yml"))
    promtool("check", "rules", "--lint-fatal", ALERTS)


def describe_case(name, changes, alert):
    series = [
        {"series": selector.replace("{", f'{{instance="{server}",'), "values": values}
        for server in ("web-1", "web-2")
        for selector, values in (HEALTHY | changes).items()
    ]
    firing = ['ALERTS{{alertstate="firing",alertname="{}",severity="{}",{}}}'.format(*alert)] if alert else []
    expected = {
        'ALERTS{alertstate="firing"}': [{"labels": labels, "value": 1} for labels in firing],
        SCALER["metadata"]["query"]: [{"labels": "{}", "value": 7}],
    }
    checks = [{"expr": query, "eval_time": "1h", "exp_samples": each} for query, each in expected.items()]
    return {"name": name, "interval": "1m", "input_series": series, "promql_expr_test": checks}


def test_each_trouble_fires_its_own_alert_and_no_other(tmp_path):
    assert {alert[0] for _, alert in CASES.values() if alert} == {r["alert"] for r in RULES if "alert" in r}
    tests = [describe_case(name, *case) for name, case in CASES.items()]
    (tmp_path / "tests.yml").write_text(yaml.safe_dump({"rule_files": [str(ALERTS)], "tests": tests}))
    promtool("test", "rules", tmp_path / "tests.yml")
