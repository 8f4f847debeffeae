"""Corners of the operators beyond the core, with the right and the wrong answers written out."""

from dataclasses import dataclass, field

import numpy as np
import onnx
import pytest
from ml_dtypes import bfloat16
from onnx import helper

from cases import floats as f
from cases import noise, parse, write_case

INF, NAN = np.inf, np.nan
BIG = 2**63 + 2


def i(values, dtype=np.int64):
    return np.array(values, dtype)


@dataclass
class Corner:
    """`nodes` reads a, b, c and so on, and gives y."""

    nodes: str
    inputs: list
    right: list = field(default_factory=list)
    wrong: list = field(default_factory=list)
    opset: int = 21
    refusal: tuple[str, str] | None = None

    def write(self, folder, answer):
        model = parse(f"() => (y) {{ {self.nodes} }}", self.opset)
        model.graph.input.extend(
            helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(x.dtype), x.shape)
            for name, x in zip("abcdefg", self.inputs, strict=False)
        )
        return write_case(folder, model, (self.inputs, [answer]))


def refused(nodes, inputs, verdict, reason, opset=21):
    return Corner(nodes, inputs, opset=opset, refusal=(verdict, reason))


ROW = f([[[1, 2, 3, 4]]])
COUNTING = """y = Loop(a, b, c) <body = b (int64 n, bool go, float[1] v) => (bool on, float[1] w) {
    on = Identity(go) w = Add(v, v) }>"""
KEYS = f([[[[1], [2], [4]]]])

