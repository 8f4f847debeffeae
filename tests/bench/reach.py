"""Usage: reach.py OPSIEVE [--cases N] [--seed N]

Builds a campaign's cases in ONNX Runtime, and prints which of its optimizers never change a graph.
"""

import argparse
import os
import re
import signal
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import onnxruntime

LEAST_SHARE = 0.9
MOST_SECONDS = 10
LOGGED = re.compile(r"GraphTransformer (\w+) modified: (\d)")
RULE_HOLDER = "RuleBasedTransformer"

# The log names only the optimizer that runs these.
RULES = """EliminateIdentity EliminateSlice UnsqueezeElimination EliminateDropout ExpandElimination
CastElimination CastChainElimination NoopElimination DivMulFusion FuseReluClip GemmSumFusion
GemmTransposeFusion NotWhereFusion ConvAddFusion ConvMulFusion ConvBNFusion Pad_Fusion
MatMul_BatchNormalization_Fusion ClipQuantRewrite ReluQuantRewrite PreShapeNodeElimination
LabelEncoderFusion""".split()  # noqa: SIM905

CANNOT_FIRE = {
    "BiasDropoutFusion": "it is registered for GPU providers only",
    "BiasSoftmaxFusion": "it matches only nodes of GPU providers",
    "CastChainElimination": "it is off unless a session option asks for it",
    "FreeDimensionOverrideTransformer": "it does only what a session option asks for",
    "GroupQueryAttentionFusion": "it is registered for GPU providers only",
    "GroupQueryAttentionPreNormFusion": "it is registered for GPU providers only",
    "MatMulActivationFusion": "it is registered for DirectML only",
    "MemcpyTransformer": "it copies between devices",
    "SwiGluFusion": "the CPU has no kernel for the operator that it makes",
}


def build(model: Path, disabled: Iterable[str] = ()) -> dict[str, bool]:
    """Says of each optimizer that ran whether it changed the graph. Some models kill a build."""
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        if child := os.fork():
            os.waitpid(child, 0)
            log.seek(0)
            changed: dict[str, bool] = {}
            for name, modified in LOGGED.findall(log.read()):
                changed[name] = changed.get(name, False) or modified == "1"
            return changed
        try:
            signal.alarm(MOST_SECONDS)
            os.dup2(log.fileno(), sys.stderr.fileno())
            options = onnxruntime.SessionOptions()
            options.log_severity_level = 1
            options.intra_op_num_threads = 1
            onnxruntime.InferenceSession(
                model, options, disabled_optimizers=list(disabled), enable_fallback=False
            )
        finally:
            os._exit(0)


def ran_a_rule(changed: dict[str, bool]) -> bool:
    return any(fired and RULE_HOLDER in name for name, fired in changed.items())


def rules_fired(model: Path, sought: list[str]) -> list[str]:
    """Those that change the graph when no other rule runs."""
    if not sought or not ran_a_rule(build(model, set(RULES) - set(sought))):
        return []
    half = len(sought) // 2
    return rules_fired(model, sought[:half]) + rules_fired(model, sought[half:]) if half else sought


def main() -> int:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("opsieve")
    parser.add_argument("--cases", default="20000")
    parser.add_argument("--seed", default="1")
    arguments = parser.parse_args()
    counts = Counter(dict.fromkeys(RULES, 0))
    with tempfile.TemporaryDirectory() as folder:
        flags = ["--cases", arguments.cases, "--seed", arguments.seed, "--out", folder]
        subprocess.run([arguments.opsieve, "gen", *flags], check=True, capture_output=True)
        for model in sorted(Path(folder).glob("*/model.onnx")):
            changed = build(model)
            counts.update({k: int(fired) for k, fired in changed.items() if RULE_HOLDER not in k})
            if ran_a_rule(changed):
                counts.update(rules_fired(model, [name for name in RULES if not counts[name]]))
    for name, count in counts.most_common():
        outcome = "a rule that fires" if name in RULES else f"{count} cases"
        never = f"cannot fire: {CANNOT_FIRE[name]}" if name in CANNOT_FIRE else "NEVER FIRES"
        print(f"{name:44} {outcome if count else never}")
    possible = [name for name in counts if counts[name] or name not in CANNOT_FIRE]
    fired = sum(counts[name] > 0 for name in possible)
    print(
        f"{arguments.cases} cases fire {fired} of the {len(possible)} optimizers that can fire on "
        f"the CPU in ONNX Runtime {onnxruntime.__version__}: {fired / len(possible):.0%}"
    )
    return int(fired < LEAST_SHARE * len(possible))


if __name__ == "__main__":
    sys.exit(main())
