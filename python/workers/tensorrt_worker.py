"""The target `tensorrt`: one engine and one context for all of a case's runs, through Polygraphy.

With `--set runner=onnxruntime` all but the building runs on Polygraphy's other runner, with no GPU.
"""

import contextlib
import glob
import io
import os
import sys
from collections.abc import Iterator
from typing import Any

from protocol import Case, Unsupported, admits, check_keys, choose, serve

# Polygraphy would otherwise install what it misses, if the user's environment says so.
os.environ["POLYGRAPHY_AUTOINSTALL_DEPS"] = "0"
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

LANES = ("min", "opt", "max")
ADMISSIONS = (
    "unsupported",
    "not supported",
    "not support",
    "only support",
    "not implemented",
    "not_implemented",
    "plugin not found",
    "no importer registered",
    "could not find any implementation",
    "under development",
    # The model is valid, so this is how the parser says that a node is past its limits.
    "invalid_node",
)
# NVIDIA's kernels may sum and compute in 16 bits, and the builder folds x/x, x-x and 0*x.
ALLOWANCES = "half-sums+finite-math+winograd"


def profile_ranges(case: Case, shape_inputs: set[str]) -> dict[str, list[list[int]]]:
    """Each input's min, opt and max. TensorRT alone knows which inputs it takes as shapes."""
    ranges = {}
    for name in case.runs[0]:
        by_values = name in shape_inputs
        stated = case.profile.get(name)
        if stated and stated.get("values", False) == by_values:
            ranges[name] = [[int(number) for number in stated[lane]] for lane in LANES]
            continue
        points = [
            run[name].ravel().tolist() if by_values else list(run[name].shape) for run in case.runs
        ]
        ranges[name] = [
            [min(axis) for axis in zip(*points, strict=True)],
            points[0],
            [max(axis) for axis in zip(*points, strict=True)],
        ]
    return ranges


def with_float32_ends(case: Case) -> Case:
    """Polygraphy's arrays have no bfloat16, so exact casts stand at such inputs and outputs."""
    import onnx
    from onnx import TensorProto, helper

    model = onnx.ModelProto()
    model.CopyFrom(case.model)
    graph = model.graph
    runs = [dict(run) for run in case.runs]
    profile = dict(case.profile)
    ends = [(item, True) for item in graph.input] + [(item, False) for item in graph.output]
    for item, is_input in ends:
        if item.type.tensor_type.elem_type != TensorProto.BFLOAT16:
            continue
        own = item.name
        if is_input and own not in runs[0]:
            continue
        item.name = f"{own}/float32 {'input' if is_input else 'output'}"
        item.type.tensor_type.elem_type = TensorProto.FLOAT
        if not is_input:
            graph.node.append(helper.make_node("Cast", [own], [item.name], to=TensorProto.FLOAT))
            continue
        graph.node.insert(0, helper.make_node("Cast", [item.name], [own], to=TensorProto.BFLOAT16))
        for run in runs:
            run[item.name] = run.pop(own).astype("float32")
        if own in profile:
            profile[item.name] = profile.pop(own)
    return Case(model, runs, profile, case.unoptimized)


def check_types(model: Any) -> None:
    import onnx

    graph = onnx.shape_inference.infer_shapes(model).graph
    types = {
        item.type.tensor_type.elem_type for item in [*graph.input, *graph.value_info, *graph.output]
    }
    if onnx.TensorProto.DOUBLE in types | {item.data_type for item in graph.initializer}:
        raise Unsupported("TensorRT has no float64, and would compute it as float32")


@contextlib.contextmanager
def logged_errors() -> Iterator[None]:
    """Polygraphy only prints why TensorRT failed, and then raises "Invalid Engine"."""
    log = io.StringIO()
    try:
        with contextlib.redirect_stdout(log):
            yield
    except Exception as error:
        causes = [line.partition("[E] ")[2] for line in log.getvalue().splitlines()]
        if any(causes):
            raise RuntimeError("; ".join([*filter(None, causes), str(error)])) from error
        raise
    finally:
        sys.stderr.write(log.getvalue())


