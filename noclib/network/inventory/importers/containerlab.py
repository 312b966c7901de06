"""A containerlab topology. Its links have no addresses, so only its nodes are read."""

import json
from collections.abc import Iterator
from pathlib import Path

from noclib.network.inventory.files import InventoryError, read_text
from noclib.network.inventory.importers.hosts import Host
from noclib.network.inventory.importers.platforms import PLATFORMS, normal_os
from noclib.network.inventory.importers.variables import Variables, find, first, members, pick
from noclib.network.inventory.yaml_file import Node, text

ADVICE = "Set mgmt-ipv4 on each node, or load the ansible-inventory.yml of the deployed lab."
ADDRESS = ("mgmt-ipv4", "mgmt_ipv4", "mgmt-ipv6", "mgmt_ipv6")
ROLE = ("labels.role", "group")
WANTED = (*ADDRESS, *ROLE, "kind", "image")
GENERATED = "ansible-inventory.yml"
VENDORS = ("arista_", "cisco_", "huawei_", "juniper_", "mikrotik_", "nokia_")


def hosts(root: Node) -> Iterator[Host]:
    defaults = pick(find(root, "topology.defaults"), WANTED)
    kinds, groups = _shared(root, "kinds"), _shared(root, "groups")
    for key, body in members(find(root, "topology.nodes"), "'nodes'"):
        # As in containerlab: the node wins, then its group, its kind and the defaults.
        node = pick(body, WANTED)
        node = groups.get((defaults | node).get("group", ""), {}) | node
        node = defaults | kinds.get((defaults | node).get("kind", ""), {}) | node
        addresses = [node[name] for name in ADDRESS if name in node]
        yield Host(
            key.line, text(key, "a node's name"), addresses, first(node, ROLE), _platform(node)
        )


def platform_of_group(group: str, host: str, path: Path, images: dict[str, str]) -> str:
    """In the Ansible inventory of a deployed lab, only a node's first group tells its kind.

    In another inventory a group counts only if it has a name such as `cisco_ios`.
    """
    if (path.name == GENERATED or host.startswith("clab-")) and group:
        return _platform({"kind": group, "image": images.get(host, "")})
    return group if group.startswith(VENDORS) and normal_os(group) in PLATFORMS else ""


def deployed_images(inventory: Path) -> dict[str, str]:
    """Each node's image, if containerlab has left its topology-data.json beside the inventory."""
    try:
        nodes = json.loads(read_text(inventory.with_name("topology-data.json")))["nodes"]
        return {node["longname"]: str(node["image"]) for node in nodes.values()}
    except (InventoryError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return {}


def _shared(root: Node, section: str) -> dict[str, Variables]:
    listed = members(find(root, f"topology.{section}"), f"'{section}'")
    return {text(key, "a name"): pick(body, WANTED) for key, body in listed}


def _platform(node: Variables) -> str:
    """FRR has no kind of its own: it is `linux`, and only the image's name tells."""
    kind = node.get("kind", "")
    by_image = normal_os(node.get("image", "").rpartition("/")[2])
    return by_image if kind == "linux" and by_image in PLATFORMS else kind
