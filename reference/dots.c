#include "reference/dots.h"

#include <pthread.h>
#include <sched.h>

/* A tile's three sums fill 12 vector registers. A block of rows is packed once for all columns. */
enum { TILE_ROWS = 4, TILE_COLUMNS = 8, BLOCK_ELEMENTS = 1 << 18, MOST_THREADS = 32 };

typedef double Lanes __attribute__((vector_size(TILE_COLUMNS * sizeof(double)), aligned(8)));
typedef int64_t LaneBits __attribute__((vector_size(sizeof(Lanes))));

#define MAGNITUDE(lanes) ((Lanes)((LaneBits)(lanes)&INT64_MAX))

#ifdef __x86_64__
#define FOR_EACH_PROCESSOR __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define FOR_EACH_PROCESSOR
#endif

/* Some lines, term by term, and padded with zeros to whole tiles. */
typedef struct {
    double *values;
    double *radii;
    bool is_exact;
} Panel;

typedef struct {
    Lanes value[TILE_ROWS];
    Lanes magnitude[TILE_ROWS];
    Lanes carried[TILE_ROWS];
} Tile;

static Panel panel_new(int64_t width, int64_t terms, Arena *arena) {
    size_t bytes = (size_t)(width * terms) * sizeof(double);
    return (Panel){arena_take(arena, bytes), arena_take(arena, bytes)};
}

/* Plain float32 weights are nearly all that a large model multiplies by. Returns false if they are
 * not such, or one of them has a radius. */
static bool pack_weights(const Factor *factor, int64_t first, int64_t terms, Panel *panel) {
    typedef float Unaligned __attribute__((aligned(1)));
    const BallTensor *tensor = factor->tensor;
    if (!tensor->stored || tensor->dtype != DTYPE_FLOAT32 ||
        tensor->format->stored_as != DTYPE_FLOAT32 || first + TILE_COLUMNS > factor->lines)
        return false;
    int subnormals = 0;
    for (int64_t term = 0; term < terms; term++) {
        const Unaligned *weights =
            (const Unaligned *)tensor->stored->data + factor_offset(factor, first, term);
        for (int64_t line = 0; line < TILE_COLUMNS; line++) {
            float weight = weights[line * factor->line_step];
            subnormals |= (weight != 0) & (fabsf(weight) < 0x1p-126F);
            panel->values[term * TILE_COLUMNS + line] = weight;
        }
    }
    return panel->is_exact = !subnormals;
}

static void pack(const Factor *factor, int64_t first, int64_t width, int64_t terms, Panel *panel) {
    bool is_exact = true;
    for (int64_t term = 0; term < terms; term++) {
        for (int64_t line = 0; line < width; line++) {
            Ball ball =
                first + line < factor->lines
                    ? ball_tensor_at(factor->tensor, factor_offset(factor, first + line, term))
                    : (Ball){0, 0};
            panel->values[term * width + line] = ball.value;
            panel->radii[term * width + line] = ball.radius;
            is_exact &= ball.radius == 0;
        }
    }
    panel->is_exact = is_exact;
}

static inline __attribute__((always_inline)) void add_terms(const Panel *rows, const Panel *columns,
                                                            int64_t terms, bool rows_are_exact,
                                                            bool columns_are_exact, Tile *result) {
    Tile tile = {0};
    for (int64_t term = 0; term < terms; term++) {
        Lanes y = ((const Lanes *)columns->values)[term];
        Lanes y_radius = columns_are_exact ? (Lanes){0} : ((const Lanes *)columns->radii)[term];
#pragma clang loop unroll(full)
        for (int row = 0; row < TILE_ROWS; row++) {
            double x = rows->values[term * TILE_ROWS + row];
            double x_radius = rows->radii[term * TILE_ROWS + row];
            Lanes product = x * y;
            tile.value[row] += product;
            tile.magnitude[row] += MAGNITUDE(product);
            if (!columns_are_exact)
                tile.carried[row] += fabs(x) * y_radius + (MAGNITUDE(y) + y_radius) * x_radius;
            else if (!rows_are_exact)
                tile.carried[row] += MAGNITUDE(y) * x_radius;
        }
    }
    *result = tile;
}

FOR_EACH_PROCESSOR static void multiply_tile(const Panel *rows, const Panel *columns, int64_t terms,
                                             Tile *tile) {
    if (!columns->is_exact)
        add_terms(rows, columns, terms, false, false, tile);
    else if (!rows->is_exact)
        add_terms(rows, columns, terms, false, true, tile);
    else
        add_terms(rows, columns, terms, true, true, tile);
}

