"""A whole run as an operator would audit it: with only loopback, and every system call watched."""

import ipaddress
import json
import os
import re
import shutil
import stat
import subprocess
import sys
from pathlib import Path

import duckdb
import polars as pl
import pytest

from reindicate.simulation.settings import Settings
from reindicate.simulation.study_folder import simulate

ISOLATED = ["unshare", "--map-root-user", "--net"]
WATCHED = ["strace", "-f", "--seccomp-bpf", "-qq", "-e", "trace=connect,sendto,sendmsg,sendmmsg"]
ID_PREFIX, SECRET = "86753090", "correct-horse"
# `mkdir` stands for a copy that lost its modes.
# The last line shows that attempts are seen. Nothing else listens in this namespace.
RUN = """
set -eu
ip link set lo up
umask 022
reindicate init study
cd study
cp ../simulated/study.yml .
mkdir .reindicate
dbt run
reindicate screen study.yml
reindicate export study.yml --out exported
coproc server { exec reindicate serve study.yml; }
serving=$server_PID
grep -m 1 Ctrl-C <&"${server[0]}"
kill $serving
wait $serving
(: > /dev/tcp/127.0.0.1/4711) 2> /dev/null || true
"""
ADDRESS = re.compile(r'_port=htons\((\d+)\)[^}]*?"([0-9a-f.:]+)"')
DNS = 53


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    tools = all(map(shutil.which, ("unshare", "ip", "strace")))
    if not tools or subprocess.run([*ISOLATED, *WATCHED, "true"], capture_output=True).returncode:
        pytest.skip("needs strace, iproute2 and the right to make a network namespace")
    root = tmp_path_factory.mktemp("operated")
    simulated = simulate(
        root / "simulated", Settings(people=400, drugs=8, negative_controls=0, rare_codes=20)
    )
    settings = simulated.study_file.read_text()
    simulated.study_file.write_text(re.sub(r"min_users: \d+", "min_users: 20", settings))
    for path in simulated.root.glob("claims/**/*.csv"):
        claims = pl.read_csv(path, infer_schema=False)
        claims.with_columns(ENROLID=ID_PREFIX + pl.col("ENROLID")).write_csv(path)
    (root / "study").mkdir()
    for name in ("claims", "vocabulary"):
        (root / "study" / name).symlink_to(simulated.root / name)
    for name in ("home", "tmp"):
        (root / name).mkdir()
    # No variable of the test's own may switch telemetry off, or route it through a proxy.
    environment = {
        "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
        "PYTHONPATH": os.environ.get("PYTHONPATH", ""),
        "HOME": str(root / "home"),
        "TMPDIR": str(root / "tmp"),
        "NCBI_API_KEY": SECRET,
        "REINDICATE_POSTGRES_URL": f"postgresql://owner:{SECRET}@localhost/results",
        "PREFECT_SERVER_API_AUTH_STRING": f"owner:{SECRET}",
    }
    finished = subprocess.run(
        [*ISOLATED, *WATCHED, "-o", "calls.txt", "bash", "-c", RUN],
        cwd=root,
        env=environment,
        capture_output=True,
        text=True,
    )
    assert finished.returncode == 0, finished.stdout + finished.stderr
    (root / "shown.txt").write_text(finished.stdout + finished.stderr)
    return root


def test_no_outside_address_is_tried_and_no_name_is_looked_up(run):
    tried = {(host, int(port)) for port, host in ADDRESS.findall((run / "calls.txt").read_text())}
    assert {("127.0.0.1", 4711), ("127.0.0.1", 4200)} <= tried
    assert not {
        (host, port)
        for host, port in tried
        if port == DNS or not ipaddress.ip_address(host).is_loopback
    }


def readable_by_others(path):
    mode = path.lstat().st_mode
    if stat.S_ISLNK(mode) or not mode & 0o077:
        return []
    if stat.S_ISDIR(mode):
        return [file for child in path.iterdir() for file in readable_by_others(child)]
    return [path]


def test_colleagues_can_read_the_results_and_nothing_else(run):
    shared = {
        path.relative_to(run / "study").parts[0] for path in readable_by_others(run / "study")
    }
    settings = {"study.yml", "dbt_project.yml", "profiles.yml", ".gitignore", ".user.yml"}
    assert shared - settings == {"results.duckdb", "report.html", "exported"}
    assert readable_by_others(run / "tmp") == []
    assert {path.suffix for path in readable_by_others(run / "home")} <= {".msgpack"}


def test_no_person_or_secret_is_in_anything_shared_or_shown(run):
    study = run / "study"
    with duckdb.connect(study / "warehouse.duckdb", read_only=True) as warehouse:
        assert ID_PREFIX in str(warehouse.sql("from omop.person limit 1").fetchall())
    with duckdb.connect(study / "results.duckdb", read_only=True) as results:
        tables = {
            name: results.table(name).fetchall()
            for (name,) in results.sql("show tables").fetchall()
        }
    assert tables["effect_estimates"]
    files = [
        run / "shown.txt",
        *readable_by_others(study),
        *readable_by_others(run / "home"),
        *study.glob("**/*.log"),
    ]
    texts = {path.name: path.read_text(errors="replace") for path in files}
    texts["tables"] = json.dumps(tables, default=str)
    telltale = re.compile(rf"(?<![\d.]){ID_PREFIX}|{SECRET}")
    assert [name for name, text in texts.items() if telltale.search(text)] == []


def test_git_is_told_to_leave_patient_level_files_alone(run):
    private = ["warehouse.duckdb", "warehouse.duckdb.wal", ".reindicate", "logs", "target"]
    private += ["notes/2020.csv", "notes.parquet", "mentions.parquet"]
    subprocess.run(["git", "init", "--quiet", run / "versioned"], check=True)
    shutil.copy(run / "study/.gitignore", run / "versioned")
    check = ["git", "-C", run / "versioned", "check-ignore", *private, "study.yml"]
    assert subprocess.run(check, capture_output=True, text=True).stdout.split() == private
