/* Narrows one extent, and with it whichever others must follow. The pass knows no operator: it
 * tries the extents that could be tied to the first, and keeps those that let inference go further.
 */
#include "fuzz/shrink/passes/passes.h"
#include "graph/edit/edit.h"
#include "graph/ops.h"

typedef enum { SLOT_AXIS, SLOT_ELEMENT, SLOT_ATTRIBUTE } SlotKind;

/* An axis of a stored tensor, an element of an integer shape operand, or a count among a node's
 * attributes, such as num_groups or a number of kernel_shape. */
typedef struct {
    size_t source; /* for an attribute, the node's place in graph_all_nodes */
    int64_t position;
    SlotKind kind;
    int64_t place; /* within an attribute that is a list */
} Slot;

typedef LIST(Slot) Slots;

enum { ALL_LANES = -1, MOST_FOLLOWERS = 24 };

typedef struct {
    const Edit *edit;
    Sources sources; /* of the unchanged candidate */
    NodeSites sites;
    Slot leader;
    int lane; /* the one that changes, or ALL_LANES */
    int64_t cap;
    bool keeps_back;
    bool wraps_indices; /* so that they stay within the narrowed extent */
    bool is_loose;      /* a slot that is no multiple of the leader may follow too */
} Narrowing;

static Slots list_slots(const Narrowing *narrowing) {
    const Edit *edit = narrowing->edit;
    const Sources *sources = &narrowing->sources;
    Slots slots = {0};
    for (size_t i = 0; i < sources->count; i++) {
        const Source *source = &sources->items[i];
        const Tensor *tensor = source_tensor(edit->candidate, source, LANE_OPT);
        bool by_element = tensor->data && known_as_shape_value(edit->best, source->id);
        if (by_element &&
            (dtype_is_float(tensor->dtype) || tensor_count(tensor) > MAX_FOLDED_ELEMENTS))
            continue;
        for (int64_t position = 0;
             position < (by_element ? tensor_count(tensor) : tensor->shape.rank); position++)
            LIST_PUSH(edit->arena, slots,
                      ((Slot){i, position, by_element ? SLOT_ELEMENT : SLOT_AXIS}));
    }
    for (size_t i = 0; i < narrowing->sites.count; i++) {
        const Node *node = narrowing->sites.items[i].node;
        LIST_EACH (attribute, node->attributes) {
            bool is_list = attribute->type == ATTRIBUTE_INTS && !op_has(node->op, TRAIT_LITERAL);
            for (int64_t place = 0; place < (is_list ? tensor_count(attribute->tensor) : 1);
                 place++)
                if ((is_list ? tensor_integer(attribute->tensor, place) : attribute->integer) > 1 &&
                    !op_attribute(node->op, attribute->name)->names_type)
                    LIST_PUSH(
                        edit->arena, slots,
                        ((Slot){i, attribute - node->attributes.items, SLOT_ATTRIBUTE, place}));
        }
    }
    return slots;
}

static Attribute *attribute_in(const NodeSites *sites, Slot slot) {
    return &sites->items[slot.source].node->attributes.items[slot.position];
}

static void set_attribute(Attribute *attribute, int64_t place, int64_t size, Arena *arena) {
    if (!attribute->tensor) {
        attribute->integer = size;
        return;
    }
    Tensor *list = own_tensor(&attribute->tensor, arena);
    *list = tensor_copy(arena, list);
    tensor_set_integer(list, place, size);
}

static int64_t size_in(const Narrowing *narrowing, Slot slot, size_t lane) {
    if (slot.kind == SLOT_ATTRIBUTE) {
        const Attribute *attribute = attribute_in(&narrowing->sites, slot);
        return attribute->tensor ? tensor_integer(attribute->tensor, slot.place)
                                 : attribute->integer;
    }
    const Tensor *tensor =
        source_tensor(narrowing->edit->candidate, &narrowing->sources.items[slot.source], lane);
    return slot.kind == SLOT_ELEMENT ? tensor_integer(tensor, slot.position)
                                     : tensor->shape.dims[slot.position];
}

/* A larger slot is taken for a sum, such as of old and new keys, and a smaller for a count of
 * blocks. */
static int64_t loosely_narrowed(int64_t size, int64_t leader, int64_t cap) {
    if (size > leader)
        return size - (leader - cap);
    /* The leader may be a Slice's end, and so the largest number there is. */
    for (Wide block = 2; block < leader; block *= 2)
        if ((leader + block - 1) / block == size)
            return (int64_t)((cap + block - 1) / block);
    return -1;
}

/* A slot shrinks in the same ratio as the leader. Returns -1 if it cannot. */
static int64_t narrowed_size(const Narrowing *narrowing, Slot slot, size_t lane) {
    int64_t size = size_in(narrowing, slot, lane);
    int64_t leader = size_in(narrowing, narrowing->leader, lane);
    if (leader <= narrowing->cap || (narrowing->lane != ALL_LANES && (int)lane != narrowing->lane))
        return size;
    if (size > 0 && leader > 0 && size % leader == 0)
        return size / leader * narrowing->cap;
    return narrowing->is_loose ? loosely_narrowed(size, leader, narrowing->cap) : -1;
}

