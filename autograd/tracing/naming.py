"""Names that are unique within one graph, for its nodes and its labelled arrays."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count
from typing import Any

from autograd.arrays import Origin
from autograd.place import Place
from autograd.value import Constant, Value, inputs_of
from autograd.wording.text import visible

Named = list[tuple[str, Origin]]


def labelled_arrays(places: Iterable[Any]) -> tuple[Named, Named]:
    """The labelled arrays behind some nodes, each after its operands, and then their aliases."""
    seen: dict[Origin, None] = {}
    for made in dict.fromkeys(place for place in places if type(place) is Origin):
        waiting = [made]
        while waiting:
            operands = waiting[-1].operands
            unseen = [x for x in operands if isinstance(x, Origin) and x not in seen]
            if unseen:
                waiting += reversed(unseen)
            else:
                seen.setdefault(waiting.pop())
    labelled = [(origin.label, origin) for origin in seen if origin.label and origin.shape]
    return labelled, [alias for origin in seen for alias in origin.aliases.items()]


def unique_names(
    nodes: Sequence[Value], labels: Sequence[Any], places: Sequence[Any], arrays: Named
) -> dict[Value | Origin, str]:
    """Labels where there are any, else x1, x2 for inputs, v1, v2 for inner nodes, and `out`.

    A second node or array with the label h is h#2, and that array's first entry is h#2[1].
    """
    written = dict(zip(nodes, _with_samples(labels, places)))
    array_labels = {origin: visible(label) for label, origin in arrays}
    taken = {*written.values(), *array_labels.values()}
    if not written[nodes[-1]] and "out" not in taken:
        written[nodes[-1]] = "out"

    def unused(stem: str, start: int = 1) -> Iterator[str]:
        return (name for n in count(start) if (name := f"{stem}{n}") not in taken)

    def distinct(label: str) -> str:
        if label not in uses:
            uses[label] = 1
            return label
        name = next(unused(f"{label}#", uses[label] + 1))
        uses[label] = int(name.rpartition("#")[2])
        return name

    inner, leaves, uses = unused("v"), unused("x"), Counter[str]()
    names: dict[Value | Origin, str] = {}
    starting = _by_first_entry(array_labels, nodes)
    for node, label in written.items():
        for origin in starting.get(node, ()):
            stem = array_labels[origin]
            if stem == label and len(origin.entries) == 1:  # a 1×1 shares its entry's name
                names[origin] = names[node] = distinct(stem)
            else:
                names[origin] = distinct(stem)
                _rename_entries(origin, stem, names[origin], written)
        if node in names:
            continue
        if label:
            names[node] = distinct(written[node])
        elif inputs_of(node):
            names[node] = next(inner)
        else:
            names[node] = "" if type(node) is Constant else next(leaves)
    return names


def _with_samples(labels: Sequence[Any], places: Sequence[Any]) -> list[str]:
    """In a batch, h of the second sample is h[2]."""
    samples = [place.sample if isinstance(place, Place) else None for place in places]
    texts = [visible(str(label)) if label not in ("", None) else "" for label in labels]
    if len(set(samples) - {None}) < 2:
        return texts
    return [f"{text}[{n}]" if text and n else text for text, n in zip(texts, samples)]


def _by_first_entry(
    arrays: Iterable[Origin], nodes: Sequence[Value]
) -> Mapping[Value, list[Origin]]:
    """An array takes its turn at a name when the forward pass first meets one of its entries."""
    turns = {node: turn for turn, node in enumerate(nodes)} if arrays else {}
    starting: dict[Value, list[Origin]] = {}
    for origin in arrays:
        if met := [turns[entry] for entry in origin.entries if entry in turns]:
            starting.setdefault(nodes[min(met)], []).append(origin)
    return starting


def _rename_entries(origin: Origin, label: str, name: str, written: dict[Value, str]) -> None:
    for entry in origin.entries if name != label else ():
        if entry.place is origin and written.get(entry, "").startswith(f"{label}["):
            written[entry] = name + written[entry].removeprefix(label)
