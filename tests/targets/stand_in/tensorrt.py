"""As much of TensorRT as takes a model up to its build, which fails as TENSORRT_FAILURE says."""

import enum
import os

__version__ = "11.0.0"
BuilderFlag = enum.Enum("BuilderFlag", ["TF32"])
NetworkDefinitionCreationFlag = enum.IntEnum("NetworkDefinitionCreationFlag", ["STRONGLY_TYPED"])


class ILogger:
    pass


class Logger:
    INTERNAL_ERROR, ERROR, WARNING, INFO, VERBOSE = range(5)


class Builder:
    def __init__(self, logger):
        self.logger = logger

    def create_network(self, flags=0):
        return self


class OnnxParser:
    num_errors = 1

    def __init__(self, network, logger):
        self.logger = logger

    def parse(self, model):
        where, _, self.cause = os.environ["TENSORRT_FAILURE"].partition(":")
        if where == "logger":
            self.logger.log(Logger.ERROR, self.cause)
            raise RuntimeError("Invalid Engine. Please ensure the engine was built correctly")
        return False

    def get_error(self, index):
        return f"In node 0 with name:  and operator: Relu (parseNode): {self.cause}"
