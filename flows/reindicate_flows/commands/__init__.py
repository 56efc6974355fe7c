"""The commands. Each is a function, whose signature gives its options and docstring its help.

They import the library only when they run, so that `--help` stays instant.
"""

from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import App, Parameter

if TYPE_CHECKING:
    from reindicate.study import Study, StudyFolder

StudyPath = Annotated[Path, Parameter(help="The study's file, or the folder that holds it.")]
STUDY_FILE = Path("study.yml")

app = App(
    name="reindicate",
    help="Screen every drug in a claims database for new uses.",
    help_format="plaintext",
    version=lambda: version("reindicate"),
    default_parameter=Parameter(negative=(), allow_repeating=True),
    print_error=False,
    exit_on_error=False,
    suppress_keyboard_interrupt=False,
    result_action="return_none",
)


def read_study(path: Path) -> tuple["StudyFolder", "Study"]:
    """Called before a flow is imported, so that a mistake in the file is reported at once."""
    from reindicate.study import StudyFolder, load_study

    folder = StudyFolder.of(path)
    return folder, load_study(folder.study_file)
