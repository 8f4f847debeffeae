#include "gpu/check/transfer.h"

#include <sys/param.h>

#include "gpu/check/shadow.h"

enum { PIECE_BYTES = 64 };

typedef struct {
    bool is_legal;
    bool was_written;
    Region *region; /* NULL for the host's own memory */
    size_t offset;
} Range;

static Range check_range(LaunchCheck *launch, const void *address, size_t bytes, unsigned kind) {
    Region *region = region_holding(address, bytes);
    if (bytes == 0 || (!region && !memory_is_simulated(address)))
        return (Range){true, true};
    if (!region) {
        launch_note_bad_access(launch, (Violation){0}, 0, kind & ACCESS_WRITES,
                               region_near(address), address, bytes);
        return (Range){false, true};
    }
    static BlockOrder block;
    order_start(&block, launch, NULL, 0, 1);
    size_t offset = (size_t)((const char *)address - region->start);
    bool was_written = shadow_access(&block, region, offset, bytes,
                                     access_now(&block, 0, ONE_THREAD, kind, 0), NULL);
    return (Range){true, was_written, region, offset};
}

static Range check_alone(const Work *work, const void *address, size_t bytes, unsigned kind) {
    LaunchCheck launch = {*work, .is_transfer = true};
    Range range = check_range(&launch, address, bytes, kind);
    launch_finish(&launch);
    return range;
}

bool transfer_read(const Work *work, const void *source, size_t bytes) {
    return check_alone(work, source, bytes, 0).is_legal;
}

bool transfer_write(const Work *work, void *target, size_t bytes) {
    return check_alone(work, target, bytes, ACCESS_WRITES).is_legal;
}

static size_t piece_at(const Range *range, size_t done, size_t bytes) {
    return MIN(bytes - done, PIECE_BYTES - (range->offset + done) % PIECE_BYTES);
}

bool transfer_copy(const Work *work, void *target, const void *source, size_t bytes) {
    Range from = check_alone(work, source, bytes, 0);
    Range to = from.is_legal ? check_alone(work, target, bytes, ACCESS_WRITES) : from;
    for (size_t done = 0, piece; to.region && !from.was_written && done < bytes; done += piece) {
        piece = MIN(piece_at(&from, done, bytes), piece_at(&to, done, bytes));
        uint32_t origin;
        uint64_t bits = shadow_unwritten(from.region, from.offset + done, piece, &origin);
        if (bits)
            shadow_unwrite(to.region, to.offset + done, bits, 0);
    }
    return to.is_legal;
}

bool transfer_use(const Work *work, const void *source, size_t bytes) {
    LaunchCheck launch = {*work, .is_transfer = true};
    Range range = check_range(&launch, source, bytes, 0);
    for (size_t done = 0, piece; !range.was_written && done < bytes; done += piece) {
        piece = piece_at(&range, done, bytes);
        uint32_t origin;
        uint64_t bits = shadow_unwritten(range.region, range.offset + done, piece, &origin);
        if (!bits)
            continue;
        const char *first = (const char *)source + done + __builtin_ctzll(bits);
        launch_note(&launch, (Violation){CAUSE_UNWRITTEN}, "it reads %s",
                    region_place_text(range.region, first).text);
        break;
    }
    launch_finish(&launch);
    return range.is_legal;
}
