/* Compiles only if our declarations agree with ggml's own headers. */
#include <ggml-alloc.h>
#include <ggml-backend.h>

#define GGML_TENSOR struct ggml_tensor
#define GGML_OPTIONS struct ggml_init_params
#define GGML_TRAITS struct ggml_type_traits
#include "fuzz/targets/ggml/api.h"

#define HAS_TYPE(Result, name, ...)                                                                \
    _Static_assert(__builtin_types_compatible_p(__typeof__(ggml_##name), Result(__VA_ARGS__)),     \
                   #name " has another type");
GGML_FUNCTIONS(HAS_TYPE)

#define HAS_VALUE(ours, theirs, value)                                                             \
    _Static_assert((int)(ours) == (int)(theirs), #theirs " differs");
GGML_CONSTANTS(HAS_VALUE)

#define HAS_PLACE(Ours, Theirs, field)                                                             \
    _Static_assert(offsetof(Ours, field) == offsetof(Theirs, field), #field " lies elsewhere")
HAS_PLACE(Operand, GGML_TENSOR, buffer);
HAS_PLACE(Operand, GGML_TENSOR, nb);
HAS_PLACE(Operand, GGML_TENSOR, src);
HAS_PLACE(Operand, GGML_TENSOR, view_offs);
HAS_PLACE(Operand, GGML_TENSOR, name);
HAS_PLACE(TypeTraits, GGML_TRAITS, type_size);
HAS_PLACE(TypeTraits, GGML_TRAITS, to_float);
HAS_PLACE(ContextOptions, GGML_OPTIONS, no_alloc);
_Static_assert(sizeof(ContextOptions) == sizeof(GGML_OPTIONS), "the options differ");
