"""Run every speed benchmark, each in a process of its own. Use a machine that is otherwise idle."""

import argparse
import subprocess
import sys

BENCHMARKS = (
    "screen",
    "cohorts",
    "each_command",
    "all_outcomes",
    "cluster",
    "report",
    "per_drug",
    "literature",
    "offlabel",
)

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("--small", action="store_true", help="small inputs, which take minutes")
options = ["--small"] if parser.parse_args().small else []
failed = []
for name in BENCHMARKS:
    print(f"\n## {name}", flush=True)
    if subprocess.call([sys.executable, "-m", f"benchmarks.{name}", *options]):
        failed.append(name)
sys.exit(f"These failed: {', '.join(failed)}" if failed else 0)
