/* The instructions of tensor cores: mma, wmma, ldmatrix, stmatrix and movmatrix. The whole warp
 * takes part in each, so one that touches memory orders the warp's accesses. */
#include <fenv.h>

#include "gpu/ptx/instructions/families.h"
#include "gpu/ptx/machine/access.h"
#include "gpu/ptx/machine/fragment.h"
#include "gpu/ptx/machine/meeting.h"

enum { TILE_ROWS = 8, ROW_BYTES = 16 };

typedef struct {
    unsigned m, n, k;
} Shape;

typedef struct {
    ElementKind kind;
    unsigned bits;
} Element;

static Meeting whole_warp(Decoder *decoder, Finish finish) {
    require(decoder, take(decoder, "sync"));
    take(decoder, "aligned");
    return (Meeting){finish, .is_aligned = true};
}

static void order_warp(Warp *warp) {
    if (warp->is_checked)
        order_warp_sync(&warp->block->order, warp->index, warp->live, true);
}

static Shape take_shape(Decoder *decoder) {
    static const char CHOICES[] =
        "m8n8k4|m8n8k16|m8n8k32|m8n8k128|m16n8k4|m16n8k8|m16n8k16|m16n8k32|"
        "m16n8k64|m16n8k128|m16n8k256|m16n16k8|m16n16k16|m8n32k16|m32n8k16";
    int index = take_one(decoder, CHOICES);
    require(decoder, index >= 0);
    char *next = (char *)CHOICES;
    for (; index > 0; index--)
        next = strchr(next, '|') + 1;
    Shape shape;
    shape.m = (unsigned)strtoul(next + 1, &next, 10);
    shape.n = (unsigned)strtoul(next + 1, &next, 10);
    shape.k = (unsigned)strtoul(next + 1, &next, 10);
    return shape;
}

/* The types in their order, with those that only matrices have. Returns how many there are. */
static size_t take_elements(Decoder *decoder, Element elements[MOST_TYPES]) {
    static const struct {
        const char *name;
        Element element;
    } KNOWN[] = {
        {"f16", {ELEMENT_F16, 16}},    {"bf16", {ELEMENT_BF16, 16}},  {"tf32", {ELEMENT_TF32, 32}},
        {"f32", {ELEMENT_F32, 32}},    {"f64", {ELEMENT_F64, 64}},    {"s32", {ELEMENT_SIGNED, 32}},
        {"s8", {ELEMENT_SIGNED, 8}},   {"u8", {ELEMENT_UNSIGNED, 8}}, {"s4", {ELEMENT_SIGNED, 4}},
        {"u4", {ELEMENT_UNSIGNED, 4}}, {"b1", {ELEMENT_UNSIGNED, 1}}};
    Phrase words = phrase("%s", decoder->now.spelling);
    size_t count = 0;
    for (char *rest = words.text, *word; (word = strsep(&rest, "."));)
        for (size_t i = 0; i < COUNT_OF(KNOWN); i++)
            if (strcmp(word, KNOWN[i].name) == 0 && count < MOST_TYPES) {
                take(decoder, word);
                elements[count++] = KNOWN[i].element;
            }
    require(decoder, count >= decoder->now.type_count);
    return count;
}

static Fragment read_fragment(Decoder *decoder, const Operand *list, bool is_result,
                              MatrixRole role, Shape shape, Element element) {
    Fragment fragment = {role, element.kind, MAX(element.bits, 1),
                         role == MATRIX_B ? shape.n : shape.m,
                         role == MATRIX_C ? shape.n : shape.k};
    unsigned needed = fragment_registers(&fragment);
    bool repeats = decoder->now.name[0] == 'w' && role != MATRIX_C && element.kind == ELEMENT_F16;
    fragment.slot_count = repeats ? 8 : needed;
    bool fits = role == MATRIX_C ? element.bits >= 16 && element.kind != ELEMENT_BF16
                                 : fragment.length >= 4 * elements_a_register(&fragment);
    require(decoder, fits && element.bits > 0 && needed > 0 && needed <= 8);
    fragment.slots = (is_result ? targets : sources)(decoder, list, fragment.slot_count,
                                                     element.bits == 64 ? TYPE_F64 : TYPE_F32);
    return fragment;
}

