#include "fuzz/gen/motifs/catalog.h"

#include "base/arena.h"

/* clang-format off */
const Motif fragments[] = {
    /* Starts */
    {"anything", .text = "any:take_freely[{1,4|1,4|0,5}];"},
    {"numbers", .text = "number:take{|_freely}[{1,4|1,4|0,2}];"},
    {"reals", .text = "take[{1,4|2,3|0,2}];"},
    {"rows", .text = "take[{2,3|2,3|1,4}];"},
    {"matrices", .text = "take[{2,2|2,3|1,4}];"},
    {"image", .text = "take[{4,4|4,4|4,4|3,5}];"},
    {"result", .text = "take_freely[{4,4|2,4}]; {~(x);|~If(x);||}"},

    /* Names of operators */
    {"Arithmetic", .text = "{Add|Add|Mul|Mul|Sub|Div}"},
    {"Binary", .text = "{<Arithmetic>|<Arithmetic>|Max|Min}"},
    {"Unary", .text = "{Relu|Neg|Abs|Sigmoid|Tanh|Exp|Floor|Sign|Identity}"},
    {"Comparison", .text = "{Less|Greater|Equal|LessOrEqual|GreaterOrEqual}"},
    {"Reduce", .text = "Reduce{Mean|Sum|Max|Min|Mean|Sum|Prod|L1|L2|SumSquare|LogSumExp}"},
    {"Pool", .text = "{MaxPool|AveragePool|MaxPool|AveragePool|LpPool}"},
    {"Norm", .text = "{Layer|Instance|Group|Batch|RMS}Normalization"},
    {"Reshaper", .text = "{Reshape|Reshape|Flatten|Squeeze|Unsqueeze}"},
    {"Mover", .text = "{<Reshaper>|Transpose|Transpose|Slice|Gather|Concat|Split|Expand|Tile|Pad}"},
    {"Spatial", .text = "{Conv|ConvTranspose|<Pool>|Resize|Resize|GlobalAveragePool|DepthToSpace}"},
    {"AlongAxes", .text =
     "{<Reduce>|<Reduce>|Softmax|LogSoftmax|ArgMax|ArgMin|TopK|CumSum|<Norm>|<Mover>|<Mover>}"},

    /* Constants */
    {"epsilon", .text = "{1e-5|1e-6|1e-12|1e-3}"},
    {"scalar", .text = "{2|0.5|0.125|3|-1|divisor[]|divisor[]}"},
    {"by_channel", .text = "[{channels, flat|1, channels, flat}]"},
    {"operand", .text = "{<scalar>|divisor[last]|divisor[same]|factor[same]}"},

    /* Layers */
    {"clip", .text = "{Clip(x, 0, 6)|~Clip(x)|~Clip(x)};"},
    {"activation", .text =
     "{Relu(x);|Relu(x);|<clip>|<clip>|{Sigmoid|Tanh}(x);|~{LeakyRelu|HardSigmoid}(x);"
     "|~{Elu|Selu|Celu|Softplus|Softsign|ThresholdedRelu|HardSwish|Gelu|Mish|PRelu}(x);}"},
    {"matmul", .text = "MatMul(x, weight[last, {M|N}]);"},
    {"bias", .text = "Add(x, weight[last]);"},
    {"affine", .text = "Mul(x, weight[span]); {Add(x, weight[span]);|Add(x, weight[span]);|}"},
    {"conv", .text =
     "{~Conv(x)|Conv(x, weight[M, channels, kernel]{, weight[M]|})"
     "|Conv(x, weight[M, channels, kernel]{, weight[M]|}{, auto_pad=SAME_UPPER|})"
     "|Conv(x, weight[channels, 1, kernel]{, weight[channels]|}, group=[channels])};"},
    {"pointwise_conv", .text = "Conv(x, weight[channels, channels, flat]{, weight[channels]|})"},
    {"batch_norm", .text =
     "BatchNormalization(x, weight[channels], weight[channels], weight[channels],"
     "                   positive[channels]);"},
    {"pool", .text = "{~<Pool>(x)|<Pool>(x, kernel_shape=[kernel])};"},

    /* Decomposed operators, as exporters write them */
    {"square", .text = "{Pow(d, 2)|Pow(d, 2)|Mul(d, d)}"},
    {"divide_by_root", .text =
     "{Div(d, Sqrt(v))|Div(d, Sqrt(v))|Div(d, Sqrt(v))|Mul(d, Reciprocal(Sqrt(v)))"
     "|Mul(d, Div(1, Sqrt(v)))|Mul(d, Pow(v, -0.5))};"},
    {"standardize", .text =
     "m = ReduceMean(x, [tail]); d = Sub(x, m); v = Add(ReduceMean(<square>, [tail]), <epsilon>);"
     "{|||d = Sub(x, m);} <divide_by_root>"},
    {"layer_norm", .text =
     "{<standardize> <affine>|<standardize> <affine>"
     "|LayerNormalization(x, weight[span]{, weight[span]|}, axis=[axis]);}"},
    {"rms_norm", .text =
     "d = x; v = Add(ReduceMean(<square>, [tail]), <epsilon>); <divide_by_root>"},
    {"gate_by_half", .text =
     "{Mul(Mul(x, g), 0.5)|Mul(Mul(x, 0.5), g)|Mul(x, Mul(g, 0.5))};"},
    {"gelu", .text =
     "g = Add(Erf({Div(x, 1.4142135381698608)|Mul(x, 0.7071067811865476)}), 1); <gate_by_half>"},
    {"tanh_gelu", .text =
     "u = {Mul(Add(x, Mul(Pow(x, 3), 0.044715)), 0.7978845608028654)"
     "|Mul(Mul(x, 0.7978845608028654), Add(Mul(Mul(x, 0.044715), x), 1))};"
     "g = Add(Tanh(u), 1); <gate_by_half>"},
    {"swish", .text = "Mul(x, Sigmoid({x|x|Mul(x, 1.702)|Mul(x, <scalar>)}));"},
    {"softmax", .text =
     "e = Exp({x|Sub(x, ReduceMax(x, [axis]))}); Div(e, ReduceSum(e, [axis]));"},
    {"projection", .text = "Reshape(Add(MatMul(y, weight[last, last]), weight[last]), h)"},
    {"attend", .text =
     "{Mul(x, 0.35);|Div(x, 2);|} {Add(x, input[x.0, 1, 1, last]);|Add(x, weight[x.-2, last]);|"
     "Where(bool:input[x.-2, last], x, {-10000|-inf});|} Softmax(x, axis=[-1]); MatMul(x, v);"},

    /* Quantization; s and z are the scale and the zero point in use */
    {"levels", .text = "s = {0.05|0.125|0.02|0.3}; z = {0|3|100|0};"},
    {"quantize", .text = "QuantizeLinear(x, s, z); DequantizeLinear(x, s, z);"},
    {"requantize", .text = "<levels> <quantize>"},
    {"weight_levels", .text = "{0.02|0.25}, {0|0|2}"},
};
/* clang-format on */

const size_t fragment_count = COUNT_OF(fragments);