class Target:
    def __init__(self, settings: dict[str, str]) -> None:
        from polygraphy.logger import G_LOGGER

        check_keys(settings, "precision", "optimization_level", "strongly_typed", "runner")
        self.precision = choose(settings, "precision", "fp32", "tf32", "fp16", "bf16")
        self.level = int(choose(settings, "optimization_level", "3", "0", "1", "2", "4", "5"))
        self.strongly_typed = choose(settings, "strongly_typed", "0", "1") == "1"
        self.uses_tensorrt = choose(settings, "runner", "tensorrt", "onnxruntime") == "tensorrt"
        G_LOGGER.module_severity = G_LOGGER.ERROR
        G_LOGGER.colors = False
        self.identity = self.identify() | {"optimizes": True}

    def identify(self) -> dict[str, Any]:
        if not self.uses_tensorrt:
            import onnxruntime

            return {
                "name": "polygraphy-onnxruntime",
                "version": onnxruntime.__version__,
                "device": "CPU",
            }
        import tensorrt
        from polygraphy.backend import trt

        if self.precision in ("fp16", "bf16") and not hasattr(
            tensorrt.BuilderFlag, self.precision.upper()
        ):
            raise ValueError(
                f"--set precision={self.precision}: TensorRT {tensorrt.__version__} computes in "
                "the model's own types; test those with --dtypes float16,bfloat16"
            )
        try:
            # The first logger is the one that TensorRT keeps.
            tensorrt.Builder(trt.get_trt_logger())
        except (TypeError, RuntimeError) as error:
            raise Unsupported(f"TensorRT finds no GPU: {error}") from None
        return {
            "name": "tensorrt",
            "version": tensorrt.__version__,
            "device": "GPU",
            "precision": f"{self.precision}+{ALLOWANCES}",
        }

    def parse(self, model: bytes) -> tuple[Any, Any, Any]:
        """Polygraphy's own loader only logs why the parser failed, and that decides the verdict."""
        import tensorrt
        from polygraphy.backend import trt

        builder, network = trt.create_network(strongly_typed=self.strongly_typed or None)
        parser = tensorrt.OnnxParser(network, trt.get_trt_logger())
        if not parser.parse(model):
            raise RuntimeError(
                "; ".join(str(parser.get_error(i)) for i in range(parser.num_errors))
            )
        return builder, network, parser

    def tensorrt_runner(self, case: Case) -> Any:
        from polygraphy.backend import trt

        parsed = self.parse(case.model.SerializeToString())
        inputs = [parsed[1].get_input(i) for i in range(parsed[1].num_inputs)]
        ranges = profile_ranges(case, {item.name for item in inputs if item.is_shape_tensor})
        profile = trt.Profile()
        for item in inputs:
            # Polygraphy reads a profile's names as patterns.
            profile.add(glob.escape(item.name), *ranges[item.name])
        flags = {} if self.precision == "fp32" else {self.precision: True}
        config = trt.CreateConfig(
            profiles=[profile],
            builder_optimization_level=0 if case.unoptimized else self.level,
            **flags,
        )
        return trt.TrtRunner(trt.EngineFromNetwork(parsed, config))

    def onnxruntime_runner(self, case: Case) -> Any:
        import onnxruntime
        from polygraphy.backend import onnxrt

        levels = onnxruntime.GraphOptimizationLevel
        level = levels.ORT_DISABLE_ALL if case.unoptimized else levels.ORT_ENABLE_ALL
        return onnxrt.OnnxrtRunner(
            onnxrt.SessionFromOnnx(
                case.model.SerializeToString(), ["cpu"], graph_optimization_level=level
            )
        )

    def run(self, case: Case) -> Iterator[list[Any]]:
        from onnx import helper

        check_types(case.model)
        types = [item.type.tensor_type.elem_type for item in case.model.graph.output]
        case = with_float32_ends(case)
        start = self.tensorrt_runner if self.uses_tensorrt else self.onnxruntime_runner
        try:
            with logged_errors(), start(case) as runner:
                # A runtime may drop an input that it has no use for.
                names = runner.get_input_metadata(use_numpy_dtypes=False).keys()
                for inputs in case.runs:
                    outputs = runner.infer({name: inputs[name] for name in names})
                    # The next run writes into the same buffers.
                    yield [
                        outputs[item.name].copy()
                        if item.type.tensor_type.elem_type == own
                        else outputs[item.name].astype(helper.tensor_dtype_to_np_dtype(own))
                        for item, own in zip(case.model.graph.output, types, strict=True)
                    ]
        except Exception as error:
            if admits(error, ADMISSIONS):
                raise Unsupported(error) from None
            raise


if __name__ == "__main__":
    serve(Target)