typedef struct {
    Meeting meeting;
    Product product;
} Multiplication;

static GroupState multiply(Warp *warp, const Instruction *instruction, uint32_t lanes,
                           uint32_t present) {
    (void)present;
    fragments_multiply(warp, &((const Multiplication *)instruction->detail)->product, lanes);
    return GROUP_READY;
}

static void decode_product(Decoder *decoder) {
    static const int ROUNDINGS[] = {FE_TONEAREST, FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD,
                                    FE_UPWARD};
    const Operand *operands = decoder->now.operands;
    Shape shape = take_shape(decoder);
    Element types[MOST_TYPES] = {0};
    if (take_elements(decoder, types) == 2) {
        types[3] = types[1];
        types[1] = types[2] = (Element){ELEMENT_F16, 16};
    }
    /* wmma's layouts say how its operands were loaded, and mma has only the one. */
    for (int i = 0; i < 2; i++)
        require(decoder, take_one(decoder, "row|col") >= 0);
    require(decoder, decoder->now.name[0] == 'w' || strstr(decoder->now.spelling, ".row.col"));
    take(decoder, "popc");
    Multiplication multiplication = {
        whole_warp(decoder, multiply),
        {read_fragment(decoder, &operands[1], false, MATRIX_A, shape, types[1]),
         read_fragment(decoder, &operands[2], false, MATRIX_B, shape, types[2]),
         read_fragment(decoder, &operands[3], false, MATRIX_C, shape, types[3]),
         read_fragment(decoder, &operands[0], true, MATRIX_C, shape, types[0]),
         take(decoder, "satfinite"), take_one(decoder, "and|xor") == 1,
         ROUNDINGS[take_one(decoder, "rn|rz|rm|rp") + 1]}};
    EMIT_STEP(decoder, meeting_step, multiplication);
}

typedef struct {
    Meeting meeting;
    Fragment fragment;
    Address address;
    Slot stride;
    bool follows_lines; /* a line's elements are neighbours in memory */
    bool stores;
} FragmentMove;

/* Moves one piece of each lane's: a whole register if its elements are neighbours, or else one. */
static void move_piece(Warp *warp, const Instruction *instruction, uint32_t lanes, unsigned element,
                       unsigned bits) {
    const FragmentMove *move = instruction->detail;
    const Fragment *fragment = &move->fragment;
    Slot slot = fragment->slots[element / elements_a_register(fragment)];
    unsigned shift = element % elements_a_register(fragment) * fragment->bits;
    _Alignas(16) char staged[WARP_THREADS * sizeof(uint64_t)];
    WarpAccess access = {.space = move->address.space,
                         .kind = move->stores ? ACCESS_WRITES : 0,
                         .bytes = bits / 8,
                         .data = staged};
    access_start(&access, warp, instruction, move->address.base, move->address.offset, lanes);
    EACH_LANE (lane, lanes) {
        MatrixPlace place = fragment_place(fragment, lane, element);
        uint64_t stride = narrow_lanes(warp, move->stride)[lane];
        access.addresses[lane] += (move->follows_lines ? place.line * stride + place.along
                                                       : place.along * stride + place.line) *
                                  fragment->bits / 8;
        uint64_t value = lane_get(warp, slot, lane) >> shift;
        memcpy(staged + (size_t)lane * access.bytes, &value, access.bytes);
    }
    if (move->stores)
        access_add_taint(&access, taint_within(taint_of(warp, slot), lanes), 0, access.bytes);
    access_perform(warp, &access);
    if (move->stores)
        return;
    EACH_LANE (lane, lanes) {
        uint64_t value = 0;
        memcpy(&value, staged + (size_t)lane * access.bytes, access.bytes);
        lane_set(warp, slot, lane, value << shift | (shift ? lane_get(warp, slot, lane) : 0));
    }
    Taint taint = access_taint(&access, 0, access.bytes);
    taint_set(warp, slot, lanes, shift ? taint_within(taint, taint_of(warp, slot).lanes) : taint);
}