static Sum sum_one(const Dots *dots, int64_t row, int64_t column) {
    Sum sum = {0};
    for (int64_t term = 0; term < dots->terms; term++)
        sum_add(&sum, ball_tensor_at(dots->rows.tensor, factor_offset(&dots->rows, row, term)),
                ball_tensor_at(dots->columns.tensor, factor_offset(&dots->columns, column, term)));
    return sum;
}

static void store_tile(const Dots *dots, int64_t first_row, int64_t first_column,
                       const Tile *tile) {
    for (int row = 0; row < TILE_ROWS && first_row + row < dots->rows.lines; row++) {
        for (int lane = 0; lane < TILE_COLUMNS && first_column + lane < dots->columns.lines;
             lane++) {
            Sum sum = {tile->value[row][lane], tile->magnitude[row][lane],
                       tile->carried[row][lane]};
            if (!isfinite(sum.magnitude))
                sum = sum_one(dots, first_row + row, first_column + lane);
            dots->store(dots->context, first_row + row, first_column + lane, &sum);
        }
    }
}

/* A block of packed rows, whose columns the threads take in turn. */
typedef struct {
    const Dots *dots;
    Panel *panels;
    int64_t panel_count;
    int64_t first_row;
    int64_t next_column; /* shared by the threads */
} Block;

static void *multiply_block(void *context) {
    /* Several tiles' worth, so that two threads do not read the same cache lines. */
    const int64_t stride = (int64_t)4 * TILE_COLUMNS;
    Block *block = context;
    const Dots *dots = block->dots;
    Arena arena = {0};
    Panel columns = panel_new(TILE_COLUMNS, dots->terms, &arena);
    for (int64_t start; (start = __atomic_fetch_add(&block->next_column, stride,
                                                    __ATOMIC_RELAXED)) < dots->columns.lines;) {
        for (int64_t first = start; first < start + stride && first < dots->columns.lines;
             first += TILE_COLUMNS) {
            if (!pack_weights(&dots->columns, first, dots->terms, &columns))
                pack(&dots->columns, first, TILE_COLUMNS, dots->terms, &columns);
            for (int64_t panel = 0; panel < block->panel_count; panel++) {
                Tile tile;
                multiply_tile(&block->panels[panel], &columns, dots->terms, &tile);
                store_tile(dots, block->first_row + panel * TILE_ROWS, first, &tile);
            }
        }
    }
    arena_free(&arena);
    return NULL;
}

/* Threads end with their block, since a process that has any cannot safely fork. */
static void share_out(Block *block) {
    const double terms_a_thread = 1 << 23;
    double terms = (double)block->panel_count * TILE_ROWS * (double)block->dots->columns.lines *
                   (double)block->dots->terms;
    cpu_set_t cores;
    int wanted = terms >= 2 * terms_a_thread && sched_getaffinity(0, sizeof cores, &cores) == 0
                     ? (int)fmin(fmin(CPU_COUNT(&cores), MOST_THREADS), terms / terms_a_thread)
                     : 1;
    pthread_t threads[MOST_THREADS];
    int started = 0;
    while (started + 1 < wanted &&
           pthread_create(&threads[started], NULL, multiply_block, block) == 0)
        started++;
    multiply_block(block);
    while (started > 0)
        pthread_join(threads[--started], NULL);
}

void dots_compute(const Dots *dots) {
    /* A few sums, however long, do not repay their packing. */
    if (dots->rows.lines * dots->columns.lines < TILE_COLUMNS || dots->terms == 0) {
        for (int64_t i = 0; i < dots->rows.lines * dots->columns.lines; i++) {
            Sum sum = sum_one(dots, i / dots->columns.lines, i % dots->columns.lines);
            dots->store(dots->context, i / dots->columns.lines, i % dots->columns.lines, &sum);
        }
        return;
    }
    int64_t most_panels = BLOCK_ELEMENTS / (TILE_ROWS * (dots->terms + 1)) + 1;
    for (int64_t row = 0; row < dots->rows.lines;) {
        Arena arena = {0};
        Block block = {dots, arena_take(&arena, (size_t)most_panels * sizeof(Panel)), 0, row};
        for (; block.panel_count < most_panels && row < dots->rows.lines; row += TILE_ROWS) {
            Panel *panel = &block.panels[block.panel_count++];
            *panel = panel_new(TILE_ROWS, dots->terms, &arena);
            pack(&dots->rows, row, TILE_ROWS, dots->terms, panel);
        }
        share_out(&block);
        arena_free(&arena);
    }
}
