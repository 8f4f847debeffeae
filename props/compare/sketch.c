#include "props/compare/sketch.h"

/* Each element goes to a bucket with a random sign, so differences cannot cancel but by chance. */
const Sketch *sketch_of(const BallTensor *tensor, double masked, Arena *arena) {
    Sketch *sketch = ARENA_NEW(arena, Sketch, 1);
    sketch->is_float = !tensor->integers;
    sketch->shape = tensor->shape;
    shape_detach(&sketch->shape, arena);
    uint64_t state = 0;
    for (int64_t i = 0, count = shape_count(&tensor->shape); i < count; i++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        Ball ball = tensor->balls[i];
        if (sketch->is_float && ball.value <= masked) {
            sketch->specials += state;
        } else if (!ball_is_finite(ball)) {
            sketch->specials += state * (isnan(ball.value) ? 3 : isinf(ball.value) ? 5 : 7);
        } else {
            uint64_t bucket =
                count <= SKETCH_BUCKETS ? (uint64_t)i : (state >> 32) % SKETCH_BUCKETS;
            sketch->buckets[bucket] += state >> 63 ? ball.value : -ball.value;
            sketch->norm += ball.value * ball.value;
        }
    }
    sketch->norm = sqrt(sketch->norm);
    return sketch;
}

bool sketches_are_alike(const Sketch *first, const Sketch *second) {
    return first && second && first->is_float == second->is_float &&
           shape_equal(&first->shape, &second->shape);
}

double sketch_distance(const Sketch *first, const Sketch *second) {
    double squares = 0;
    for (int i = 0; i < SKETCH_BUCKETS; i++)
        squares +=
            (first->buckets[i] - second->buckets[i]) * (first->buckets[i] - second->buckets[i]);
    return sqrt(squares);
}
