/* The words and symbols in a motif's lists, and its names of types. */
#include "fuzz/gen/motifs/instance.h"

#include <ctype.h>
#include <string.h>

/* A list while it is worked out, and the shape that its next word is about. */
typedef struct {
    Instance *instance;
    LaneShape shape;
    LaneShape list;
} Listing;

static void push_extent(Listing *listing, Extent extent) {
    if (listing->list.rank < MAX_RANK)
        listing->list.dims[listing->list.rank++] = extent;
    else
        listing->instance->builder->failed = true;
}

static void push(Listing *listing, int64_t number) {
    push_extent(listing, extent_fixed(number));
}

static void push_extents(Listing *listing, int first, int end) {
    bool fits = first >= 0 && end <= listing->shape.rank;
    listing->instance->builder->failed |= !fits;
    for (int axis = first; fits && axis < end; axis++)
        push_extent(listing, listing->shape.dims[axis]);
}

static void push_axes(Listing *listing, int first, int end) {
    for (int axis = first; axis < end; axis++)
        push(listing, axis);
}

static void push_copies(Listing *listing, int count, int64_t number) {
    while (count-- > 0)
        push(listing, number);
}

/* The axis that the word `axis` means, counted from the end. */
static int chosen_axis(const Listing *listing) {
    return listing->shape.rank > 0
               ? -1 - (listing->instance->axis_from_end - 1) % listing->shape.rank
               : -1;
}

static void push_shuffle(Listing *listing, bool inverse) {
    LaneShape *shuffle = &listing->instance->shuffle;
    if (shuffle->rank != listing->shape.rank) {
        for (shuffle->rank = 0; shuffle->rank < listing->shape.rank; shuffle->rank++) {
            int other = tape_below(listing->instance->builder->tape, shuffle->rank + 1);
            shuffle->dims[shuffle->rank] = shuffle->dims[other];
            shuffle->dims[other] = extent_fixed(shuffle->rank);
        }
    }
    for (int axis = 0; axis < shuffle->rank; axis++)
        for (int other = 0; other < shuffle->rank; other++)
            if (shuffle->dims[inverse ? other : axis].at[0] == (inverse ? axis : other))
                push(listing, other);
}

/* Pads for the axes from `first` on, which are often the same on every side. */
static void push_pads(Listing *listing, int first) {
    Tape *tape = listing->instance->builder->tape;
    int even = tape_below(tape, 3);
    for (int k = 0; k < 2 * listing->shape.rank; k++)
        push(listing, k % listing->shape.rank < first ? 0 : even > 0 ? even : tape_below(tape, 3));
}

/* A window that fits the spatial axes in every lane. */
static void push_kernel(Listing *listing) {
    int64_t size = 1 + tape_below(listing->instance->builder->tape, 3);
    for (int axis = 2; axis < listing->shape.rank; axis++) {
        int64_t least = listing->shape.dims[axis].at[LANE_MIN];
        push(listing, least >= size ? size : 1);
    }
}

#define WORDS(X)                                                                                   \
    X(same, push_extents(listing, 0, rank))                                                        \
    X(lead, push_extents(listing, 0, rank - 1))                                                    \
    X(last, push_extents(listing, rank - 1, rank))                                                 \
    X(channels, push_extents(listing, 1, 2))                                                       \
    X(extent, push_extents(listing, rank + axis, rank + axis + 1))                                 \
    X(span, push_extents(listing, rank + axis, rank))                                              \
    X(ones, push_copies(listing, rank, 1))                                                         \
    X(zeros, push_copies(listing, rank, 0))                                                        \
    X(flat, push_copies(listing, rank - 2, 1))                                                     \
    X(end, push(listing, INT64_MAX))                                                               \
    X(axis, push(listing, axis))                                                                   \
    X(tail, push_axes(listing, axis, 0))                                                           \
    X(every, push_axes(listing, 0, rank))                                                          \
    X(spatial, push_axes(listing, 2, rank))                                                        \
    X(swap, push_axes(listing, 0, rank - 2); push(listing, rank - 1); push(listing, rank - 2))     \
    X(channels_last, push(listing, 0); push_axes(listing, 2, rank); push(listing, 1))              \
    X(channels_first, push(listing, 0); push(listing, rank - 1); push_axes(listing, 1, rank - 1))  \
    X(shuffle, push_shuffle(listing, false))                                                       \
    X(unshuffle, push_shuffle(listing, true))                                                      \
    X(margins, push_pads(listing, 0))                                                              \
    X(borders, push_pads(listing, 2))                                                              \
    X(kernel, push_kernel(listing))