CORNERS = {
    "uint64 past int64": Corner(
        "y = Max(a, b)",
        [i([BIG], np.uint64), i([5], np.uint64)],
        [i([BIG], np.uint64)],
        [i([5], np.uint64)],
    ),
    "uint64 division": Corner(
        "y = Div(a, b)",
        [i([BIG], np.uint64), i([2], np.uint64)],
        [i([BIG // 2], np.uint64)],
        [i([2**62], np.uint64)],
    ),
    "integer power": Corner("y = Pow(a, b)", [i([3]), i([39])], [i([3**39])], [i([int(3.0**39)])]),
    "signs of Mod": Corner("y = Mod(a, b)", [i([-7, 7]), i([3, -3])], [i([2, -2])], [i([-1, 1])]),
    "narrowing Cast": Corner(
        "y = Cast<to = 3>(a)", [i([200], np.int16)], [i([-56], np.int8)], [i([127], np.int8)]
    ),
    "bfloat16 rounds": Corner(
        "y = Cast<to = 16>(a)", [f([1.006])], [i([1.0078125], bfloat16)], [i([1], bfloat16)]
    ),
    "float64 is not float32": Corner(
        "y = Exp(a)", [i([1], float)], [i([np.e], float)], [f([np.e]).astype(float)]
    ),
    "Clip's attributes": Corner("y = Clip<max = 2.0>(a)", [f([1, 3])], [f([1, 2])], [f([1, 3])], 7),
    "Round ties": Corner("y = Round(a)", [f([0.5, 1.5, -2.5])], [f([0, 2, -2])], [f([1, 2, -3])]),
    "the logarithm of 0": Corner("y = Log(a)", [f([0, 1])], [f([-INF, 0])], [f([-3e38, 0])]),
    "Softplus does not overflow": Corner("y = Softplus(a)", [f([100])], [f([100])], [f([INF])]),
    "NaN in Max is open": Corner(
        "y = Max(a, b)", [f([NAN, 1]), f([2, 2])], [f([NAN, 2]), f([2, 2])], [f([2, 1])]
    ),
    "Hardmax flattens": Corner(
        "y = Hardmax<axis = 0>(a)",
        [f([[1, 4], [3, 2]])],
        [f([[0, 1], [0, 0]])],
        [f([[0, 1], [1, 0]])],
        11,
    ),
    "ArgMax ties": Corner(
        "y = ArgMax<select_last_index = 1>(a)", [f([2, 2, 1])], [i([1])], [i([0])]
    ),
    "TopK ties": Corner("v, y = TopK(a, b)", [f([1, 2, 2]), i([2])], [i([1, 2])], [i([2, 1])]),
    "a maximum of nothing": Corner(
        "y = ReduceMax(a)", [i([], np.int8)], [i([-128], np.int8)], [i([0], np.int8)]
    ),
    "OneHot at opset 9": refused(
        "y = OneHot(a, b, c)", [i([-1]), i(2), f([0, 1])], "undecided", "negative index", 9
    ),
    "OneHot at opset 9, just below 0": refused(
        "y = OneHot(a, b, c)", [f([-0.2]), i(2), f([0, 1])], "undecided", "negative index", 9
    ),
    "unpooling into nothing": refused(
        "y = MaxUnpool<kernel_shape = [1], pads = [1, 0]>(a, b)",
        [f([[[1]]]), i([[[0]]])],
        "invalid",
        "no index is in range",
    ),
    "a bias that overflows the sum of levels": Corner(
        "y = QLinearConv(a, b, c, d, b, c, b, c, e)",
        [
            i([[[12]]], np.uint8),
            f(1),
            i(0, np.uint8),
            i([[[2]], [[2]]], np.uint8),
            i([2**31 - 7, 5], np.int32),
        ],
        [i([[[255], [29]]], np.uint8), i([[[0], [29]]], np.uint8)],
        [i([[[255], [24]]], np.uint8)],
    ),
    "OneHot at opset 11": Corner(
        "y = OneHot(a, b, c)", [i([-1]), i(2), f([0, 1])], [f([[0, 1]])], [f([[0, 0]])], 11
    ),
    "Slice clamps": Corner(
        "y = Slice(a, b, c, d, e)",
        [f([1, 2, 3]), i([9]), i([-(2**63)]), i([0]), i([-2])],
        [f([3, 1])],
        [f([3, 2])],
    ),
    "Pad reflects again": Corner(
        'y = Pad<mode = "reflect">(a, b)',
        [f([1, 2]), i([3, 0])],
        [f([2, 1, 2, 1, 2])],
        [f([0, 0, 2, 1, 2])],
    ),
    "either divisor past the pads": Corner(
        "y = AveragePool<kernel_shape=[3], strides=[2], ceil_mode=1, count_include_pad=1>(a)",
        [ROW],
        [f([[[2, 3.5]]]), f([[[2, 7 / 3]]])],
        [f([[[2, 7]]])],
    ),
    "SAME with dilations": Corner(
        'y = MaxPool<kernel_shape = [2], dilations = [2], auto_pad = "SAME_UPPER">(a)',
        [ROW],
        [f([[[2, 3, 4, 3]]])],
        [f([[[3, 4, 3, 4]]])],
    ),
    "either of two writes": Corner(
        "y = ScatterElements(a, b, c)",
        [f([0, 0]), i([0, 0]), f([1, 2])],
        [f([1, 0]), f([2, 0])],
        [f([1, 2])],
    ),
    "quantized ties": Corner(
        "y = QuantizeLinear(a, b)",
        [f([1, 3, 600]), f(2)],
        [i([0, 2, 255], np.uint8)],
        [i([1, 2, 255], np.uint8)],
    ),
    "Einsum's implicit order": Corner(
        'y = Einsum<equation = "aB">(a)',
        [f([[1, 2], [3, 4]])],
        [f([[1, 3], [2, 4]])],
        [f([[1, 2], [3, 4]])],
    ),
    "an attention window": Corner(
        "y = Attention<left_window_size = 1, right_window_size = 0>(a, a, b)",
        [KEYS * 0, KEYS],
        [f([[[[1], [1.5], [3]]]])],
        [f([[[[1], [1.5], [7 / 3]]]])],
        25,
    ),
    "an infinite mask on a hidden key": Corner(
        "y = Attention<is_causal = 1>(a, a, a, b)",
        [KEYS[:, :, :2] * 0, f([[0, INF], [0, 0]])],
        [f([[[[NAN], [0]]]]), f([[[[0], [0]]]])],
        [f([[[[0], [NAN]]]])],
        24,
    ),
    "a fully masked query and an infinite key": Corner(
        "y = Attention(a, a, b, c)",
        [f([[[[0]] * 4 + [[-INF]]]]), f([[[[0]] * 5]]), i([False] * 5, bool)],
        [f([[[[0]] * 5]])],
        [f([[[[NAN]] * 5]])],
        24,
    ),
    "an infinite value in a prompt's padding": Corner(
        """y = com.microsoft.GroupQueryAttention<num_heads = 1, kv_num_heads = 1>(
            a, a, b, "", "", c, d)""",
        [f([[[0] * 8] * 2]), f([[[1] * 8, [INF] * 8]]), i([0], np.int32), i(2, np.int32)],
        [f([[[1] * 8, [NAN] * 8]])],
        [f([[[NAN] * 8] * 2])],
    ),
    "an infinite scale of integer products": refused(
        "y = com.microsoft.MatMulIntegerToFloat(a, b, c, d)",
        [i([1, 1], np.int8), i([[2, 1], [0, 0]], np.int8), f(1), f([1, INF])],
        "undecided",
        "not finite",
    ),
    "a sum of levels that overflows before its scale": Corner(
        "y = com.microsoft.MatMulNBits<K = 1, N = 1, block_size = 16>(a, b, c)",
        [f([[1], [7e37]]), i([[[0] * 8]], np.uint8), f([2**-10])],
        [f([[-(2**-7)], [-INF]]), f([[-(2**-7)], [-7e37 * 2**-7]])],
        [f([[0], [-INF]])],
    ),
    "an expert that is chosen with no share": Corner(
        'y = com.microsoft.MoE<k = 2>(a, b, c, "", c, d)',
        [f([[0], [0]]), f([[0, -INF], [0, 0]]), f([[[0]], [[0]]]), f([[1], [3]])],
        [f([[NAN], [2]]), f([[1], [2]])],
        [f([[1], [1]])],
    ),
    "the largest term at a point that rounding moves past a pixel": Corner(
        'y = RoiAlign<mode = "max", sampling_ratio = 1>(a, b, c)',
        [f([[[[-8] * 3] * 3]]), f([[0.5, 0.5, 1.5 + 2**-21, 1.5 + 2**-21]]), i([0])],
        [f([[[[0]]]]), f([[[[-(2**-41)]]]])],
        [f([[[[1e-3]]]])],
        10,
    ),
    "a stretched filter whose sum overflows until it is normalized": Corner(
        'y = Resize<mode = "linear", antialias = 1>(a, "", "", b)',
        [f([[1] * 12 + [1e38] * 4] * 6), i([1, 4])],
        [f([[1, 1, 1.25e37, INF]])],
        [f([[2, 1, 1.25e37, INF]])],
    ),
    "a fully masked query": Corner(
        "y = Attention(a, a, a, b)", [KEYS, i([[0, 0, 0]], bool)], [KEYS * 0], [KEYS * NAN], 24
    ),
    "Loop": Corner(COUNTING, [i(3), i(True, bool), f([1])], [f([8])], [f([4])]),
    "a Loop that never runs": Corner(COUNTING, [i(3), i(False, bool), f([1])], [f([1])], [f([2])]),
    "NonZero of a rounded value": Corner(
        "s = Sqrt(a) y = NonZero(s)", [f([2, 3])], [i([[0, 1]])], [i([[0]])]
    ),
    "an endless Loop": refused(
        COUNTING, [i(2**62), i(True, bool), f([1])], "unsupported", "iterations"
    ),
    "an index out of range that selects nothing": refused(
        "y = Gather(a, b)", [np.zeros((1, 0), np.float32), i(1)], "invalid", "1 is out of range"
    ),
    "a tuple out of range that selects nothing": refused(
        "y = GatherND(a, b)", [np.zeros((1, 0), np.float32), i([1])], "invalid", "1 is out of range"
    ),
    "alpha folded into float16 weights": Corner(
        "y = Gemm<alpha = 0.35>(a, b)",
        [i([[-2, -1]], np.float16), i([[0.98046875], [-1.6435547]], np.float16)],
        right=[i([[-0.11108]], np.float16), i([[-0.11133]], np.float16)],
        wrong=[i([[-0.1125]], np.float16)],
    ),
    "an infinite scale folded into weights": Corner(
        "s = MatMul(a, b) y = Mul(s, c)",
        [f([[0, 1]]), f([[0, 1], [1, 2]]), f([-INF, 3])],
        right=[f([[-INF, 6]]), f([[NAN, 6]])],
        wrong=[f([[-INF, 7]])],
    ),
    "a Pad folded into a convolution with an infinite weight": Corner(
        "p = Pad(a, c) y = Conv(p, b)",
        [f([[[2]]]), f([[[INF]]]), i([0, 0, 0, 0, 0, 1])],
        right=[f([[[INF, NAN]]]), f([[[INF, 0]]])],
        wrong=[f([[[2, 0]]])],
    ),
    "a filter that overflows before it is normalized": Corner(
        'y = Resize<mode = "cubic", antialias = 1, axes = [1]>(a, , b)',
        [f([[-3.3895314e38, 0]] + [[0, 0]] * 5), f([0.6])],
        right=[f([[first]] + [[0]] * 5) for first in (-INF, -2.0663891e38)],
        wrong=[f([[-INF]] + [[1]] * 5)],
    ),
    "a clamped sum fused into HardSwish": Corner(
        "s = Add(a, b) m = Max(s, c) n = Min(m, d) y = Mul(a, n)",
        [f([-1]), f(3), f(0), f(6)],
        right=[f([-2]), f([-1.9999999])],
        wrong=[f([-1.999997])],
    ),
    "Mod by its formula": Corner(
        "y = Mod<fmod = 1>(a, b)",
        [f([1, 7]), f([-0.05597747, 2])],
        right=[f([0.04838299, 1]), f([0.048382998, 1])],
        wrong=[f([0.048384, 1]), f([0.04838299, 1.0000001])],
    ),
    "an infinite scale moved past a product": Corner(
        "s = Mul(a, b) p = MatMul(a, s) y = Concat<axis = 0>(p, a)",
        [f([[0, 1], [0, 1]]), f(-INF)],
        right=[f([[NAN, x], [NAN, x], [0, 1], [0, 1]]) for x in (NAN, -INF)],
        wrong=[f([[NAN, NAN], [NAN, NAN], [0, 1], [0, 2]])],
    ),
    "an axis that keeps its size is left alone": Corner(
        'y = Resize<mode = "linear", antialias = 1>(a, , b)',
        [f([[0, 0, 0], [0, 0, 1]]), f([1.1, 0.43478262])],
        right=[f([[0], [0.15777971]]), f([[0], [0.1826923]])],
        wrong=[f([[0], [0.17]])],
    ),
    "a quantizing pair joined into one step": Corner(
        "q = QuantizeLinear(a, b, c) y = DequantizeLinear(q, b)",
        [f([0.23688672]), f(0.05), i(-3, np.int8)],
        right=[f([0.1]), f([0.10000038])],
        wrong=[f([0.1001])],
    ),
    "Hardmax of NaN alone": Corner(
        "y = Hardmax(a)",
        [f([[NAN], [5]])],
        right=[f([[1], [1]]), f([[0], [1]])],
        wrong=[f([[1], [0]])],
    ),
    "a coordinate moved onto the input meets NaN": Corner(
        'y = Resize<mode = "linear">(a, , , b)',
        [f([0, NAN, 2, 4]), i([8])],
        right=[f([first, NAN, NAN, NAN, NAN, 2.5, 3.5, 4]) for first in (0, NAN)],
        wrong=[f([0, NAN, NAN, NAN, NAN, 2.5, 3.5, NAN])],
    ),
    "an index out of range": refused(
        "y = Gather(a, b)", [f([1, 2]), i([2])], "invalid", "index 2 is out of range"
    ),
    "a step of 0": refused("y = Slice(a, b, b, b, b)", [f([1]), i([0])], "invalid", "a step is 0"),
    "a huge Expand": refused("y = Expand(a, b)", [f([1]), i([2**40])], "invalid", "limit"),
    "a broken equation": refused(
        'y = Einsum<equation = "ij,->k">(a)', [f([[1]])], "invalid", "equation"
    ),
    "ConvTranspose, one longer within its stride": Corner(
        "y = ConvTranspose<strides = [2], output_shape = [8]>(a, b)",
        [ROW, f([[[1]]])],
        [f([[[1, 0, 2, 0, 3, 0, 4, 0]]])],
        [f([[[0, 1, 0, 2, 0, 3, 0, 4]]])],
    ),
    "ConvTranspose, one longer past its stride": refused(
        "y = ConvTranspose<output_shape = [5]>(a, b)", [ROW, f([[[1]]])], "undecided", "is padded"
    ),
    "keepdims of 3": refused("y = ReduceMax<keepdims = 3>(a)", [ROW], "undecided", "keepdims"),
    "Mod by 0": refused("y = Mod(a, b)", [i([1]), i([0])], "undecided", "by zero"),
    "a kernel past its input": refused(
        "y = MaxPool<kernel_shape = [5]>(a)", [ROW], "undecided", "larger than its input"
    ),
    "a mask that rounding decides": refused(
        "s = Sqrt(a) d = Sub(s, s) y = NonZero(d)", [f([2])], "undecided", "rounding"
    ),
}


@pytest.mark.parametrize("name", CORNERS)
def test_corner(opsieve, tmp_path, name):
    corner = CORNERS[name]
    if corner.refusal:
        row = opsieve.row("check", corner.write(tmp_path, f(0)))
        assert row["verdict"] == corner.refusal[0] and corner.refusal[1] in row["message"], row
        return
    for number, answer in enumerate(corner.right + corner.wrong):
        corner.write(tmp_path / str(number), answer)
    rows = opsieve.rows("check", tmp_path)
    expected = ["pass"] * len(corner.right) + ["wrong"] * len(corner.wrong)
    assert [row["verdict"] for row in rows] == expected, rows
    ours = opsieve.row("replay", tmp_path / "0", "--target", "sim")
    assert ours["verdict"] in ("pass", "unsupported"), ours


def test_typed_fields_are_read_for_every_type(opsieve, tmp_path):
    for dtype in (np.int8, np.uint16, np.uint32, np.uint64, np.float64, bfloat16):
        x = i([3, 120], dtype)
        corner = Corner("y = Identity(a)", [x])
        case = corner.write(tmp_path / x.dtype.name, x)
        typed = helper.make_tensor("a", helper.np_dtype_to_tensor_dtype(x.dtype), [2], [3, 120])
        assert not typed.raw_data
        onnx.save_tensor(typed, case / "test_data_set_0/input_0.pb")
    assert len(opsieve.rows("check", tmp_path, "--strict", code=0)) == 6


def test_a_norm_that_is_cut_short_to_16_bits_is_not_called_unstable(opsieve, tmp_path):
    x = (32 + noise(64) / 4).astype(bfloat16)
    wide = x.astype(np.float64)
    scale, bias = np.full(64, 0.125, bfloat16), np.full(64, 2.25, bfloat16)
    right = ((wide - wide.mean()) / np.sqrt(wide.var() + 1e-5) * 0.125 + 2.25).astype(np.float32)
    cut = (right.view(np.uint32) >> 16).astype(np.uint16).view(bfloat16)
    model = """(bfloat16[64] x, bfloat16[64] s, bfloat16[64] b) => (bfloat16[64] y) {
        y = LayerNormalization(x, s, b) }"""
    case = write_case(tmp_path, model, ([x, scale, bias], [cut]))
    row = opsieve.row("check", case, code=1)
    assert row["verdict"] == "wrong" and "toward zero" in row["explanation"]


@pytest.mark.parametrize("is_constant, steps, code", [(True, 0, 0), (False, 0, 1), (True, 6, 1)])
def test_a_constant_scale_may_be_factored_out_of_a_sum(opsieve, tmp_path, is_constant, steps, code):
    x, a, b = f([-0.28229094]), f([0.56770355]), f([-6.0777903])
    answer = (((x + b / a) * a).view(np.int32) + steps).view(np.float32)
    nodes = "=> (float[1] y) { p = Mul(x, a) y = Add(p, b) }"
    if is_constant:
        write_case(tmp_path, parse(f"(float[1] x) {nodes}", a=a, b=b), ([x], [answer]))
    else:
        write_case(tmp_path, f"(float[1] x, float[1] a, float[1] b) {nodes}", ([x, a, b], [answer]))
    opsieve.row("check", tmp_path, code=code)


@pytest.mark.parametrize("steps, code", [(0, 0), (2, 1)])
def test_a_scale_may_be_folded_into_an_exact_sum(opsieve, tmp_path, steps, code):
    x, b, a = f([-0.016624093]), f([-0.3821163]), f([-0.6755619])
    assert (x + b).astype(np.float64) == x.astype(np.float64) + b
    answer = ((x * a + b * a).view(np.int32) + steps).view(np.float32)
    model = parse("(float[1] x) => (float[1] y) { s = Add(x, b) y = Mul(s, a) }", a=a, b=b)
    opsieve.row("check", write_case(tmp_path, model, ([x], [answer])), code=code)


@pytest.mark.parametrize("x, broken", [(90, "reference"), (5, "all-written")])
def test_a_byte_that_is_one_off_is_not_taken_for_unwritten(opsieve, tmp_path, x, broken):
    """-91 is the byte 0xa5 that buffers are filled with."""
    run = ([i([x], np.int8)], [i([-91], np.int8)])
    case = write_case(tmp_path, "(int8[1] x) => (int8[1] y) { y = Neg(x) }", run)
    assert opsieve.row("check", case, code=1)["property"] == broken


def test_a_byte_that_saturates_is_not_taken_for_unwritten(opsieve, tmp_path):
    """127 is the second byte of that pattern."""
    run = ([i([1, 2], np.int8)], [i([-1, 127], np.int8)])
    case = write_case(tmp_path, "(int8[2] x) => (int8[2] y) { y = Neg(x) }", run)
    assert opsieve.row("check", case, code=1)["property"] == "reference"


@pytest.mark.parametrize(
    "answer, flags, code",
    [
        ([0, 8.06], [], 1),
        ([0, 8.03], [], 1),
        ([1e-5, 8], [], 1),
        ([0, 8.06], ["--precision", "int8-activations"], 1),
        ([0, 8.03], ["--precision", "int8-activations"], 0),
        ([1e-5, 8], ["--precision", "int8-activations"], 0),
    ],
)
def test_a_declared_kernel_for_bytes_may_cut_and_offset(opsieve, tmp_path, answer, flags, code):
    nodes = "(float[1] x) => (float[2] y) { w = DequantizeLinear(q, s) y = MatMul(x, w) }"
    model = parse(nodes, q=i([[0, 1]], np.int8), s=f(1))
    opsieve.row("check", write_case(tmp_path, model, ([f([8])], [f(answer)])), *flags, code=code)


@pytest.mark.parametrize("last_pool, code", [(1, 0), (2, 1)])
def test_later_nodes_share_a_reading_only_with_their_own_kind(opsieve, tmp_path, last_pool, code):
    """The pools take their first reading, and the region its second."""
    pool = """AveragePool<kernel_shape = [3], strides = [3], pads = [1, 0], ceil_mode = 1,
        count_include_pad = 1>(x)"""
    pools = " ".join(f"p{k} = {pool}" for k in range(5))
    model = f"""(float[1,1,3] x, float[1,1,1,2] image, float[1,4] box, int64[1] sample)
        => (p0, p1, p2, p3, p4, y) {{
        {pools} y = RoiAlign<mode = "max", sampling_ratio = 1>(image, box, sample) }}"""
    inputs = [f([[[3, 3, 3]]]), f([[[[2, 4]]]]), f([[0, 0, 2, 1]]), i([0])]
    by_reading = {1: f([[[2, 3]]]), 2: f([[[2, 1]]])}
    outputs = [by_reading[1]] * 4 + [by_reading[last_pool], f([[[[3]]]])]
    opsieve.row("check", write_case(tmp_path, model, (inputs, outputs)), code=code)


@pytest.mark.parametrize(
    "bias, answer, code",
    [(INF, [1, 2], 0), (INF, [NAN, 2], 0), (INF, [1, 3], 1), (5, [1, 2], 0), (5, [NAN, 2], 1)],
)
def test_a_causal_kernel_may_add_the_bias_of_a_later_key(opsieve, tmp_path, bias, answer, code):
    graph = """(float[1,2,1] q, float[1,2,1] v, float[1,1,2,2] b) => (float[1,2,1] y) {
        y = com.microsoft.MultiHeadAttention<num_heads = 1, unidirectional = 1>(q, q, v, , , b) }"""
    inputs = [f([[[0], [0]]]), f([[[1], [3]]]), f([[[[0, bias], [0, 0]]]])]
    case = write_case(tmp_path, graph, (inputs, [f(answer).reshape(1, 2, 1)]))
    opsieve.row("check", case, code=code)


@pytest.mark.parametrize(
    "mode, answer, code", [("linear", 2.053837, 0), ("linear", 2.054, 1), ("nearest", 2.053837, 1)]
)
def test_a_linear_resize_to_the_same_size_may_round(opsieve, tmp_path, mode, answer, code):
    graph = f'(float[2] x) => (float[2] y) {{ y = Resize<mode = "{mode}">(x, , s) }}'
    run = ([f([1, 2.0538373])], [f([1, answer])])
    opsieve.row("check", write_case(tmp_path, parse(graph, s=f([1])), run), code=code)


def test_our_scaled_sum_overflows_only_if_its_result_does(opsieve, tmp_path):
    graph = "(float[1] x) => (float y) { y = com.microsoft.DynamicQuantizeMatMul(x, w, s) }"
    model = parse(graph, w=i([2], np.uint8), s=f(0.25))
    row = opsieve.row("replay", write_case(tmp_path, model, ([f([-3e38])], [])), "--target", "sim")
    assert (row["verdict"], row["tight"]) == ("pass", 1)
