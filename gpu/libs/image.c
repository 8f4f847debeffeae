#include "gpu/libs/image.h"

#include <elf.h>
#include <lz4.h>
#include <string.h>
#include <zstd.h>

#include "gpu/ptx/module.h"

#define FAT_MAGIC 0xba55ed50U
#define WRAPPER_MAGIC 0x466243b1U

enum { PTX_ENTRY = 1, IS_LZ4 = 0x2000, IS_ZSTD = 0x8000 };

/* What nvcc's host code registers. */
typedef struct {
    uint32_t magic;
    uint32_t version;
    const unsigned char *fat_binary;
} Wrapper;

typedef struct {
    uint32_t magic;
    uint16_t version;
    uint16_t header_bytes;
    uint64_t bytes;
} FatHeader;

typedef struct {
    uint16_t kind;
    uint32_t header_bytes;
    uint64_t padded_bytes;
    uint32_t compressed_bytes;
    uint32_t unused[2];
    uint32_t architecture;
    uint64_t unused_name;
    uint64_t flags;
    uint64_t unused_more;
    uint64_t full_bytes;
} Entry;

static bool holds(Image image, uint64_t offset, uint64_t bytes) {
    return offset <= image.size && bytes <= image.size - offset;
}

static bool read_at(Image image, uint64_t offset, void *target, size_t bytes) {
    return image.bytes && holds(image, offset, bytes) &&
           memcpy(target, image.bytes + offset, bytes);
}

/* Text may end after any byte, so this reads no further than the first that differs. */
static bool starts_with(Image image, const void *magic) {
    return image.size >= 4 && strncmp((const char *)image.bytes, magic, 4) == 0;
}

/* The entries of a fat binary; none if it is something else. */
static Image fat_entries(Image image) {
    Wrapper wrapper;
    if (image.size == SIZE_MAX && starts_with(image, &(uint32_t){WRAPPER_MAGIC}) &&
        read_at(image, 0, &wrapper, sizeof wrapper))
        image.bytes = wrapper.fat_binary;
    FatHeader header;
    if (!starts_with(image, &(uint32_t){FAT_MAGIC}) || !read_at(image, 0, &header, sizeof header) ||
        !holds(image, header.header_bytes, header.bytes))
        return (Image){0};
    return (Image){image.bytes + header.header_bytes, header.bytes};
}

/* Takes the next PTX entry off `rest`. */
static bool next_ptx(Image *rest, Entry *entry, const unsigned char **payload) {
    while (read_at(*rest, 0, entry, sizeof *entry) && entry->header_bytes >= sizeof *entry &&
           holds(*rest, entry->header_bytes, entry->padded_bytes)) {
        *payload = rest->bytes + entry->header_bytes;
        *rest = (Image){*payload + entry->padded_bytes,
                        rest->size - entry->header_bytes - entry->padded_bytes};
        if (entry->kind == PTX_ENTRY)
            return true;
    }
    return false;
}

unsigned image_least_architecture(Image image) {
    unsigned least = 0;
    Entry entry;
    const unsigned char *payload;
    for (Image rest = fat_entries(image); next_ptx(&rest, &entry, &payload);)
        if (least == 0 || entry.architecture < least)
            least = entry.architecture;
    return least;
}

static bool unpack(const Entry *entry, const unsigned char *payload, Arena *arena, Image *text,
                   Status *status) {
    *text = (Image){payload, entry->padded_bytes};
    if (!(entry->flags & (IS_LZ4 | IS_ZSTD)))
        return true;
    size_t packed = entry->compressed_bytes;
    size_t full = entry->full_bytes;
    if (full > MAX_PTX_BYTES || packed > MAX_PTX_BYTES || packed > entry->padded_bytes)
        return FAIL(status, STATUS_INVALID, "its PTX is cut short, or has more than %d bytes",
                    MAX_PTX_BYTES);
    void *room = arena_take(arena, full);
    size_t size = entry->flags & IS_ZSTD ? ZSTD_decompress(room, full, payload, packed)
                                         : (size_t)LZ4_decompress_safe((const char *)payload, room,
                                                                       (int)packed, (int)full);
    *text = (Image){room, size};
    return size <= full || FAIL(status, STATUS_INVALID, "its PTX cannot be decompressed");
}

static bool fail_without_ptx(Status *status) {
    return FAIL(status, STATUS_UNSUPPORTED,
                "it has only machine code, and no PTX; build it with -arch=sm_80 or "
                "-gencode arch=compute_80,code=compute_80, and without -rdc");
}

/* The newest that the device can run, or else the oldest. */
static bool fat_ptx(Image image, unsigned architecture, Arena *arena, Image *text, Status *status) {
    Entry best = {0};
    const unsigned char *best_payload = NULL;
    unsigned least = image_least_architecture(image);
    Entry entry;
    const unsigned char *payload;
    for (Image rest = fat_entries(image); next_ptx(&rest, &entry, &payload);)
        if ((entry.architecture <= architecture || entry.architecture == least) &&
            entry.architecture >= best.architecture) {
            best = entry;
            best_payload = payload;
        }
    return best_payload ? unpack(&best, best_payload, arena, text, status)
                        : fail_without_ptx(status);
}

static bool read_section(Image image, const Elf64_Ehdr *header, size_t index, Elf64_Shdr *section) {
    return read_at(image, header->e_shoff + index * sizeof *section, section, sizeof *section);
}

/* ptxas keeps the text for debuggers, with a zero after each line. */
static bool cubin_ptx(Image image, Arena *arena, Image *text, Status *status) {
    static const char wanted[] = ".nv_debug_ptx_txt";
    Elf64_Ehdr header;
    Elf64_Shdr names;
    if (!read_at(image, 0, &header, sizeof header) ||
        !read_section(image, &header, header.e_shstrndx, &names))
        return FAIL(status, STATUS_INVALID, "the cubin is cut short");
    Elf64_Shdr section;
    for (size_t i = 0; i < header.e_shnum && read_section(image, &header, i, &section); i++) {
        uint64_t name = names.sh_offset + section.sh_name;
        if (!holds(image, name, sizeof wanted) ||
            strncmp((const char *)image.bytes + name, wanted, sizeof wanted) != 0 ||
            !holds(image, section.sh_offset, section.sh_size) || section.sh_size > MAX_PTX_BYTES)
            continue;
        unsigned char *lines = arena_copy(arena, image.bytes + section.sh_offset, section.sh_size);
        for (size_t k = 0; k < section.sh_size; k++)
            lines[k] = lines[k] ? lines[k] : '\n';
        *text = (Image){lines, section.sh_size};
        return true;
    }
    return fail_without_ptx(status);
}

bool image_ptx(Image image, unsigned architecture, Arena *arena, const char **text, size_t *size,
               Status *status) {
    Image found = image;
    if (fat_entries(image).bytes
            ? !fat_ptx(image, architecture, arena, &found, status)
            : starts_with(image, ELFMAG) && !cubin_ptx(image, arena, &found, status))
        return false;
    *text = (const char *)found.bytes;
    *size = found.size == SIZE_MAX ? strlen(*text) : strnlen(*text, found.size);
    return true;
}
