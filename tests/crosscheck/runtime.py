"""ONNX Runtime in a process of its own, since some valid models kill it."""

import multiprocessing
import signal
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool

import onnx
import onnxruntime

from crosscheck.nodes import Array, Values

MOST_SECONDS = 10


class RuntimeFailure(Exception):
    """ONNX Runtime refused a model, or died of it."""

    def is_missing_kernel(self) -> bool:
        signs = (
            "NOT_IMPLEMENTED",
            "not supported",
            "mode only support",
            "exclude_outside can be set to 1 when",
            "bfloat16",
            "ValidateOpsetForDomain",
            "Numpy_type",
            "numpy type",
        )
        return any(sign in str(self) for sign in signs)


def _run_here(model: bytes, runs: list[Values], config: dict[str, str]) -> list[list[Array]] | str:
    # Some valid models hang it, and the alarm then ends the process.
    signal.alarm(MOST_SECONDS)
    onnxruntime.set_default_logger_severity(4)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    for key, value in config.items():
        options.add_session_config_entry(key, value)
    try:
        session = onnxruntime.InferenceSession(
            model, options, ["CPUExecutionProvider"], enable_fallback=False
        )
        return [session.run(None, inputs) for inputs in runs]
    except Exception as error:
        return str(error)
    finally:
        signal.alarm(0)


class Runtime:
    def __init__(self) -> None:
        self._pool = self._start()

    @staticmethod
    def _start() -> ProcessPoolExecutor:
        return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))

    def run(
        self, model: onnx.ModelProto, runs: list[Values], config: dict[str, str] | None = None
    ) -> list[list[Array]]:
        """Performs the runs in order on one session."""
        try:
            result = self._pool.submit(
                _run_here, model.SerializeToString(), runs, config or {}
            ).result()
        except BrokenProcessPool:
            self._pool = self._start()
            raise RuntimeFailure("the process died") from None
        if isinstance(result, str):
            raise RuntimeFailure(result)
        return result

    def close(self) -> None:
        self._pool.shutdown()
