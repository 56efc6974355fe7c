import os
import subprocess
import sys
from pathlib import Path

SKIPPING = {
    "test_module.py": "import pytest\npytest.importorskip('not_installed')",
    "test_function.py": "import pytest\ndef test(): pytest.skip('absent')",
}


def test_a_skip_fails_in_ci_and_only_there(tmp_path):
    for name, text in SKIPPING.items():
        (tmp_path / name).write_text(text)
    (tmp_path / "conftest.py").write_text((Path(__file__).parents[1] / "conftest.py").read_text())
    command = [sys.executable, "-m", "pytest", "-q", "--continue-on-collection-errors"]
    for ci, summary in (("true", "1 failed, 1 error"), ("", "2 skipped")):
        environment = os.environ | {"CI": ci, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        ran = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert summary in ran.stdout