static GroupState move_fragment(Warp *warp, const Instruction *instruction, uint32_t lanes,
                                uint32_t present) {
    (void)present;
    const FragmentMove *move = instruction->detail;
    unsigned each = elements_a_register(&move->fragment);
    unsigned step = move->follows_lines ? each : 1;
    order_warp(warp);
    for (unsigned element = 0; element < move->fragment.slot_count * each; element += step)
        move_piece(warp, instruction, lanes, element, step * move->fragment.bits);
    order_warp(warp);
    return GROUP_READY;
}

static void decode_wmma(Decoder *decoder) {
    const Statement *now = &decoder->now;
    int verb = take_one(decoder, "load|store|mma");
    if (verb == 2) {
        decode_product(decoder);
        return;
    }
    FragmentMove move = {whole_warp(decoder, move_fragment), .stores = verb == 1};
    int role = take_one(decoder, "a|b|c|d");
    int layout = take_one(decoder, "row|col");
    Element types[MOST_TYPES] = {0};
    if (!require(decoder,
                 verb >= 0 && role >= 0 && layout >= 0 && take_elements(decoder, types) == 1))
        return;
    move.fragment = read_fragment(decoder, &now->operands[move.stores], !move.stores,
                                  (MatrixRole)MIN(role, MATRIX_C), take_shape(decoder), types[0]);
    move.follows_lines = layout == (role == MATRIX_B);
    require(decoder, move.follows_lines || move.fragment.bits >= 8);
    move.address = address_in(decoder, &now->operands[!move.stores], take_space(decoder));
    move.stride =
        now->operand_count > 2
            ? source(decoder, &now->operands[2], TYPE_U32)
            : constant(decoder, move.follows_lines ? move.fragment.length : move.fragment.lines,
                       TYPE_U32);
    EMIT_STEP(decoder, meeting_step, move);
}

/* Tiles of 8 rows of 8 halves. Lane 8i+r gives the address of row r of tile i. */
typedef struct {
    Meeting meeting;
    Address address;
    const Slot *slots;
    unsigned count;
    bool transposes;
} TileMove;

/* Which of a tile's 64 halves a lane has. */
static unsigned half_index(unsigned lane, unsigned half, bool transposes) {
    unsigned row = lane / 4;
    unsigned column = lane % 4 * 2 + half;
    return transposes ? column * TILE_ROWS + row : row * TILE_ROWS + column;
}

static void start_tiles(WarpAccess *access, Warp *warp, const Instruction *instruction,
                        uint32_t lanes, void *halves) {
    const TileMove *move = instruction->detail;
    *access = (WarpAccess){.space = move->address.space, .bytes = ROW_BYTES, .data = halves};
    access_start(access, warp, instruction, move->address.base, move->address.offset,
                 lanes & byte_range(0, move->count * TILE_ROWS));
    order_warp(warp);
}

static GroupState load_tiles(Warp *warp, const Instruction *instruction, uint32_t lanes,
                             uint32_t present) {
    (void)present;
    const TileMove *move = instruction->detail;
    _Alignas(16) uint16_t halves[WARP_THREADS * TILE_ROWS] = {0};
    WarpAccess access;
    start_tiles(&access, warp, instruction, lanes, halves);
    access_perform(warp, &access);
    for (unsigned tile = 0; tile < move->count; tile++) {
        Taint taint = {access.taint.lanes ? lanes : 0, access.taint.origin};
        EACH_LANE (lane, lanes) {
            uint32_t word = 0;
            for (unsigned half = 0; half < 2; half++) {
                unsigned index =
                    tile * TILE_ROWS * TILE_ROWS + half_index(lane, half, move->transposes);
                unsigned row = index / TILE_ROWS;
                word |= (uint32_t)halves[index] << 16 * half;
                if (!(access.taint.lanes >> row & access.undefined[row] >> index % TILE_ROWS * 2 &
                      1))
                    taint.lanes &= ~(1U << lane);
            }
            narrow_lanes(warp, move->slots[tile])[lane] = word;
        }
        taint_set(warp, move->slots[tile], lanes, taint);
    }
    order_warp(warp);
    return GROUP_READY;
}

