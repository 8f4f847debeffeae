/* A matrix that lies in the registers of a whole warp, and the product of such matrices.
 *
 * A fragment is made of tiles of 8 lines. Lane 4g+t has line g of each, and the t-th quarter of it.
 * For B, a line is a column. */
#pragma once

#include "gpu/ptx/machine/taint.h"

enum { MOST_MATRIX_ELEMENTS = 16 * 256 };

typedef enum {
    ELEMENT_UNSIGNED,
    ELEMENT_SIGNED,
    ELEMENT_F16,
    ELEMENT_BF16,
    ELEMENT_TF32,
    ELEMENT_F32,
    ELEMENT_F64
} ElementKind;

typedef enum { MATRIX_A, MATRIX_B, MATRIX_C } MatrixRole;

typedef struct {
    MatrixRole role;
    ElementKind kind;
    unsigned bits;
    unsigned lines;
    unsigned length; /* of a line */
    const Slot *slots;
    unsigned slot_count; /* any past those that it needs repeat them */
} Fragment;

static inline unsigned elements_a_register(const Fragment *fragment) {
    return MAX(1, 32 / fragment->bits);
}

/* The registers that hold it once. */
static inline unsigned fragment_registers(const Fragment *fragment) {
    return fragment->lines * fragment->length / WARP_THREADS / elements_a_register(fragment);
}

typedef struct {
    unsigned line;
    unsigned along;
} MatrixPlace;

/* Of a lane's element, counted through its registers. */
MatrixPlace fragment_place(const Fragment *fragment, unsigned lane, unsigned element);

typedef struct {
    Fragment a, b, c, d;
    bool saturates;
    bool counts_differences; /* of single bits: xor in the place of a product */
    int rounding;            /* of float64, as fesetround takes it */
} Product;

/* D = A B + C. Narrower floats are summed in float64 and rounded once, which a GPU does not do. */
void fragments_multiply(Warp *warp, const Product *product, uint32_t lanes);
