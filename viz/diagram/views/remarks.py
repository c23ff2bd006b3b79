"""Captions that say what a network's numbers mean, whichever view shows them."""

from autograd.wording.text import listed
from nn.structure import Pass, dead_layers
from viz.diagram.views.moment import Moment


def dead_layer_captions(moment: Moment, samples: list[Pass]) -> list[str]:
    dead = dead_layers(moment.trace, samples) if moment.may_remark else {}
    captions = []
    for activation, cause in ("relu", "every ReLU is closed"), ("step", "a step function is flat"):
        if numbers := [layer for layer in dead if dead[layer] == activation]:
            which = f"layers {listed(numbers)} are" if numbers[1:] else f"layer {numbers[0]} is"
            captions.append(f"{which} dead: {cause}, so no gradient passes back through")
    return captions
