"""Finding the neurons and layers in a trace, from the places of its nodes."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass

from autograd import Trace, Value
from autograd.place import Place
from autograd.tracing.records import Records
from autograd.wording.text import listed
from viz.diagram.views.scene import Hop


@dataclass(frozen=True)
class Unit:
    """One neuron on one sample. `products` and `sums` are empty if it is fused."""

    place: Place
    a: Value
    z: Value
    bias: Value
    weights: tuple[Value, ...]
    sources: tuple[Value, ...]
    products: tuple[Value, ...] = ()
    sums: tuple[Value, ...] = ()  # the last is z

    def hops(self, i: int) -> tuple[Hop, Hop]:
        """The edges to the i-th weight and to the i-th source."""
        if self.products:
            return (self.products[i], 0), (self.products[i], 1)
        return (self.z, i), (self.z, len(self.weights) + i)


Pass = list[list[Unit]]  # one sample's way through the network, layer by layer


def passes(trace: Trace) -> dict[int, Pass]:
    """Each sample's pass, by number. Empty unless the graph holds one network, layer on layer."""
    layers: dict[Hashable, list[Unit]] = {}
    calls = Counter[Hashable]()
    for node, record in trace.records.items():
        if (place := record.place) and place.role == "a" and record.inputs:
            unit = _unit(place, node, trace.records)
            key = place.layer, place.sample, unit.sources
            calls[key, place.neuron] += 1
            layers.setdefault((key, calls[key, place.neuron]), []).append(unit)
    for layer in layers.values():
        layer.sort(key=lambda unit: unit.place.neuron)

    by_outputs = {tuple(unit.a for unit in layer): layer for layer in layers.values()}
    inner = {layer[0].sources for layer in layers.values()}
    found = []
    for outputs, layer in by_outputs.items():
        if outputs not in inner:
            chain = [layer]
            while chain[-1][0].sources in by_outputs:
                chain.append(by_outputs[chain[-1][0].sources])
            found.append(chain[::-1])
    biases = [{unit.bias for unit in chain[0]} for chain in found]
    if any(other.isdisjoint(biases[0]) for other in biases):
        return {}
    numbered = {chain[0][0].place.sample or 0: chain for chain in found}
    if 0 in numbered or len(numbered) < len(found):  # called one by one, and not as a batch
        return dict(enumerate(found, 1))
    return dict(sorted(numbered.items()))


def chosen(samples: dict[int, Pass], sample: int | None) -> int:
    if not samples:
        raise ValueError(
            "this graph is not one network of layers, so it has no neurons, layers or samples "
            "to show: use the scalar view"
        )
    if sample is not None and sample not in samples:
        raise ValueError(f"there is no sample {sample}: the batch has {listed(samples)}")
    return next(iter(samples)) if sample is None else sample


def _unit(place: Place, a: Value, records: Records) -> Unit:
    (z,) = records[a].inputs
    operands = records[z].inputs
    if n := len(operands) % 2 and len(operands) // 2:
        return Unit(place, a, z, operands[-1], operands[:n], operands[n:-1])
    sums = [z]  # z = ((b + w·x) + w·x) + …
    while (before := records[records[sums[-1]].inputs[0]]).place and before.place.role == "term":
        sums.append(records[sums[-1]].inputs[0])
    sums.reverse()
    products = tuple(records[node].inputs[1] for node in sums)
    weights, sources = zip(*(records[node].inputs for node in products))
    return Unit(place, a, z, records[sums[0]].inputs[0], weights, sources, products, tuple(sums))
