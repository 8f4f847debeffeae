"""Choosing a target, the cuda target's host code, and how narrow the faults are."""

import re
import sys

import numpy as np
import pytest

from cases import FAULTS, ROOT, floats, noise, parse, write_case

CORPUS = ROOT / "corpus"


def test_the_default_is_cuda_where_a_driver_answers(opsieve, broken_gpus):
    assert opsieve("replay", CORPUS, env=broken_gpus).stdout.startswith("target cuda\n")


def test_without_a_gpu_the_default_is_sim_and_cuda_does_not_fall_back(opsieve):
    hidden = {"CUDA_VISIBLE_DEVICES": ""}
    assert opsieve("replay", CORPUS, env=hidden).stdout.startswith("target sim on")
    done = opsieve("replay", CORPUS, "--target", "cuda", env=hidden)
    assert (done.returncode, done.stdout) == (3, "") and "cuda is not available" in done.stderr
    listed = {row["name"]: row["available"] for row in opsieve.rows("list", "targets", env=hidden)}
    assert (listed["cuda"], listed["sim"]) == (False, True)


def test_a_gpu_is_chosen_by_its_setting(opsieve, needs_cuda):
    for setting, code in (("device=0", 0), ("device=1", 3), ("device=x", 2), ("colour=red", 2)):
        done = opsieve("replay", CORPUS, "--target", "cuda", "--gpu", "sim", "--set", setting)
        assert done.returncode == code, done.stderr


def test_a_gpu_fault_is_unsafe_and_the_next_case_gets_a_new_context(opsieve, broken_gpus, tmp_path):
    flags = ("--ops", "Softmax", "--seed", 1, "--cases", 6, "--max-nodes", 1, "--out", tmp_path)
    env = broken_gpus | {"KERNELS_FAULT": "700"}
    summary = opsieve.row("fuzz", "--target", "cuda", *flags, env=env, code=1)
    assert summary["verdicts"] == {"unsafe": 6}
    # In a spoiled context, an allocation would be the first call to fail.
    # The driver computes nothing, so shrinking also meets cases that are only wrong.
    unsafe = [finding for finding in summary["findings"] if finding["verdict"] == "unsafe"]
    assert unsafe
    for finding in unsafe:
        assert re.search(r"softmax_by_\w+: CUDA_ERROR_ILLEGAL_ADDRESS", finding["message"])
    assert "was found on the target cuda" in opsieve("replay", tmp_path, "--target", "sim").stdout


def test_each_lasting_error_of_the_driver_has_its_verdict(plain, broken_gpus):
    cases = [CORPUS / "clip-after-matmul-add", CORPUS / "group-norm-one-group"]
    flags = ("--target", "cuda", "--jobs", 1)
    for code, verdict in {702: "timeout"}.items() | dict.fromkeys(
        (710, 714, 718, 721), "unsafe"
    ).items():
        rows = plain.rows("replay", *cases, *flags, env=broken_gpus | {"KERNELS_FAULT": str(code)})
        assert [(row["verdict"], "cuMem" in row["message"]) for row in rows] == [
            (verdict, False)
        ] * 2
    for code in (226, 810, 911):
        done = plain("replay", *cases, *flags, env=broken_gpus | {"KERNELS_FAULT": str(code)})
        assert done.returncode == 3 and "is not available" in done.stdout + done.stderr


def test_a_gpu_that_cannot_run_the_kernels_is_not_passed_over_in_silence(plain, broken_gpus):
    done = plain("replay", CORPUS / "clip-after-matmul-add", env=broken_gpus | {"NO_CODE": "1"})
    assert done.stdout.startswith("target sim") and "do not load on the GPU" in done.stderr


def test_a_worker_is_started_again_after_a_fault_of_its_kernel(plain, tmp_path):
    worker = tmp_path / "worker.py"
    worker.write_text(
        "import sys\n"
        "for number, line in enumerate(sys.stdin):\n"
        "    cause = 'the context is spoiled' if number else "
        "'an illegal memory access was encountered'\n"
        "    print('error RuntimeError: CUDA error:', cause, flush=True)\n"
    )
    cases = [CORPUS / "clip-after-matmul-add", CORPUS / "group-norm-one-group"]
    rows = plain.rows(
        "replay", *cases, "--jobs", 1, "--target", f"exec:{sys.executable} -S {worker}"
    )
    assert [row["verdict"] for row in rows] == ["unsafe", "unsafe"]


def group_norm(shape, groups):
    graph = f"""(float{shape} x) => (float{shape} y) {{
        y = GroupNormalization<num_groups = {groups}>(x, s, s) }}"""
    return parse(graph, s=noise(shape[1])), [noise(*shape)], None


def instance_norm(batch):
    graph = "(float[n,2,3] x) => (float[n,2,3] y) { y = InstanceNormalization(x, s, s) }"
    return parse(graph, s=noise(2)), [noise(batch, 2, 3)], None


def dense_clip(low, outputs=""):
    graph = f"""(float[4,3] x) => (float[4,3] y{outputs}) {{
        p = MatMul(x, w) q = Add(p, b) y = Clip(q, lo, hi) }}"""
    return (
        parse(graph, w=noise(3, 3), b=noise(3), lo=floats(low), hi=floats(0.1)),
        [noise(4, 3)],
        None,
    )


def turned_resize(opt, source):
    graph = f"""(float[h,w] x) => (float[4,4] y) {{
        picked = If(c) <then_branch = a () => (float[h,w] p) {{ p = Relu(x) }},
                        else_branch = b () => (float[h,w] q) {{ q = Tanh(x) }}>
        turned = Transpose({source}) y = Resize(turned, , , sizes) }}"""
    profile = {"x": {"min": [1, 1], "opt": opt, "max": [9, 9]}}
    return parse(graph, c=np.array(False), sizes=np.array([4, 4])), [noise(3, 5)], profile


# For each fault, a case that shows it and near ones that must not.
NEIGHBOURS = {
    "group-norm-one-group": [group_norm([1, 4, 2, 2], 1), group_norm([1, 4, 2, 2], 2)],
    "group-norm-channel-axis": [
        group_norm([1, 4, 3], 2),
        group_norm([1, 4, 3, 1], 2),
        group_norm([2, 4], 2),
    ],
    "clip-after-matmul-add": [dense_clip(0), dense_clip(-0.01), dense_clip(0, ", float[4,3] q")],
    "if-transpose-resize": [
        turned_resize([8, 8], "picked"),
        turned_resize([3, 5], "picked"),
        turned_resize([8, 8], "x"),
    ],
    "instance-norm-batch": [instance_norm(64), instance_norm(63)],
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_as_narrow_as_its_report(opsieve, tmp_path, fault):
    for number, (model, inputs, profile) in enumerate(NEIGHBOURS[fault]):
        write_case(tmp_path / str(number), model, inputs, profile=profile)
    first, *rest = opsieve.rows("replay", tmp_path, "--target", "sim", "--inject", fault)
    assert first["verdict"] == "wrong" and {row["verdict"] for row in rest} == {"pass"}
