import subprocess

import pytest

from cases import FOR_SIMULATOR, ROOT, noise, write_case

INCLUDE = f"-I{ROOT}/fuzz/targets/plugin"
EXAMPLE = ROOT / "fuzz/targets/examples/softmax_portable.cu"


def build(folder, *command):
    subprocess.run([*command, INCLUDE, "-o", folder / "plugin.so"], check=True)
    return ["--target", f"plugin:{folder}/plugin.so"]


def strided(folder, *flags):
    return build(folder, "clang", "-shared", "-fPIC", *flags, ROOT / "tests/strided_plugin.c")


def campaign(opsieve, folder, *flags, cases=300):
    return opsieve.row(
        "fuzz", *flags, "--seed", 1, "--cases", cases, "--max-findings", 1, "--out", folder / "out"
    )


def test_a_plugin_is_given_only_what_it_declares(opsieve, tmp_path):
    summary = campaign(opsieve, tmp_path, *strided(tmp_path))
    assert (
        summary["target"] == "negation"
        and summary["verdicts"]["pass"] > 280
        and not summary["findings"]
    )


@pytest.mark.parametrize(
    "bug, verdict, words", [("dense", "wrong", "(with "), ("overrun", "unsafe", "wrote outside")]
)
def test_ignored_strides_and_stray_writes_are_found(opsieve, tmp_path, bug, verdict, words):
    (finding,) = campaign(opsieve, tmp_path, *strided(tmp_path), "--set", f"bug={bug}")["findings"]
    assert (
        finding["verdict"] == verdict
        and words in finding["message"]
        and finding["input_elements"] <= 6
    )


def test_a_plugin_of_a_later_version_or_none_is_refused(opsieve, tmp_path):
    case = ROOT / "corpus/clip-after-matmul-add"
    done = opsieve("replay", case, *strided(tmp_path, "-DVERSION=99"))
    assert done.returncode == 3 and "version 99" in done.stderr
    done = opsieve("replay", case, "--target", f"plugin:{tmp_path}/absent.so")
    assert done.returncode == 3 and "absent.so" in done.stderr


def test_the_example_kernels_race_is_found_with_its_lines(plain, tmp_path):
    (finding,) = campaign(plain, tmp_path, *build(tmp_path, *FOR_SIMULATOR, EXAMPLE))["findings"]
    assert (
        finding["message"].startswith("shared-memory race in softmax_rows")
        and finding["message"].count("softmax_portable.cu:") == 2
    )
    assert (finding["nodes"], finding["input_elements"]) == (1, 1)


@pytest.mark.long
def test_the_example_kernels_tail_is_found_and_then_it_passes(plain, tmp_path):
    (finding,) = campaign(
        plain, tmp_path, *build(tmp_path, *FOR_SIMULATOR, "-DFIX_RACE", EXAMPLE), cases=5000
    )["findings"]
    assert finding["verdict"] == "wrong" and 128 < finding["input_elements"] < 256
    fixed = build(tmp_path, *FOR_SIMULATOR, "-DFIX_RACE", "-DFIX_TAIL", EXAMPLE)
    plain.row("replay", tmp_path / "out" / finding["dir"], *fixed, code=0)


def test_a_plugins_checks_can_be_switched_off(plain, tmp_path):
    flags = build(tmp_path, *FOR_SIMULATOR, EXAMPLE)
    case = write_case(
        tmp_path / "case", "(float[1] x) => (float[1] y) { y = Softmax(x) }", [noise(1)]
    )
    assert plain.row("replay", case, *flags)["verdict"] == "unsafe"
    assert plain.row("replay", case, *flags, "--set", "checks=off")["verdict"] != "unsafe"


@pytest.mark.parametrize("lacking, verdict", [(0, "pass"), (4, "unsafe")])
def test_a_zeroing_loop_writes_and_dynamic_shared_memory_has_an_end(
    plain, tmp_path, lacking, verdict
):
    flags = build(
        tmp_path, *FOR_SIMULATOR, f"-DLACKING={lacking}", ROOT / "tests/zeroing_plugin.cu"
    )
    case = write_case(
        tmp_path / "case", "(float[40] x) => (float[40] y) { y = Neg(x) }", [noise(40)]
    )
    row = plain.row("replay", case, *flags)
    assert row["verdict"] == verdict and ("out of bounds" in row["message"]) == bool(lacking)


def test_the_example_compiles_for_a_gpu(plain, needs_cuda, tmp_path):
    flags = build(
        tmp_path, "nvcc", "-shared", "-Xcompiler", "-fPIC", "-Werror", "all-warnings", EXAMPLE
    )
    case = write_case(
        tmp_path / "case", "(float[2,5] x) => (float[2,5] y) { y = Softmax(x) }", [noise(2, 5)]
    )
    done = plain("replay", case, *flags, env={"CUDA_VISIBLE_DEVICES": ""})
    assert done.returncode == 3 and "is not available" in done.stderr and "CUDA" in done.stderr