static bool can_follow(const Narrowing *narrowing, Slot slot) {
    bool is_constant =
        slot.kind == SLOT_ATTRIBUTE || narrowing->sources.items[slot.source].constant != NULL;
    for (size_t lane = 0; lane < narrowing->edit->candidate->lanes.count; lane++) {
        int64_t size = narrowed_size(narrowing, slot, lane);
        if (size < 0 || (is_constant && size != narrowed_size(narrowing, slot, 0)))
            return false;
    }
    return true;
}

/* Without `with_data`, only the shapes are right, which is all that inference reads. */
static Case narrowed_case(const Narrowing *narrowing, const Slots *slots, bool with_data,
                          Arena *arena) {
    Case narrowed = case_fork(narrowing->edit->candidate, arena);
    Sources sources = case_sources(&narrowed, arena);
    NodeSites sites = graph_all_nodes(&narrowed.model.graph, arena);
    LIST_EACH (slot, *slots) {
        if (slot->kind == SLOT_ATTRIBUTE) {
            set_attribute(attribute_in(&sites, *slot), slot->place,
                          narrowed_size(narrowing, *slot, 0), arena);
            continue;
        }
        const Source *source = &sources.items[slot->source];
        for (size_t lane = 0; lane < source_lanes(&narrowed, source); lane++) {
            Tensor *tensor = source_tensor(&narrowed, source, lane);
            int64_t size = narrowed_size(narrowing, *slot, lane);
            if (slot->kind == SLOT_ELEMENT) {
                *tensor = tensor_copy(arena, tensor);
                tensor_set_integer(tensor, slot->position, size);
            } else if (with_data) {
                int64_t first =
                    narrowing->keeps_back ? tensor->shape.dims[slot->position] - size : 0;
                *tensor = tensor_slice(arena, tensor, (int)slot->position, first, size);
            } else {
                tensor->shape.dims[slot->position] = size;
            }
        }
    }
    return narrowed;
}

/* How many nodes inference gets past; SIZE_MAX if all. */
static size_t progress(const Narrowing *narrowing, const Slots *slots) {
    Arena arena = {0};
    Case narrowed = narrowed_case(narrowing, slots, false, &arena);
    size_t nodes_done = 0;
    bool works = true;
    for (size_t lane = 0; lane < narrowed.lanes.count; lane++) {
        /* Min and max are fitted to a single lane's change afterwards. */
        if (narrowing->lane == ALL_LANES ? lane < FIRST_RUN_LANE && !narrowed.states_profile
                                         : (int)lane != narrowing->lane)
            continue;
        Status ignored;
        Inference inference =
            inference_start(&narrowed.model, &narrowed.lanes.items[lane], &arena, &ignored);
        inference.nodes_done = &nodes_done;
        works &= infer_graph(&inference, &narrowed.model.graph);
    }
    arena_free(&arena);
    return works ? SIZE_MAX : nodes_done;
}

/* Moves one follower into `chosen`, or failing that two, such as a scale and a bias, or else all.
 */
static bool add_followers(const Narrowing *narrowing, Slots *chosen, Slots *followers,
                          size_t *reached) {
    size_t count = chosen->count;
    for (size_t gap = 0; gap < followers->count; gap++) {
        for (size_t first = 0; first + gap < followers->count; first++) {
            chosen->count = count;
            LIST_PUSH(narrowing->edit->arena, *chosen, followers->items[first]);
            if (gap > 0)
                LIST_PUSH(narrowing->edit->arena, *chosen, followers->items[first + gap]);
            size_t further = progress(narrowing, chosen);
            if (further <= *reached)
                continue;
            *reached = further;
            LIST_REMOVE(*followers, first + gap);
            if (gap > 0)
                LIST_REMOVE(*followers, first);
            return true;
        }
    }
    chosen->count = count;
    LIST_EACH (follower, *followers)
        LIST_PUSH(narrowing->edit->arena, *chosen, *follower);
    *reached = progress(narrowing, chosen);
    return *reached == SIZE_MAX;
}

static bool is_read_as_indices(const Narrowing *narrowing, ValueId id) {
    LIST_EACH (site, narrowing->sites)
        for (size_t position = 0; position < site->node->inputs.count; position++)
            if (node_input(site->node, position) == id &&
                !node_input_steers_shape(site->node, position) &&
                !(op_operand_dtypes(site->node->op, position, NEWEST_OPSET) & ~DTYPES_INDEX))
                return true;
    return false;
}

static void wrap_indices(const Narrowing *narrowing) {
    const Edit *edit = narrowing->edit;
    Sources sources = case_sources(edit->candidate, edit->arena);
    LIST_EACH (source, sources) {
        for (size_t lane = 0; lane < source_lanes(edit->candidate, source); lane++) {
            Tensor *tensor = source_tensor(edit->candidate, source, lane);
            if (!tensor->data || !is_read_as_indices(narrowing, source->id))
                continue;
            *tensor = tensor_copy(edit->arena, tensor);
            for (int64_t i = 0; i < tensor_count(tensor); i++) {
                int64_t index = tensor_integer(tensor, i);
                tensor_set_integer(tensor, i,
                                   index < 0 ? (index + 1) % narrowing->cap - 1
                                             : index % narrowing->cap);
            }
        }
    }
}

