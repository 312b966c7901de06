"""`noc progress`: which exercises are done."""

from pathlib import Path

import click

from noclib.cli.terminal import say
from noclib.errors import NocError


@click.command()
@click.argument("folder", metavar="[DIR]", required=False, type=click.Path(path_type=Path))
def progress(folder: Path | None) -> None:
    """Show which exercises are done in a workbook.

    DIR is ./workbook by default, or the workbook that you are in.
    """
    from noclib.course import progress_file
    from noclib.course.progress import rows
    from noclib.display.progress import progress_view

    if folder is None:
        folder = Path("workbook") if Path("workbook").is_dir() else Path()
    path = progress_file.find(folder)
    if not folder.is_dir() or not path.is_file():
        raise NocError(f"There is no workbook in {folder.absolute()}. Make one with: noc start")
    say(progress_view(rows(progress_file.read(path))).text)