static void push_word(Listing *listing, const char *word) {
    int rank = listing->shape.rank;
    int axis = chosen_axis(listing);
#define PUSH_IF_NAMED(name, action)                                                                \
    if (strcmp(word, #name) == 0) {                                                                \
        action;                                                                                    \
        return;                                                                                    \
    }
    WORDS(PUSH_IF_NAMED)
    listing->instance->builder->failed = true;
}

Extent instance_extent(Instance *instance, int64_t room, bool may_vary) {
    Builder *builder = instance->builder;
    /* Blocked layouts and vectorized fusions want multiples of 8 or 16. */
    static const int64_t sizes[] = {2, 3, 4, 2, 3, 4, 5, 1, 6, 8, 8, 16};
    if (instance->style == EXTENTS_EQUAL)
        return extent_fixed(instance->common_size);
    if (instance->style == EXTENTS_WITH_ONES && tape_chance(builder->tape, 45))
        return extent_fixed(1);
    if (may_vary || tape_chance(builder->tape, 15))
        return draw_extent(builder, room, may_vary);
    int64_t size = TAPE_PICK(builder->tape, sizes);
    return extent_fixed(size <= room ? size : 2);
}

/* A capital letter has one size in all lanes. */
static void push_symbol(Listing *listing, char letter) {
    Instance *instance = listing->instance;
    Extent **symbol = &instance->symbols[(unsigned char)letter];
    if (!*symbol) {
        Extent extent = instance_extent(
            instance, islower(letter) ? 6 : instance->builder->features.element_limit / 64,
            islower(letter));
        *symbol = arena_copy(instance->builder->arena, &extent, sizeof extent);
    }
    push_extent(listing, **symbol);
}

LaneShape instance_list(Instance *instance, const Term *term, const LaneShape *beside) {
    Builder *builder = instance->builder;
    Listing listing = {.instance = instance, .list.rank = 0};
    LIST_EACH (item, term->items) {
        listing.shape = *beside;
        if (item->source && !builder->failed)
            listing.shape = shape_of(builder, name_value(item->source));
        int axis = (int)(item->number < 0 ? item->number + listing.shape.rank : item->number);
        if (item->word && item->word[1])
            push_word(&listing, item->word);
        else if (item->word)
            push_symbol(&listing, item->word[0]);
        else if (item->source)
            push_extents(&listing, axis, axis + 1);
        else
            push(&listing, item->number);
        if (!item->multiplies || builder->failed)
            continue;
        Extent *product = &listing.list.dims[--listing.list.rank - 1];
        for (int lane = 0; lane < builder->lanes; lane++)
            product->at[lane] *= product[1].at[lane];
    }
    return listing.list;
}

DTypeSet instance_dtypes(const Instance *instance, const char *word) {
    const struct {
        const char *word;
        DTypeSet dtypes;
    } classes[] = {
        {"own", DTYPE_BIT(instance->dtype)},
        {"byte", DTYPE_BIT(instance->byte_dtype)},
        {"real", DTYPES_FLOAT},
        {"integer", DTYPES_INTEGER},
        {"number", DTYPES_NUMBER},
        {"any", DTYPES_ALL},
    };
    for (size_t i = 0; i < COUNT_OF(classes); i++)
        if (strcmp(classes[i].word, word) == 0)
            return classes[i].dtypes;
    return DTYPE_BIT(dtype_named(word)) & DTYPES_ALL;
}
