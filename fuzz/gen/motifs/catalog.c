/* The patterns follow the optimizers of ONNX Runtime, OpenVINO and TensorRT, and the passes of
 * onnxscript, onnxoptimizer and onnxslim. */
#include "fuzz/gen/motifs/catalog.h"

#include "base/arena.h"

/* clang-format off */
const Motif motifs[] = {
    /* Products */
    {"dense layer", 16, "<matrices> <matmul> <bias> {<activation>|<activation>|<gelu>|}"},
    {"product and activation", 4, "take[2,2]; {~Gemm(x);|<matmul>} <activation>"},
    {"scaled product", 8,
     "<matrices> {{Mul|Div}(x, <scalar>); <matmul>|<matmul> {Mul|Div}(x, <scalar>);"
     "|MatMul(x, {Mul|Div}(factor[last, N], <scalar>));|<matmul> Mul(x, weight[last]);}"},
    {"product and BatchNormalization", 4,
     "take[2,3]; {<matmul>|<matmul>|~Gemm(x);} {Reshape(x, [same]);||} <batch_norm>"},
    {"Gemm and sum", 4,
     "take[2,2]; Gemm(x, weight[last, N]{, weight[N]||}); {Sum|Add}(x, {input[same]|weight[last]});"},
    {"transposed Gemm", 6,
     "take[2,2]; {Gemm(Transpose(x, perm=[swap]), weight[x.0, N]{, weight[N]|})"
     "|Gemm(x, Transpose(factor[N, last], perm=[swap]){, weight[N]|})"
     "|Transpose(Gemm(x, factor[last, N]), perm=[swap])|~Gemm(~Transpose(x))};"},
    {"transposed MatMul", 6,
     "take[2,4]; {Transpose(x, perm=[{swap|swap|shuffle}]); MatMul(x, factor[last, N]);"
     "|MatMul(x, Transpose({x|factor[same]}, perm=[swap]));"
     "|<matmul> Transpose(x, perm=[swap]);} {Mul(x, <scalar>);|}"},
    {"reshaped MatMul", 3,
     "take[3,3]; y = x; Reshape(x, [-1, last]); <matmul> {<bias>|} Reshape(x, [y.lead, last]);"},
    {"products of one input", 3,
     "<matrices> y = x; <matmul> {<bias>|} {Add|Mul}(x, MatMul(y, weight[y.last, x.last]));"},
    {"low-rank update", 2,
     "<matrices> Add(MatMul(x, weight[last, N]),"
     "               MatMul(Mul(MatMul(x, weight[last, R]), <scalar>), weight[R, N]));"},
    {"Gemm and constants", 4,
     "take[2,2]; {~Gemm(x)|Gemm(x, weight[last, N]{, weight[N]|, 0[N]|})}; {Reshape(x, [1, same]);||}"
     "{Mul|Add}(x, {weight[last]|<scalar>});"},
    {"Gemm, Reshape and a constant", 3,
     "input[A, K]; Gemm(x, weight[A, K]{, weight[A]|}{, transB=1|, transB=1, beta=0.5});"
     "Reshape(x, [{A, A, 1|1, A, A|A, 1, A}]); {Mul|Add}(x, weight[A]);"},
    {"product between reshapes", 3,
     "input[A, B, K]; MatMul(Reshape(x, [{A*B|B, A|1, A, B}, K]),"
     "                       {weight[K, N]|Reshape(factor[{N, K|1, K, N}], [K, N])});"
     "Reshape(x, [A, B, N]);"},
    {"query, key and value", 2,
     "take[{3,3|2,3}]; Add(Mul(MatMul(x, weight[last, N]), MatMul(x, weight[last, N])),"
     "                     MatMul(x, weight[last, N]));"},
    {"feed-forward", 3, "<matrices> <matmul> {<bias>|} {<activation>|<swish>} <matmul> {<bias>|}"},
    {"packed product and bias", 3,
     "take[2,3]; ~com.microsoft.MatMulNBits(x); {<bias>|<bias>|Add(x, input[same]);} {<activation>||}"},

    /* Convolutions and pools */
    {"convolution and BatchNormalization", 8,
     "<image> {<conv>|<conv>|~ConvTranspose(x);} <batch_norm> {<activation>|}"},
    {"convolution and constants", 10,
     "<image> {<conv>|<conv>|~ConvTranspose(x);} <Arithmetic>(x, {divisor<by_channel>|"
     "divisor<by_channel>|<scalar>}); {Add(x, weight<by_channel>);||} {<activation>|}"},
    {"convolution and activation", 5, "<image> {<conv>|<conv>|~ConvTranspose(x);} <activation>"},
    {"convolution and a constant along another axis", 4,
     "input[N, C, C, C]; {<pointwise_conv>|<pointwise_conv>|ConvTranspose(x, weight[C, C, 1, 1])};"
     "{Mul|Add|Div}(x, divisor[{C|C, 1|1, 1, C|C, 1, 1, 1}]);"},
    {"convolution with a bias of 0", 1,
     "<image> Conv(x, weight[M, channels, kernel], 0[M]{, auto_pad=SAME_LOWER|});"},
    {"scaled convolution", 3, "<image> <Arithmetic>(x, {divisor<by_channel>|<scalar>}); <conv>"},
    {"residual", 5,
     "<image> {Add|Add|Sum|Mul}(<pointwise_conv>, {x|input[same]|<pointwise_conv>}); {<activation>|}"},
    {"residual with a bias", 3,
     "input[N, C, W{||, H|, H, D}]; Add(Conv(x, weight[C, C, flat], weight[C]), {x|input[same]});"
     "{<activation>|<activation>|}"},
    {"convolutions in a row", 5,
     "take[4,4]; <conv> {<activation>|<pool>|~Resize(x);|<batch_norm>|Concat(x, x, axis=1);}"
     "{<conv>|<pool>|Global{Average|Max}Pool(x);|Transpose(x, perm=[channels_last]);}"},
    {"split convolutions", 2,
     "input[n, 2*C, H, W]; a, b = Split(x, [C, C], axis=1);"
     "Concat(Conv(a, weight[M, C, 1, 1]), Conv(b, weight[M, C, 1, 1]), axis=1);"},
    {"padded window", 12,
     "take[{4,4|3,4}]; Pad(x, [borders]{||, 0|, 0}); {Cast(x, to=own);|||||}"
     "{<conv>|<pool>|<pool>|~ConvTranspose(x);}"},
    {"window after a Pad of some axes", 2,
     "take[4,4]; Pad(x, [{1, 2|0, 1}], {_|0}, [{2|-1}]); {<conv>|<pool>}"},
    {"pool as a reduction", 2,
     "<image> {Reduce{Mean|Max|Sum}(x, [spatial])|Global{Average|Max}Pool(x)};"
     "{Flatten(x); <matmul>|~<Reshaper>(x);|}"},
    {"squeeze and excite", 1,
     "<image> y = x; GlobalAveragePool(x); Mul(y, {Sigmoid|HardSigmoid}(<pointwise_conv>));"},

    /* Normalizations */
    {"LayerNormalization", 14, "<rows> <standardize> {<affine>|<affine>|<affine>|}"},
    {"LayerNormalization between casts", 3,
     "<rows> Cast(x, to=real); <standardize> {Cast(x, to=own); <affine>|<affine> Cast(x, to=own);}"},
    {"RMSNormalization", 10,
     "<rows> {<rms_norm>|<rms_norm>|Cast(x, to=real); <rms_norm> Cast(x, to=own);}"
     "Mul(x, weight[span]);"},
    {"residual and normalization", 6,
     "take[{3,3|2,4}]; {<bias>|} Add(x, input[same]); {<layer_norm>|<layer_norm>|~<Norm>(x);}"},
    {"embeddings and normalization", 1,
     "take[3,3]; Add(x, Gather(weight[4, last], int64:1[x.0, x.1])); <layer_norm>"},
    {"embeddings before attention", 2,
     "Gather(float32:weight[3, H*2], int64:flags[1, S]); Add(x, weight[same]);"
     "Add(x, Gather(weight[2, H*2], int64:flags[1, S]));"
     "LayerNormalization(x, weight[last], weight[last]);"
     "com.microsoft.Attention(x, weight[last, H*6], weight[H*6], int32:flags[1, S], num_heads=[H]);"},
    {"product and residual normalization", 3,
     "factor[b, s, K]; <matmul> <bias>"
     "com.microsoft.Skip{LayerNormalization(x, input[same], weight[last], weight[last])"
     "|LayerNormalization(input[same], x, weight[last])|SimplifiedLayerNormalization(x, input[same], weight[last])};"},
    {"variance by moments", 2,
     "<rows> m = ReduceMean(x, [tail]); d = Sub(x, m);"
     "v = Add(Sub(ReduceMean(Mul(x, x), [tail]), Mul(m, m)), 1e-3); <divide_by_root>"},
    {"epsilon outside the root", 2,
     "<rows> d = Sub(x, ReduceMean(x, [tail]));"
     "Div(d, Add(Sqrt(ReduceMean(<square>, [tail])), <epsilon>));"},
    {"L2 normalization", 4,
     "<rows> d = x; {v = {Add|Max}(ReduceSum(<square>, [tail]), <epsilon>); <divide_by_root>"
     "|Div(x, {Clip|Max|Add}(ReduceL2(x, [tail]), <epsilon>));}"},
    {"GroupNormalization", 4,
     "input[n, G*C, H{, W|}]; y = x; Reshape(x, [0, G, -1]); InstanceNormalization(x, 1[G], 0[G]);"
     "Reshape(x, {[y.same]|Shape(y)}); Mul(x, weight<by_channel>); Add(x, weight<by_channel>);"},
    {"normalization and its neighbours", 4,
     "take[3,4]; {<Arithmetic>(x, <operand>);|} ~<Norm>(x); {<activation>|<Arithmetic>(x, <operand>);}"},

    /* Activations */
    {"Gelu", 7, "<reals> {<bias>||} <gelu>"},
    {"Gelu by tanh", 5, "<reals> {<bias>||} <tanh_gelu>"},
    {"Swish", 6, "<reals> {<swish>|<swish>|Div(x, Add(Exp({Neg(x)|Neg(Mul(x, <scalar>))}), 1));}"},
    {"gated unit", 2,
     "input[n, 2*D]; {x, y = Split(x, [D, D], axis=[-1]);"
     "|y = Slice(x, [D], [end], [1]); Slice(x, [0], [D], [1]);} {<swish>|<gelu>|Sigmoid(x);} Mul(x, y);"},
    {"HardSwish and HardSigmoid", 5,
     "<reals> h = {Clip(Add(x, 3), 0, 6)|Min(Relu(Add(x, 3)), 6)|Min(Max(Add(x, 3), 0), 6)};"
     "{Div(h, 6)|Mul(h, 0.16666667)|Div(Mul(x, h), 6)|Mul(Mul(x, h), 0.16666667)|Mul(x, Div(h, 6))};"},
    {"x times HardSigmoid", 1, "<reals> Mul(x, HardSigmoid(x, alpha=0.16666667, beta=0.5));"},
    {"Softplus and Mish", 3,
     "<reals> p = {Log(Add(Exp(x), 1))|Log(Add(Exp(x), 1))|Softplus(x)}; {Mul(x, Tanh(p));|p;}"},
    {"LeakyRelu and PRelu", 5,
     "<reals> a = {0.1|0.01|<scalar>|weight[last]}; {Max(x, Mul(x, a))"
     "|Where(Greater(x, 0), x, Mul(x, a))|Sub(Relu(x), Mul(Relu(Neg(x)), a))"
     "|Add(Relu(x), Mul(Neg(Relu(Neg(x))), a))|Add(Relu(x), Mul(Mul(Sub(x, Abs(x)), a), 0.5))};"},
    {"Softmax", 4, "<rows> <softmax> {Log(x);||}"},
    {"Softmax and its neighbours", 4,
     "<rows> {{Add|Mul|Div}(x, <operand>);|} Softmax(x, axis=[axis]); {Log(x);|ArgMax(x, axis=[axis]);|}"},
    {"monotone function and ArgMax", 4,
     "{<rows> {Exp|Tanh|Sigmoid|Relu|Floor}(x);|take_positive[1,3]; {Log|Sqrt}(x);"
     "|<rows> {Softmax|LogSoftmax}(x, axis=[{axis|axis|0}]);} Arg{Max|Max|Min}(x, axis=[axis]);"},
    {"bounds in a row", 9,
     "<numbers> {Relu(x); <clip>|Relu(x); <clip>|<clip> {<clip>|Relu(x);}|Relu(Relu(x));"
     "|Min(Max(x, {0|-1|<scalar>}), {6|1|<scalar>});|Max(Min(x, {6|<scalar>}), {0|<scalar>});}"},

    /* Attention */
    {"attention", 6,
     "input[b, H, s, D]; v = factor[b, H, t, D]; {Mul(x, 0.5);||}"
     "MatMul(x, {Transpose(factor[b, H, t, D], perm=[swap])|factor[b, H, D, t]}); <attend>"},
    {"attention with its heads", 3,
     "factor[b, s, H*D]; y = x; h = [0, 0, H, D]; w = weight[H*D, H*D];"
     "q = Transpose(Reshape({y|Add(MatMul(y, w), weight[last])}, h), perm=[0, 2, 1, 3]);"
     "k = Transpose(Reshape(Add(MatMul(y, weight[H*D, H*D]), weight[last]), h), perm=[0, 2, 3, 1]);"
     "v = Transpose(Reshape(Add(MatMul(y, weight[H*D, H*D]), weight[last]), h), perm=[0, 2, 1, 3]);"
     "MatMul(q, k); <attend> Reshape(Transpose(x, perm=[0, 2, 1, 3]), [0, 0, H*D]);"},
    {"encoder layer", 10,
     "float32:factor[b, s, H*4]; y = LayerNormalization(x, weight[last], weight[last]); h = [0, 0, H, 4];"
     "q = Transpose(<projection>, perm=[0, 2, 1, 3]); k = Transpose(<projection>, perm=[0, 2, 3, 1]);"
     "v = Transpose(<projection>, perm=[0, 2, 1, 3]);"
     "m = Cast(Unsqueeze(Unsqueeze(int64:flags[b, s], [1]), [2]), to=own);"
     "Softmax(Add(Div(MatMul(q, k), 2), Mul(Sub(1, m), -10000)), axis=3);"
     "Reshape(Transpose(MatMul(x, v), perm=[0, 2, 1, 3]), [0, 0, H*4]);"
     "Add(y, Add(MatMul(x, weight[last, last]), weight[last]));"},
    {"rotary embedding", 2,
     "input[b, H, s, 2*D]; {p, q = Split(x, [D, D], axis=[-1]);"
     "|p = Slice(x, [0], [D], [3]); q = Slice(x, [D], [end], [3]);}"
     "Add(Mul(x, factor[1, 1, s, last]), Mul(Concat(Neg(q), p, axis=[-1]), factor[1, 1, s, last]));"},
    {"repeated heads", 1,
     "input[B, H, S, D]; Reshape(Expand(Unsqueeze(x, [2]), [B, H, 2, S, D]), [B, 2*H, S, D]);"},

    /* Algebra */
    {"neutral operand", 12,
     "<numbers> {~(x);|} {Add(x, 0)|Add(0, x)|Sub(x, 0)|Mul(x, 1)|Mul(1, x)|Div(x, 1)|Pow(x, 1)"
     "|Add(x, 0[last])|Mul(x, 1[same])|Max(x, -inf)|Min(x, +inf)};"},
    {"epsilon that matters", 2,
     "take_zeros[0,3]; {Add|Sub}(Abs(x), {1e-8|1e-9|1e-12}); {Log|Reciprocal|Sign}(x);"},
    {"a function twice", 2,
     "<reals> {Ceil(Ceil(x))|Floor(Floor(x))|Round(Round(x))|Sign(Sign(x))|Abs(Abs(x))};"},
    {"equal constants", 3,
     "number:input[A, A]; {Add(Mul(x, 2[A]), 2[{A|A, 1|1, A}])|Div(Add(x, 1), Mul(Add(x, 0), -0))"
     "|Add(Mul(x, 3[A]), Cast(number:3[A], to=own))};"},
    {"absorbing operand", 5,
     "<numbers> {Mul(x, 0)|Mul(x, 0[same])|Pow(x, 0)|Sub(0, x)|Mul(x, -1)|Div(0, x)|Pow(1, x)"
     "|{Sub|Div|Add|Max|Min|<Comparison>}(x, x)};"},
    {"reciprocal", 6,
     "<numbers> y = {factor[same]|<Unary>(input[same])|divisor[last]};"
     "{Mul(Div(1, x), y)|Mul(Div(1, x), y)|Mul(y, Reciprocal(x))|Mul(y, Pow(x, -1))|Div(y, Div(1, x))};"},
    {"negation", 3,
     "<numbers> y = input[same]; {Add(x, Neg(y))|Add(x, Mul(y, -1))|Sub(x, Neg(y))|Neg(Sub(x, y))"
     "|Neg(Neg(x))|Abs({Neg|Abs|Relu}(x))|Mul(Neg(x), Neg(y))};"},
    {"powers", 4,
     "take_positive[1,3]; {Pow(x, {2|0.5|-1|3|-0.5|-2})|Pow(Sqrt(x), 2)|Sqrt(Mul(x, x))"
     "|Pow(Pow(x, 2), 0.5)|Exp(Log(x))|Log(Exp(x))|Reciprocal({Sqrt|Reciprocal}(x))};"},
    {"constants in a row", 8,
     "<numbers> <Binary>(x, <operand>); <Binary>(x, <operand>); {<Arithmetic>(x, <operand>);|}"},
    {"common factor", 2,
     "<numbers> c = <operand>; {Add|Sub}({Mul|Div}(x, c), Mul({x|input[same]}, {c|<operand>}));"},
    {"rounding", 2, "<reals> {Div|Mul|Add}(x, <scalar>); {Floor|Ceil|Round}(x); {Cast(x, to=integer);|}"},
    {"elementwise chain", 4, "<reals> <Arithmetic>(x, <operand>); <activation> ~<Binary>(x); {~<Unary>(x);|}"},
    {"negated condition", 4,
     "<numbers> c = {bool:input[same]|<Comparison>(x, <operand>)};"
     "{Where(Not(c), x, <operand>)|Where(Not(c), x, <operand>)|Not(Not(c))|{And|Or|Xor}(Not(c), c)};"},
    {"selection", 3,
     "<numbers> y = <operand>; {Where(<Comparison>(x, y), x, y)|Where(bool:input[same], x, x)"
     "|Mul(x, Cast(<Comparison>(x, y), to=own))|Where(IsNaN(x), 0, x)};"},
    {"common subexpression", 6,
     "<numbers> <Binary>({<Arithmetic>(x, 2), <Arithmetic>(x, 2)|Mul(x, <operand>), Mul(x, <operand>)"
     "|LeakyRelu(x, alpha=0.1), LeakyRelu(x, alpha=0.1)|Softmax(x, axis=[axis]), Softmax(x, axis=[axis])"
     "|ReduceSum(x, [axis]), ReduceSum(x, [axis])|Clip(x, 0, 2), Clip(x, 0, 2)"
     "|Transpose(x, perm=[shuffle]), Transpose(x, perm=[shuffle])});"},
    {"one operand in two places", 3,
     "<numbers> c = {0|1|2}; <Binary>({Clip(x, c), Clip(x, _, c)|Sub(x, c), Sub(c, x)"
     "|Max(x, c), Min(x, c)});"},
    {"constant operands", 6, "number:weight[{N|M, N|1, C, H, W}]; ~(x); {~(x);|} <Binary>(x, input[same]);"},

    /* Conditions */
    {"constant Where", 3, "<anything> Where({0|1|1[last]|0[same]|weight[same]}, x, input[same]);"},
    {"constant If", 6,
     "<numbers> c = {0|1|1[1]|<Comparison>(Size(x), 4)|Equal(Gather(Shape(x), 0), 1)|Not(bool:1)};"
     "If(c, {<Unary>(x)|Identity(x)|Add(x, weight[last])}, {<Unary>(x)|Mul(x, <operand>)}); {~(x);|}"},
    {"across a subgraph", 10,
     "take_freely[{4,4|2,4}]; {~<Mover>(x);||} ~{If|If|If|Loop}(x); {~Transpose(x);|~<Mover>(x);|}"
     "~{<Spatial>|<Spatial>|<AlongAxes>|MatMul|}(x);"},

    /* Values that a fast path forgets */
    {"edge values", 10, "{number:|}take_edges[{0,2|1,4}]; {~(x);|~(x);|~<Reduce>(x);|~<Binary>(x);|~Cast(x);}"},
    {"the sign of a zero", 5,
     "take_zeros[0,3]; {~(x);|~{<Mover>|Where|<Binary>|Neg|Abs|Floor|Ceil|Round|Cast}(x);"
     "|Where(bool:input[same], {x, 1|1, x});|{Add|Sub|Mul}(x, {0|1|-1});} {Reciprocal(x)|Div(1, x)};"},

    /* Casts */
    {"casts in a row", 12,
     "<anything> Cast(x, to=any); {Cast(x, to=any);||} Cast(x, to={own|own|any|bool});"},
    {"operator between casts", 6,
     "<numbers> Cast(x, to={real|number}); ~{<Mover>|<Binary>|<Unary>|<Reduce>|MatMul|}(x);"
     "Cast(x, to=own);"},
    {"cast weights", 2,
     "<matrices> MatMul(x, {Cast(real:weight[last, N], to=own)"
     "|Mul(Sub(Cast(byte:weight[last, N], to=own), {3|weight[1, N]}), {0.02|divisor[1, N]})});"},

    /* Layout */
    {"Transpose before anything", 20,
     "<result> ~Transpose(x); ~{<Spatial>|<Spatial>|<AlongAxes>|<AlongAxes>|}(x);"},
    {"Transposes around anything", 16,
     "<result> Transpose(x, perm=[shuffle]);"
     "~{<AlongAxes>|<AlongAxes>|<Spatial>|<Binary>|Where||}(x); Transpose(x, perm=[unshuffle]);"},
    {"channels last", 5,
     "<image> Transpose(x, perm=[channels_first]); {<conv>|<pool>|~<Spatial>(x);|~<Norm>(x);}"
     "{<activation>|} Transpose(x, perm=[channels_last]);"},
    {"transposed operands", 5,
     "number:take[2,4]; y = input[same]; p = Transpose(x, perm=[shuffle]);"
     "q = {Transpose(y, perm=[shuffle])|Transpose(y, perm=[shuffle])|divisor[p.last]};"
     "{<Binary>(p, q)|Concat(p, q, axis=[axis])|Where(Less(p, q), p, q)}; {Transpose(x, perm=[unshuffle]);|}"},
    {"movers in a row", 12, "<anything> ~<Mover>(x); ~<Mover>(x); {~<Mover>(x);|}"},
    {"a mover twice", 8,
     "<anything> {~Reshape(~Reshape(x))|~Transpose(~Transpose(x))|~Slice(~Slice(x))|~Pad(~Pad(x))"
     "|~Concat(~Concat(x))|~Gather(~Gather(x))|~Expand(~Expand(x))|~Tile(~Tile(x))"
     "|~Squeeze(~Unsqueeze(x))|~Unsqueeze(~Squeeze(x))};"},
    {"Reshape that copies an extent", 3,
     "any:input[A, B, C]; {Reshape(x, [{B, A*C|A*B, C|C, B, A}]);|Flatten(x, axis=2);|Unsqueeze(x, [0]);}"
     "Reshape(x, [{0, -1|-1, 0|0, 0, -1|0, 1, -1}]);"},
    {"axes of one in a row", 4,
     "{<anything> ~Unsqueeze(~Unsqueeze(x));|any:input[1, A, 1, {1|B}];"
     "Squeeze(x, [{0|2}]); {Squeeze(x, [{0|1|-1}]);|Squeeze(x);|Reshape(x, [-1]);}}"},
    {"slices in a row", 4,
     "any:input[6, {5|n}]; Slice(x, [{1|2|-4}], [{5|-1|end}], [0]{, [1]|, [2]|});"
     "Slice(x, [{0|1}], [{2|-1|end}], [{0|1|1|-2}]{, [1]|});"},
    {"Transposes around a Reshape", 2,
     "any:input[A, {1|B}, C]; Transpose(x, perm=[shuffle]);"
     "{Reshape(x, [{1, same|same, 1|x.0, -1}]); ~Transpose(x);|}"},
    {"a scatter over everything", 3,
     "number:input[3, {N|n}]; i = {Range(int64:0, 3, 1)|Range(0, Gather(Shape(x), 0), 1)};"
     "ScatterND(x, Unsqueeze(i, [-1]), input[same]{|, reduction=add|, reduction=mul});"},
    {"Resize that keeps the size", 1, "<image> Resize(x, _, {[ones]|_, [same]});"},
    {"a mover and anything", 8, "<result> ~<Mover>(x); ~(x);"},
    {"operator between reshapes", 5,
     "<rows> y = x; ~<Reshaper>(x); ~{<Unary>|<Binary>|Softmax|<Norm>}(x); Reshape(x, [y.same]);"},
    {"move that does nothing", 10,
     "<anything> {~(x);|} {Reshape(x, [same])|Reshape(x, [zeros])|Expand(x, [{same|ones|1}])"
     "|Tile(x, [ones])|Slice(x, [0], [{end|extent}], [axis]{, [1]|})|Slice(x, [zeros], [same])"
     "|Pad(x, [zeros, zeros])|Transpose(x, perm=[every])|Concat(x, axis=[axis])|Cast(x, to=own)"
     "|Dropout(x)|Identity(Identity(x))|Squeeze(Unsqueeze(x, [axis]), [axis])"
     "|Concat(x, weight[lead, 0], axis=[-1])|Split(x, [extent], axis=[axis])};"},
    {"padding cut off", 2, "<numbers> y = x; Pad(x, [margins]); Slice(x, [ones], [y.same]);"},
    {"reversal", 2, "<anything> Slice(x, [-1], [-1000], [axis], [-1]); {~Slice(x);|~(x);}"},
    {"parts joined again", 6,
     "any:input[{n, A*3|n, A*3, A*3}]; {a, b = Split(x, [A, A*2], axis=[-1]);"
     "|a = Slice(x, [0], [A], [-1]); b = Slice(x, [A], [end], [-1]);"
     "|a = Slice(x, [0], [A], [1]); b = Slice(x, [A], [end], [1]);}"
     "Concat({a, b|b, a|a, a, b, b}, axis=[{-1|-1|1}]);"},
    {"joined and parted", 4,
     "<anything> y = x; Concat(x, {input|weight}[same], axis=[axis]);"
     "{Slice(x, [0], [y.extent], [axis]);|a, x = Split(x, [y.extent, y.extent], axis=[axis]);"
     "|~Gather(x);|<Reduce>(x, [axis]);}"},
    {"gathers as a split", 4,
     "number:input[n, 3{, W|}]; a = Gather(x, {0|[0]}, axis=1); b = Gather(x, {1|[1]}, axis=1);"
     "c = {Gather(x, {2|[2]}, axis=1)|Slice(x, [2], [3], [1])}; {Add(Mul(a, b), c);|}"},
    {"gather as a slice", 3,
     "any:input[5{, n|}]; Gather(x, {Range(int64:{0|1}, {3|5}, {1|2})|[0, 1, 2, 3, 4]|[1, 2, 3]|[0]});"},
    {"gather over a range", 3,
     "any:input[n, m]; Gather(x, Range(int64:{0|0|1}, Gather(Shape(x), {0|0|1}), {1|1|2}){|, axis=0|, axis=1});"},
    {"Unsqueeze and Gather", 2, "<anything> Gather(Unsqueeze(x, [axis]), 0, axis=[axis]);"},
    {"stacked", 3,
     "<numbers> u = Unsqueeze(x, [0]); Concat(u, {u|Unsqueeze(input[same], [0])}, axis=0);"
     "{Reduce{Max|Min|Sum|Mean}(x, [0]{, keepdims=0|});|}"},
    {"broadcast first", 5,
     "<numbers> {<Binary>(x, Expand(divisor[{last|1}], {[x.same]|Shape(x)}))"
     "|~{<Binary>|<Unary>|<Reduce>|MatMul}({Expand(x, [2, same])|~Tile(x)})"
     "|<Binary>(x, Cast(ConstantOfShape(Shape(x)), to=own))};"},
    {"DepthToSpace", 3,
     "any:input[N, 4*C, H, W]; {Transpose(Reshape(x, [N, 2, 2, C, H, W]), perm=[0, 3, 4, 1, 5, 2])"
     "|Transpose(Reshape(x, [N, C, 2, 2, H, W]), perm=[0, 1, 4, 2, 5, 3])}; Reshape(x, [N, C, 2*H, 2*W]);"},
    {"SpaceToDepth", 2,
     "any:input[N, C, 2*H, 2*W]; Reshape(x, [N, C, H, 2, W, 2]);"
     "Transpose(x, perm=[{0, 3, 5, 1, 2, 4|0, 1, 3, 5, 2, 4}]); Reshape(x, [N, 4*C, H, W]);"},
    {"SpaceToDepth by slices", 3,
     "input[n, C, 2*H, 2*W]; e = [end, end]; a = [2, 3]; t = [2, 2];"
     "p = Slice(x, [0, 1], e, a, t); q = Slice(x, [1, 0], e, a, t);"
     "Concat(Slice(x, [0, 0], e, a, t), {p, q|q, p}, Slice(x, [1, 1], e, a, t), axis=1);"},
    {"shuffled channels", 2,
     "input[n, G*C, H, W]; Transpose(Reshape(x, [-1, G, C, H, W]), perm=[0, 2, 1, 3, 4]);"
     "Reshape(x, [-1, G*C, H, W]);"},
    {"upsampling", 3,
     "input[N, H, W, C]; {Reshape(Mul(Reshape(x, [N, H, 1, W, 1, C]), 1[1, 1, 2, 1, 2, 1]),"
     " [N, 2*H, 2*W, C])|Resize(Resize(x, _, [1, 1, 2, 1]), _, [1, 1, 1, 2])|~Resize(~Resize(x))};"},

    /* Reductions */
    {"reductions in a row", 5,
     "number:take[2,4]; {ReduceSum(ReduceSum(x, [axis]), [0])|ReduceMean(ReduceMean(x, [axis]), [0])"
     "|ReduceMax(ReduceMax(x, [axis], keepdims=0), [0], keepdims=0)|~<Reduce>(~<Reduce>(x))};"},
    {"reduction and its shape", 5,
     "number:take[2,4]; {Unsqueeze(<Reduce>(x, [axis], keepdims=0), [axis])"
     "|Reshape(<Reduce>(x, [-1], keepdims=0), [x.lead, 1])|Squeeze(<Reduce>(x, [axis]), [axis])"
     "|~<Reduce>(~<Reshaper>(x))};"},
    {"decomposed reduction", 3,
     "<rows> d = x; {Sqrt(ReduceSum(<square>, [tail]))|ReduceSum(Abs(x), [tail])"
     "|Log(ReduceSum(Exp(x), [tail]))|Div(ReduceSum(x, [axis]), <scalar>)"
     "|ReduceSum(Mul(x, weight[last]), [-1])};"},

    /* Shapes */
    {"shape from its parts", 10,
     "any:take[2,4]; h = Shape(x); a = {Unsqueeze(Gather(h, 0), [0])|Gather(h, [0])|Slice(h, [0], [1])};"
     "b = {Unsqueeze(Gather(h, 1), [0])|Slice(h, [1], [2])|[1]|Mul(Gather(h, [1]), 1)};"
     "Reshape({x|x|input[same]|~<Unary>(x)}, Concat({a, b, [-1]|a, [-1]|b, a, [-1]|[-1], b}, axis=0));"},
    {"shape of another value", 3,
     "any:input[n, m]; h = Shape(input[{m, n|n, m}]);"
     "Reshape(x, Concat(Unsqueeze(Gather(h, {0|-2}), [0]), Unsqueeze(Gather(h, {1|-1}), [0]), axis=0));"},
    {"part of a shape", 3,
     "any:take[2,4]; h = {Shape(x)|Shape(x, start=1)|Shape(x, end=[-1])};"
     "{Gather(h, {0|-1|[0, -1]})|Slice(h, [{0|1|-1}], [{end|-1|1}])|Slice(h, [-1], [-100], [0], [-1])};"},
    {"shape of a result", 4,
     "<anything> y = x; ~{Cast|<Mover>|<Binary>|}(x); h = {Shape(x)|Shape(x)|Size(x)};"
     "{Reshape(x, h)|Cast(h, to=own)|~{Gather|Slice|ReduceProd}(h)|Expand(weight[], h)};"},

    /* Quantization */
    {"quantized pairs", 5, "<reals> <requantize> {<quantize>|<requantize>|}"},
    {"bounds before quantization", 4, "<reals> {Relu(x);|<clip>} <requantize>"},
    {"bounds that quantization has too", 3,
     "<reals> Clip(x, {0, 6|-3, 6|-6, 6}); QuantizeLinear(x, {0.02|0.01}, {0|0|3});"},
    {"levels and back", 3,
     "factor[A, B]; <levels> QuantizeLinear(DequantizeLinear(byte:input[same], s, z), s, z); {~(x);|}"},
    {"quantized selection", 3,
     "take[1,3]; <requantize> Where(bool:input[same], {x, <scalar>|<scalar>, x|x, -10000}); <quantize>"},
    {"quantized mover", 6,
     "take[{2,4|4,4}]; <requantize> ~{<Mover>|<Mover>|MaxPool|Resize}(x); {<quantize>|<requantize>|}"},
    {"quantized operator", 6,
     "take[{2,4|4,4}]; <requantize> {~{Sigmoid|LeakyRelu|Softmax|AveragePool|GlobalAveragePool|}(x)"
     "|{Add|Mul}(x, DequantizeLinear(byte:input[same], s, z))"
     "|Concat(x, DequantizeLinear(byte:input[same], s, z), axis=[axis])}; <requantize>"},
    {"quantized product", 5,
     "<matrices> {<requantize>|<requantize>|} MatMul(x, DequantizeLinear(byte:weight[last, N],"
     "{<weight_levels>|positive[N], 0[N], axis=1})); {<bias>|} {<requantize>|}"},
    {"quantized convolution", 3,
     "take[4,4]; <requantize> Conv(x, DequantizeLinear(byte:weight[M, channels, kernel],"
     "<weight_levels>)); {Relu(x);|} <requantize>"},
    {"integer product", 3,
     "float32:take[2,3]; q, s, z = DynamicQuantizeLinear(x);"
     "Cast(MatMulInteger(q, byte:weight[last, N], z{, {0|2}|}), to=float32);"
     "Mul(x, Mul(s, {0.02|positive[N]})); {<bias>|}"},
};
/* clang-format on */

const size_t motif_count = COUNT_OF(motifs);
