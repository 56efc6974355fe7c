"""`reindicate serve` as a process, and its API as a client sees it."""

import os
import subprocess
import time

import httpx

from tests.results.processes import COMMAND, free_port

PATIENCE_SECONDS = 180
NO_SERVER = {name: value for name, value in os.environ.items() if not name.startswith("PREFECT")}


def eventually(check, pause=1):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (result := check()):
        assert time.monotonic() < deadline
        time.sleep(pause)
    return result


class Served:
    def __init__(self, folder):
        self.folder, self.port = folder, free_port()
        self.address = f"http://127.0.0.1:{self.port}"
        self.process = self.login = None

    def start(self, *options, command=COMMAND, **variables):
        self.process = subprocess.Popen(
            [*command, "serve", self.folder.study_file, f"--port={self.port}", *options],
            env=NO_SERVER | variables,
            stdout=subprocess.PIPE,
            text=True,
        )
        self.output = ""
        while "Ctrl-C" not in self.output:
            line = self.process.stdout.readline()
            assert line, self.output
            self.output += line
        return self

    def stop(self):
        self.process.terminate()
        self.process.communicate()
        assert self.process.returncode == 0

    def call(self, method, path, body=None):
        with httpx.Client(
            base_url=f"{self.address}/api", auth=self.login, trust_env=False, timeout=60
        ) as api:
            token = api.get("/csrf-token", params={"client": "test"}).json()["token"]
            headers = {"Prefect-Csrf-Token": token, "Prefect-Csrf-Client": "test"}
            response = api.request(method, path, json=body, headers=headers)
            assert response.is_success, response.text
            return response.content and response.json()

    def find(self, things, **filters):
        return self.call("POST", f"/{things}/filter", filters)

    def deployment(self, flow):
        [found] = self.find("deployments", flows={"name": {"any_": [flow]}})
        return found

    def submit(self, flow, **parameters):
        path = f"/deployments/{self.deployment(flow)['id']}/create_flow_run"
        return self.call("POST", path, {"parameters": parameters})

    def state(self, run):
        return self.call("GET", f"/flow_runs/{run['id']}")["state"]

    def ended(self, run):
        going = ("SCHEDULED", "PENDING", "RUNNING", "CANCELLING")
        return eventually(lambda: (state := self.state(run))["type"] not in going and state)

    def cancel(self, run):
        state = {"type": "CANCELLING", "name": "Cancelling"}
        self.call("POST", f"/flow_runs/{run['id']}/set_state", {"state": state, "force": True})

    def log(self, run, until):
        def read():
            lines = self.find("logs", logs={"flow_run_id": {"any_": [run["id"]]}})
            return until in (text := "\n".join(line["message"] for line in lines)) and text

        return eventually(read)
