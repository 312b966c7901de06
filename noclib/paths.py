"""Where the course's own files are."""

from pathlib import Path

PACKAGE = Path(__file__).parent


def course_folder() -> Path:
    """Where `notebooks/` and `inventory.yaml` are: inside a wheel, or at the top of a checkout."""
    bundled = PACKAGE / "bundled"
    return bundled if bundled.is_dir() else PACKAGE.parent


def default_inventory() -> Path:
    """The current folder's `inventory.yaml`, or the course's own if there is none."""
    here = Path("inventory.yaml")
    return here if here.exists() or here.is_symlink() else course_folder() / "inventory.yaml"
