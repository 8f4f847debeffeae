"""Usage: ort_build.py MODEL. Prints the CPU seconds that ONNX Runtime takes to build it."""

import sys
import time

import onnxruntime

options = onnxruntime.SessionOptions()
options.intra_op_num_threads = 1
start = time.process_time()
onnxruntime.InferenceSession(sys.argv[1], options)
print(time.process_time() - start)
