"""The shipped encoder as a network that can be trained further."""

import math

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from onnx.numpy_helper import to_array

from creditqc.readers.local.encoder import NETWORK

from .network import HEADS, WIDTH, Network


def shipped() -> Network:
    """Its large tables come back with the rounding that `export` gave them."""
    graph = onnx.load(NETWORK).graph
    stored = {table.name: to_array(table) for table in graph.initializer}
    operand = {node.name: node.input[1] for node in graph.node if len(node.input) > 1}

    def exact(name: str) -> NDArray[np.float32]:
        if (stem := name.removesuffix("_quantized")) == name:
            return stored[name]
        steps = stored[name].astype(np.float32) - stored[f"{stem}_zero_point"]
        return np.asarray(steps * stored[f"{stem}_scale"], np.float32)

    def found(name: str) -> NDArray[np.float32]:
        """Exporting drops the names of the tables that are multiplied, so those go by their use."""
        if name in stored:
            return stored[name]
        if name == "words.weight":
            return exact("words.weight_quantized")
        owner, _, part = name.rpartition(".")
        place = "/" + owner.replace(".", "/").replace("layers/", "layers.")
        if part == "distance_queries":  # stored with the attention's scale folded in
            return exact(operand[f"{place}/MatMul_2"]) * math.sqrt(3 * WIDTH // HEADS)
        return exact(operand.get(f"{place}/MatMul_quant") or operand[f"{place}/MatMul"]).T

    network = Network(len(stored["words.weight_quantized"]))
    network.load_state_dict({name: torch.tensor(found(name)) for name in network.state_dict()})
    return network.eval()
