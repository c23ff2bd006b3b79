"""The files in `web/`, joined so that they fit in one page."""

import re
from collections.abc import Mapping
from graphlib import TopologicalSorter
from importlib import resources

STYLES = ["page.css", "picture.css", "panel.css", "phone.css"]

_IMPORT = re.compile(r'^import \{[^}]*\} from "\./(.+)";\n', flags=re.M)
_EXPORT = re.compile(r"^export \w+ ([\w$]+)", flags=re.M)


def asset(name: str) -> str:
    return (resources.files("viz.page") / "web" / name).read_text(encoding="utf-8")


def filled(name: str, parts: Mapping[str, str]) -> str:
    """A template with its {{slots}} filled, in one go so that no part is read for slots."""
    return re.sub(r"\{\{(\w+)\}\}", lambda slot: parts[slot[1]], asset(name))


def style() -> str:
    return "\n".join(map(asset, STYLES))


def script(first: str = "page.js") -> str:
    """A module after all that it imports. A page has no files to import from."""
    imports: dict[str, list[str]] = {}
    waiting = [first]
    while waiting:
        if (name := waiting.pop()) not in imports:
            imports[name] = _IMPORT.findall(asset(name))
            waiting += imports[name]
    return "".join(_enclosed(asset(name)) for name in TopologicalSorter(imports).static_order())


def _enclosed(module: str) -> str:
    """A module in a scope of its own. Its exports are declared outside, for those that follow."""
    exports = ", ".join(_EXPORT.findall(module))
    body = re.sub(r"^export ", "", _IMPORT.sub("", module), flags=re.M)
    return f"const {{{exports}}} = (() => {{\n{body}return {{{exports}}};\n}})();\n"