static Proposal narrow(const Narrowing *narrowing, const Slots *slots) {
    const Edit *edit = narrowing->edit;
    Slots chosen = {0};
    Slots followers = {0};
    LIST_PUSH(edit->arena, chosen, narrowing->leader);
    LIST_EACH (slot, *slots) {
        bool is_leader = slot->kind == narrowing->leader.kind &&
                         slot->source == narrowing->leader.source &&
                         slot->position == narrowing->leader.position;
        if (!is_leader && followers.count < MOST_FOLLOWERS && can_follow(narrowing, *slot))
            LIST_PUSH(edit->arena, followers, *slot);
    }
    for (size_t reached = progress(narrowing, &chosen); reached != SIZE_MAX;)
        if (!add_followers(narrowing, &chosen, &followers, &reached))
            return NOT_APPLICABLE;
    *edit->candidate = narrowed_case(narrowing, &chosen, true, edit->arena);
    if (narrowing->wraps_indices)
        wrap_indices(narrowing);
    return PROPOSED;
}

/* The largest size that the change touches, or 0 if changing that one lane is pointless. */
static int64_t size_to_narrow(const Narrowing *narrowing) {
    const Case *candidate = narrowing->edit->candidate;
    int64_t least = INT64_MAX;
    int64_t most = 0;
    for (size_t lane = 0; lane < candidate->lanes.count; lane++) {
        int64_t size = size_in(narrowing, narrowing->leader, lane);
        least = size < least ? size : least;
        most = size > most ? size : most;
    }
    if (narrowing->lane == ALL_LANES)
        return most;
    bool lane_counts = narrowing->lane >= FIRST_RUN_LANE ||
                       (narrowing->lane == LANE_OPT && candidate->states_profile);
    return least < most && lane_counts
               ? size_in(narrowing, narrowing->leader, (size_t)narrowing->lane)
               : 0;
}

/* Taking off a multiple of 32 keeps the tail of a warp or a tile as it is. */
enum { TILE = 32, STRIDE_RATIO = 4, FIXED_CAPS = 8, MOST_STRIDES = 27 };

/* How many strides of TILE times a power of STRIDE_RATIO fit into the largest size. */
static size_t count_strides(const Narrowing *narrowing, const Slots *slots) {
    size_t strides = 0;
    int64_t stride = (int64_t)TILE * STRIDE_RATIO;
    LIST_EACH (slot, *slots)
        for (size_t lane = 0; lane < narrowing->edit->candidate->lanes.count; lane++)
            for (;
                 strides < MOST_STRIDES && stride <= size_in(narrowing, *slot, lane) / STRIDE_RATIO;
                 strides++)
                stride *= STRIDE_RATIO;
    return strides;
}

/* The size that a step proposes, or 0 for one that was tried. The strides come longest first, so
 * that a failure which needs some large size is bisected and not crept up to. */
static int64_t cap_at(int64_t size, size_t step, size_t strides) {
    int64_t caps[FIXED_CAPS + MOST_STRIDES] = {1, 2, 4, size / 2, size / 2 + 1};
    size_t count = 5;
    for (size_t power = strides + 1; power-- > 0;)
        caps[count++] = size - ((int64_t)TILE << 2 * power);
    caps[count++] = size - size / 8;
    caps[count] = size - 1;
    for (size_t earlier = 0; earlier < step; earlier++)
        if (caps[earlier] == caps[step])
            return 0;
    return caps[step];
}

Proposal narrow_extent(const Edit *edit, size_t index) {
    Narrowing narrowing = {edit, case_sources(edit->candidate, edit->arena),
                           graph_all_nodes(&edit->candidate->model.graph, edit->arena)};
    Slots slots = list_slots(&narrowing);
    bool has_indices = false;
    LIST_EACH (source, narrowing.sources)
        has_indices |= is_read_as_indices(&narrowing, source->id);
    narrowing.keeps_back = take_digit(&index, 2);
    narrowing.wraps_indices = has_indices && take_digit(&index, 2);
    size_t strides = count_strides(&narrowing, &slots);
    size_t step = take_digit(&index, FIXED_CAPS + strides);
    narrowing.lane = (int)take_digit(&index, edit->candidate->lanes.count + 1) - 1;
    /* Attributes come last, and only follow. */
    if (index >= slots.count || slots.items[index].kind == SLOT_ATTRIBUTE)
        return NO_MORE;
    narrowing.leader = slots.items[index];
    int64_t size = size_to_narrow(&narrowing);
    narrowing.cap = size > 1 ? cap_at(size, step, strides) : 0;
    if (narrowing.cap < 1 || narrowing.cap >= size)
        return NOT_APPLICABLE;
    Proposal proposal = narrow(&narrowing, &slots);
    narrowing.is_loose = true;
    return proposal == PROPOSED ? proposal : narrow(&narrowing, &slots);
}
