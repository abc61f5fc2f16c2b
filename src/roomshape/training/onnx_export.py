"""A network as an ONNX file under `estimation.contract`, from which it can also be rebuilt for training."""

import copy
import logging
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnx_ir
import onnxscript
import torch
from onnx import numpy_helper
from onnx_ir.passes import common as passes
from torch import Tensor, nn
from torch.export import Dim

from roomshape.capture.canvas import PANORAMA_GRID, PAPER_GRID
from roomshape.estimation.contract import METADATA_KEY, ModelInfo
from roomshape.files import replacing
from roomshape.network.presets import Model

OPSET = 20
OUTPUTS = ("curves_rad", "row_logits", "surfaces", "fixtures", "scene", "log_height", "camera")
# Canvas sides are multiples of this.
SIDE_STEP_PX = 32
_PREFIX, _INT8, _SCALE = "network.", "weight_int8", "weight_scale"


class _Int8Linear(nn.Module):
    """For export only: weights are scaled for each output channel, and inputs quantised as they come."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        weight = linear.weight.detach().T
        scale = weight.abs().amax(0).clamp(min=1e-12) / 127
        self.register_buffer(_INT8, (weight / scale).round().to(torch.int8).contiguous())
        self.register_buffer(_SCALE, scale)
        self.bias, self.out_features = linear.bias, linear.out_features

    def forward(self, x: Tensor) -> Tensor:
        inputs = x, self.get_buffer(_INT8), self.get_buffer(_SCALE), None, self.bias
        shape = (*x.shape[:-1], self.out_features)
        return torch.onnx.ops.symbolic(
            "com.microsoft::DynamicQuantizeMatMul", inputs, dtype=x.dtype, shape=shape, version=1
        )


def _quantise(module: nn.Module) -> None:
    for name, child in module.named_children():
        if isinstance(child, nn.Linear):
            setattr(module, name, _Int8Linear(child))
        else:
            _quantise(child)


class _Outputs(nn.Module):
    def __init__(self, network: nn.Module, names: list[str]) -> None:
        super().__init__()
        self.network, self.names = network, names

    def forward(self, image: Tensor, window_rad: Tensor) -> tuple[Tensor, ...]:
        outputs = self.network(image, window_rad)
        return tuple(outputs[name] for name in self.names)


def _traced(network: nn.Module, info: ModelInfo) -> Any:
    grid = PANORAMA_GRID if info.canvas == "default" else PAPER_GRID
    # Of two, because the tracer would take a batch of one for a fixed size.
    image, window_rad = torch.zeros(2, 3, grid.height, grid.width), torch.tensor([grid.edges_rad] * 2)
    sides: dict[int, Any] = {0: Dim.DYNAMIC}
    if info.canvas != "whole":
        sides[3] = SIDE_STEP_PX * Dim("columns", min=2, max=grid.width // SIDE_STEP_PX)
    names = ["curves_rad"]
    if info.canvas == "default":
        sides[2] = SIDE_STEP_PX * Dim("rows", min=2, max=grid.height // SIDE_STEP_PX)
        names = list(OUTPUTS)
    return torch.onnx.export(
        _Outputs(network, names).eval(),
        (image, window_rad),
        input_names=["image", "window_rad"],
        output_names=names,
        dynamic_shapes=(sides, {0: Dim.DYNAMIC}),
        opset_version=OPSET,
        optimize=False,
        verbose=False,
    )


def export_onnx(model: Model, path: Path) -> None:
    network = model.network
    if model.info.preset == "default":
        network = copy.deepcopy(network)
        _quantise(network.backbone)
    for name in ("torch.onnx", "onnxscript", "onnx_ir"):
        logging.getLogger(name).setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        program = _traced(network, model.info)
    _tidy(program.model)
    proto = program.model_proto
    del proto.graph.value_info[:]
    _keep_folded_weights(proto, network)
    onnx.helper.set_model_props(proto, {METADATA_KEY: model.info.model_dump_json()})
    with replacing(path) as partial:
        partial.write_bytes(proto.SerializeToString())


def _tidy(model: onnx_ir.Model) -> None:
    """Fewer nodes load sooner. Weights stay as they are: ONNX Runtime merges and transposes them itself."""

    def should_fold(node: onnx_ir.Node) -> bool | None:
        return False if any(value and str(value.name).startswith(_PREFIX) for value in node.inputs) else None

    onnxscript.optimizer.fold_constants(model, onnx_shape_inference=True, should_fold=should_fold)
    onnxscript.optimizer.remove_unused_nodes(model)
    passes.LiftConstantsToInitializersPass(lift_all_constants=True, size_limit=0)(model)
    passes.DeduplicateInitializersPass(size_limit=64)(model)
    passes.CommonSubexpressionEliminationPass()(model)
    passes.ClearMetadataAndDocStringPass()(model)  # Stack traces, with the exporting machine's paths.


def _keep_folded_weights(proto: onnx.ModelProto, network: nn.Module) -> None:
    """Store the tensors that the graph lacks where ONNX keeps state that only training reads."""
    in_graph = {tensor.name for tensor in proto.graph.initializer}
    spare = proto.training_info.add().algorithm
    spare.name = "weights"
    for name, value in network.state_dict().items():
        if _PREFIX + name not in in_graph:
            spare.initializer.append(numpy_helper.from_array(value.numpy(), _PREFIX + name))


def weights_in(proto: onnx.ModelProto) -> dict[str, Tensor]:
    """What `export_onnx` stored under the network's names, with int8 matrices as floats again."""
    graphs = proto.graph, *(training.algorithm for training in proto.training_info)
    state = {
        tensor.name.removeprefix(_PREFIX): torch.from_numpy(np.array(numpy_helper.to_array(tensor)))
        for graph in graphs
        for tensor in graph.initializer
        if tensor.name.startswith(_PREFIX)
    }
    for layer in [name.removesuffix(_INT8) for name in state if name.endswith(_INT8)]:
        state[layer + "weight"] = (state.pop(layer + _INT8) * state.pop(layer + _SCALE)).T
    return state
