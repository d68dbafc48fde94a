"""Real servers run the deployments from their schedules, which are only moved to a moment away."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import httpx
import pandas as pd
import psutil
import pytest
import sqlalchemy as sa
import tomlkit
import yaml
from nights import START, raw_payments, write_days
from postgres import postgres_url  # noqa: F401

from csdt.data_contracts.no_telemetry import SWITCHES
from csdt_lib.store.history import read_history

PROJECT = Path(__file__).parents[2] / "prefect.yaml"
ZONE = "Asia/Kathmandu"  # 5 hours 45 from UTC, so a schedule that ignored it would not come round
QUICK = {"model": "tree", "reduce": False, "folds": 2, "compare": ["tree"], "timezone": ZONE}


class Site:
    """A team's folder, with payments up to yesterday, and the processes started in it."""

    def __init__(self, folder):
        self.folder, self.processes = folder, []
        today = pd.Timestamp(datetime.now(ZoneInfo(ZONE)).date())
        payments = raw_payments(days=30, per_day=300)
        payments["time"] += (
            today - pd.Timedelta(days=29) - START
        )  # and today, in case midnight comes
        write_days(payments, folder / "payments")
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.api = httpx.Client(base_url=f"http://127.0.0.1:{self.port}/api", trust_env=False)
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("PREFECT_")}
        homes = {"PREFECT_HOME": str(folder / "prefect"), "CSDT_HOME": str(folder / "home")}
        self.environment = inherited | SWITCHES | homes | {"NO_PROXY": "*", "no_proxy": "*"}

    def start(self, program, *words):
        with (self.folder / "log").open("a") as log:
            process = subprocess.Popen(
                [Path(sys.executable).with_name(program), *map(str, words)],
                cwd=self.folder,
                env=self.environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self.processes.append(process)
        return process

    def wait_for(self, condition):
        deadline = time.monotonic() + 300
        while time.monotonic() < deadline and not any(p.poll() for p in self.processes):
            with suppress(httpx.HTTPError):  # not up yet, or its SQLite file is busy
                if found := condition():
                    return found
            time.sleep(0.5)
        pytest.fail((self.folder / "log").read_text()[-5000:])

    def finished(self, count):
        ended = {"state": {"type": {"any_": ["COMPLETED", "FAILED", "CRASHED"]}}}
        runs = self.post("/flow_runs/filter", flow_runs=ended)
        return runs if len(runs) >= count else None

    def bring_forward(self, name):
        """Change only the cron text of a deployment's schedule, whose sixth field is seconds."""
        deployments = self.wait_for(lambda: self.post("/deployments/filter"))
        (deployment,) = (each for each in deployments if each["name"] == name)
        (stored,) = deployment["schedules"]
        assert deployment["global_concurrency_limit"]["limit"] == 1

        def changed():
            soon = datetime.now(ZoneInfo(ZONE)) + timedelta(seconds=8)
            schedule = stored["schedule"] | {"cron": f"{soon:%-M %-H * * * %-S}"}
            address = f"/deployments/{deployment['id']}/schedules/{stored['id']}"
            return self.api.patch(address, json={"schedule": schedule}).raise_for_status()

        self.wait_for(changed)

    def kill_once_running(self, flow):
        running = {"state": {"type": {"any_": ["RUNNING"]}}}
        wanted = {"flows": {"name": {"any_": [flow]}}, "flow_runs": running}
        (run,) = self.wait_for(lambda: self.post("/flow_runs/filter", **wanted))
        for process in psutil.Process(self.processes[0].pid).children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                if process.environ().get("PREFECT__FLOW_RUN_ID") == run["id"]:
                    process.kill()

    def save(self, block, name):
        from prefect.settings import PREFECT_API_AUTH_STRING, PREFECT_API_URL, temporary_settings

        login = {PREFECT_API_URL: str(self.api.base_url), PREFECT_API_AUTH_STRING: self.password}
        with temporary_settings(login):
            block.save(name)

    @property
    def password(self):
        return (self.folder / "home/server/password").read_text()

    def post(self, address, **body):
        return self.api.post(address, json=body).raise_for_status().json()

    def require_completed(self, count):
        runs = self.wait_for(lambda: self.finished(count))
        outcomes = [(run["state_type"], run["auto_scheduled"]) for run in runs]
        assert outcomes == [("COMPLETED", True)] * count, (self.folder / "log").read_text()[-5000:]
        return [entry.event for entry in read_history(self.folder / "store").entries]


@pytest.fixture
def site(tmp_path):
    yield (site := Site(tmp_path))
    for process in site.processes:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


# It takes a minute, and the test of `csdt serve` runs a schedule on SQLite too.
ON_REQUEST = pytest.mark.skipif("CSDT_ALL_TESTS" not in os.environ, reason="set CSDT_ALL_TESTS")


@pytest.mark.parametrize("database", [pytest.param("sqlite", marks=ON_REQUEST), "postgresql"])
def test_a_server_and_a_worker_run_the_deployments_of_prefect_yaml(site, database, request):
    text = PROJECT.read_text().replace("/srv/csdt", str(site.folder)).replace(" UTC", f" {ZONE}")
    project = yaml.safe_load(text)
    project["definitions"]["training"].update(QUICK)
    (site.folder / "prefect.yaml").write_text(yaml.safe_dump(project))
    if database == "postgresql":
        url = sa.make_url(request.getfixturevalue("postgres_url"))
        with sa.create_engine(url, isolation_level="AUTOCOMMIT").connect() as connection:
            connection.execute(sa.text("create database prefect"))
        url = url.set(drivername="postgresql+asyncpg", database="prefect")
        site.environment["PREFECT_SERVER_DATABASE_CONNECTION_URL"] = url.render_as_string(False)
    site.environment |= {
        "PREFECT_API_URL": str(site.api.base_url).rstrip("/"),
        "PREFECT_SERVER_SERVICES_SCHEDULER_LOOP_SECONDS": "2",
        "PREFECT_WORKER_QUERY_SECONDS": "1",
    }

    site.start("prefect", "server", "start", "--host", "127.0.0.1", "--port", site.port, "--no-ui")
    site.wait_for(lambda: site.api.get("/health").is_success)
    site.start("prefect", "worker", "start", "--pool", "csdt", "--type", "process")
    site.wait_for(lambda: site.api.get("/work_pools/csdt").is_success)
    deploying = site.start("prefect", "--no-prompt", "deploy", "--all")
    site.wait_for(lambda: deploying.poll() == 0)
    site.bring_forward("nightly")
    site.bring_forward("weekly")
    site.wait_for(lambda: read_history(site.folder / "store").live())
    site.bring_forward("morning")

    assert site.require_completed(3) == ["trained", "promoted", "scored"]
    assert len(list(site.folder.glob("queue/*.xlsx"))) == 1
    assert (site.folder / "prefect" / "prefect.db").exists() == (database == "sqlite")


def test_csdt_serve_runs_its_schedule_behind_a_password_tells_of_a_crash_and_stops(site, webhook):
    training = yaml.safe_load(PROJECT.read_text())["definitions"]["training"]
    places = {"data": "payments", "out": "store", "notify": "custom-webhook/team"}
    (site.folder / "csdt.toml").write_text(tomlkit.dumps(training | QUICK | places))
    site.environment["PREFECT_RUNNER_POLL_FREQUENCY"] = "2"
    scoring = ["--score", "payments/{day}.parquet", "--scores", "scores/{day}.csv"]
    serving = site.start("csdt", "serve", "--port", site.port, *scoring)

    assert site.wait_for(lambda: site.api.post("/deployments/count")).status_code == 401
    site.api.auth = tuple(site.password.split(":"))
    site.wait_for(lambda: site.post("/deployments/count") == 3)
    block, messages = webhook
    site.save(block, "team")
    site.bring_forward("nightly")
    site.bring_forward("weekly")
    site.kill_once_running("csdt-compare")
    assert "csdt-compare Crashed" in site.wait_for(lambda: messages)[0]
    runs = site.wait_for(lambda: site.finished(2))
    assert sorted(run["state_type"] for run in runs) == ["COMPLETED", "CRASHED"]
    assert read_history(site.folder / "store").live()

    serving.send_signal(signal.SIGINT)
    assert serving.wait(60) == 0
    with pytest.raises(httpx.ConnectError):
        site.api.get("/health")
