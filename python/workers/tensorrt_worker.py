"""The target `tensorrt`: one engine and one context for all of a case's runs, through Polygraphy.

With `--set runner=onnxruntime` all but the building runs on Polygraphy's other runner, with no GPU.
"""

import glob
import os
from collections.abc import Iterator
from typing import Any

from protocol import Case, Unsupported, check_keys, choose, serve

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
)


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


class Target:
    def __init__(self, settings: dict[str, str]) -> None:
        from polygraphy.logger import G_LOGGER

        check_keys(settings, "precision", "optimization_level", "strongly_typed", "runner")
        self.precision = choose(settings, "precision", "fp32", "tf32", "fp16", "bf16")
        self.level = int(choose(settings, "optimization_level", "3", "0", "1", "2", "4", "5"))
        self.strongly_typed = choose(settings, "strongly_typed", "0", "1") == "1"
        self.uses_tensorrt = choose(settings, "runner", "tensorrt", "onnxruntime") == "tensorrt"
        G_LOGGER.module_severity = G_LOGGER.ERROR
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

        try:
            tensorrt.Builder(tensorrt.Logger(tensorrt.Logger.ERROR))
        except (TypeError, RuntimeError) as error:
            raise Unsupported(f"TensorRT finds no GPU: {error}") from None
        return {
            "name": "tensorrt",
            "version": tensorrt.__version__,
            "device": "GPU",
            "precision": self.precision,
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
        try:
            with (self.tensorrt_runner if self.uses_tensorrt else self.onnxruntime_runner)(
                case
            ) as runner:
                # A runtime may drop an input that it has no use for.
                names = runner.get_input_metadata(use_numpy_dtypes=False).keys()
                for inputs in case.runs:
                    outputs = runner.infer({name: inputs[name] for name in names})
                    # The next run writes into the same buffers.
                    yield [outputs[item.name].copy() for item in case.model.graph.output]
        except Exception as error:
            if any(words in str(error).lower() for words in ADMISSIONS):
                raise Unsupported(error) from None
            raise


if __name__ == "__main__":
    serve(Target)
