"""Read YAML as a tree of nodes, which keep their line numbers and their text as it was typed."""

from pathlib import Path

from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from noclib.errors import NocError

MAX_BYTES = 5_000_000
MAX_VALUES = 1_000_000
NOTHING = ("", "~", "null", "Null", "NULL")


class InventoryError(NocError):
    """An inventory that cannot be used. The message names the file and, if it can, the line."""


def error_at(node: Node, problem: str) -> InventoryError:
    return InventoryError(f"{node.start_mark.name}, line {node.start_mark.line + 1}: {problem}")


def read_yaml(path: Path) -> Node:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InventoryError(f"{path} is over {MAX_BYTES // 10**6} MB. Split it.")
        with path.open("rb") as file:  # the parser finds the encoding from the byte order mark
            root: Node | None = YAML(typ="base", pure=True).compose(file)
        if root is None:
            raise InventoryError(f"{path} is empty. List your devices under 'devices:'.")
        _count_values(root, {})
    except FileNotFoundError:
        raise InventoryError(f"{path} does not exist. Check the name and the folder.") from None
    except OSError as error:
        raise InventoryError(f"{path} cannot be read: {error.strerror}.") from None
    except MarkedYAMLError as error:
        raise InventoryError(f"{path}, {_syntax_problem(error)}") from None
    except YAMLError:
        raise InventoryError(f"{path} is not plain UTF-8 text. Save it as UTF-8.") from None
    except RecursionError:
        raise InventoryError(f"{path} nests too deeply, or an alias contains itself.") from None
    except (AssertionError, OverflowError, ValueError) as error:  # a bad %YAML line or \U escape
        raise InventoryError(f"{path} is not valid YAML: {error}.") from None
    return root


def _syntax_problem(error: MarkedYAMLError) -> str:
    line = error.problem_mark.line + 1
    message = f"line {line}: this is not valid YAML: {error.problem}"
    # An unclosed bracket is noticed only on a later line.
    if error.context_mark and error.context_mark.line + 1 != line:
        message += f" ({error.context}, from line {error.context_mark.line + 1})"
    return f"{message}. Check the brackets and colons, and indent with spaces."


def _count_values(node: Node, counted: dict[int, int]) -> int:
    """Count as if every alias were written out: a few lines of them can stand for billions."""
    if isinstance(node, ScalarNode):
        return 1
    if id(node) not in counted:
        children = node.value
        if isinstance(node, MappingNode):
            children = [child for pair in node.value for child in pair]
        counted[id(node)] = 1 + sum(_count_values(child, counted) for child in children)
    if counted[id(node)] > MAX_VALUES:
        raise error_at(node, f"this expands to over {MAX_VALUES:,} values. Use fewer aliases.")
    return counted[id(node)]


def is_blank(node: Node) -> bool:
    return isinstance(node, ScalarNode) and node.value in NOTHING


def text(node: Node, what: str) -> str:
    if not isinstance(node, ScalarNode):
        raise error_at(node, f"{what} must be a single value.")
    return str(node.value).strip()


def entries(node: Node, what: str) -> dict[str, tuple[Node, Node]]:
    """Return a mapping's key and value nodes by lower-case key, with `<<` keys merged in."""
    if not isinstance(node, MappingNode):
        raise error_at(node, f"{what} must be written as 'name: value' pairs.")
    own: dict[str, tuple[Node, Node]] = {}
    merged: dict[str, tuple[Node, Node]] = {}
    for key, value in node.value:
        name = text(key, "a name").casefold()
        if name == "<<":
            for source in value.value if isinstance(value, SequenceNode) else [value]:
                merged = entries(source, "what '<<' merges") | merged
        elif name in own:
            first = own[name][0].start_mark.line + 1
            raise error_at(key, f"{key.value!r} is already on line {first}. Keep only one.")
        else:
            own[name] = (key, value)
    return merged | own


def fields(node: Node, what: str) -> dict[str, Node]:
    """Return a mapping's values by lower-case key, without those that were left blank."""
    return {name: value for name, (_, value) in entries(node, what).items() if not is_blank(value)}