static GroupState store_tiles(Warp *warp, const Instruction *instruction, uint32_t lanes,
                              uint32_t present) {
    (void)present;
    const TileMove *move = instruction->detail;
    _Alignas(16) uint16_t halves[WARP_THREADS * TILE_ROWS] = {0};
    WarpAccess access;
    start_tiles(&access, warp, instruction, lanes, halves);
    for (unsigned tile = 0; tile < move->count; tile++) {
        Taint taint = taint_of(warp, move->slots[tile]);
        EACH_LANE (lane, lanes)
            for (unsigned half = 0; half < 2; half++) {
                unsigned index =
                    tile * TILE_ROWS * TILE_ROWS + half_index(lane, half, move->transposes);
                halves[index] =
                    (uint16_t)(narrow_lanes(warp, move->slots[tile])[lane] >> 16 * half);
                access_add_taint(
                    &access, (Taint){(taint.lanes >> lane & 1) << index / TILE_ROWS, taint.origin},
                    index % TILE_ROWS * 2, 2);
            }
    }
    access.kind = ACCESS_WRITES;
    access_perform(warp, &access);
    order_warp(warp);
    return GROUP_READY;
}

static void decode_tile_move(Decoder *decoder) {
    const Statement *now = &decoder->now;
    bool stores = now->name[0] == 's';
    int size = take_one(decoder, "x1|x2|x4");
    if (!require(decoder, size >= 0 && take(decoder, "m8n8") && now->types[0] == TYPE_U16))
        return;
    TileMove move = {whole_warp(decoder, stores ? store_tiles : load_tiles),
                     address_in(decoder, &now->operands[!stores], take_space(decoder)),
                     .count = 1U << size, .transposes = take(decoder, "trans")};
    move.slots =
        (stores ? sources : targets)(decoder, &now->operands[stores], move.count, TYPE_U32);
    EMIT_STEP(decoder, meeting_step, move);
}

static GroupState transpose(Warp *warp, const Instruction *instruction, uint32_t lanes,
                            uint32_t present) {
    (void)present;
    const Posted *posted = &warp->posted;
    Taint taint = {lanes, posted->taint.origin};
    EACH_LANE (lane, lanes) {
        uint32_t word = 0;
        for (unsigned half = 0; half < 2; half++) {
            unsigned index = half_index(lane, half, true);
            word |= (uint32_t)(uint16_t)(posted->values[index / 2] >> index % 2 * 16) << 16 * half;
            if (!(posted->taint.lanes >> index / 2 & 1))
                taint.lanes &= ~(1U << lane);
        }
        narrow_lanes(warp, instruction->slots[0])[lane] = word;
    }
    taint_set(warp, instruction->slots[0], lanes, taint);
    return GROUP_READY;
}

static void decode_movmatrix(Decoder *decoder) {
    require(decoder, take(decoder, "m8n8") && take(decoder, "trans"));
    Meeting meeting = whole_warp(decoder, transpose);
    meeting.posted = source(decoder, &decoder->now.operands[1], TYPE_U32);
    Slot result = target(decoder, &decoder->now.operands[0], TYPE_U32);
    EMIT_STEP(decoder, meeting_step, meeting)->slots[0] = result;
}

const Opcode matrix_opcodes[] = {{"mma", decode_product},
                                 {"wmma", decode_wmma},
                                 {"ldmatrix stmatrix", decode_tile_move},
                                 {"movmatrix", decode_movmatrix},
                                 {0}};
