"""`noc inventory`: check an inventory file and print its devices."""

from pathlib import Path

import click

from noclib.cli.terminal import note, one_line, say, say_json
from noclib.paths import default_inventory

FIELDS = ("mgmt", "role", "os")


@click.command()
@click.argument("file", required=False, type=click.Path(path_type=Path))
@click.option("--json", "as_json", is_flag=True, help="Print {name: {mgmt, role, os}}.")
def inventory(file: Path | None, as_json: bool) -> None:
    """Check an inventory and print its devices.

    It reads the course's format, Ansible YAML, Nornir's hosts.yaml, a containerlab topology or a
    NetBox CSV export. FILE is ./inventory.yaml by default, or the course's own if there is none.
    """
    from noclib.network import load_inventory

    if file is None:
        file = default_inventory()
        note(f"Inventory: {file}")
    devices = {
        device.name: {field: getattr(device, field) for field in FIELDS}
        for device in load_inventory(file).values()
    }
    if as_json:
        say_json(devices, indent=2)
    else:
        rows = [[name, *fields.values()] for name, fields in devices.items()]
        say(_table([["name", *FIELDS], *rows]))


def _table(rows: list[list[str]]) -> str:
    cells = [[one_line(cell or "-") for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)
