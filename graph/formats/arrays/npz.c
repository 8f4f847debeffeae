/* NumPy's .npz: a zip archive of .npy files, stored or deflated. */
#include <minizip/unzip.h>
#include <string.h>

#include "graph/formats/arrays/arrays.h"
#include "graph/formats/arrays/npy.h"

static bool read_member(unzFile archive, Arena *arena, NamedTensor *member, Status *status) {
    const char suffix[] = ".npy";
    unz_file_info64 info;
    if (unzGetCurrentFileInfo64(archive, &info, NULL, 0, NULL, 0, NULL, 0) != UNZ_OK)
        return FAIL(status, STATUS_INVALID, "its list of arrays is broken");
    char *name = arena_zeroed(arena, info.size_filename + 1);
    unzGetCurrentFileInfo64(archive, NULL, name, info.size_filename + 1, NULL, 0, NULL, 0);
    size_t length = strlen(name);
    if (length >= strlen(suffix) && strcmp(name + length - strlen(suffix), suffix) == 0)
        name[length - strlen(suffix)] = '\0';
    member->name = name;
    if (info.uncompressed_size > MAX_FILE_BYTES)
        return FAIL(status, STATUS_INVALID, "%s: past the limit of 2 GiB an array", name);
    if (!arena_admit(arena, info.uncompressed_size, 1, status))
        return FAIL_IN(status, "%s", name);
    Bytes bytes = {arena_take(arena, info.uncompressed_size), info.uncompressed_size};
    bool is_open = unzOpenCurrentFile(archive) == UNZ_OK;
    bool is_whole =
        is_open && unzReadCurrentFile(archive, bytes.data, (unsigned)bytes.size) == (int)bytes.size;
    /* Closing checks the CRC. */
    if (!is_open || unzCloseCurrentFile(archive) != UNZ_OK || !is_whole)
        return FAIL(status, STATUS_INVALID, "%s: is damaged, or packed in another way than NumPy's",
                    name);
    return npy_read(bytes, arena, &member->tensor, status) || FAIL_IN(status, "%s", name);
}

bool npz_read(const char *path, Arena *arena, NamedTensors *tensors, Status *status) {
    unzFile archive = unzOpen64(path);
    if (!archive)
        return FAIL(status, STATUS_INVALID, "is truncated, or not an .npz archive");
    bool read = true;
    for (int place = unzGoToFirstFile(archive); read && place != UNZ_END_OF_LIST_OF_FILE;
         place = unzGoToNextFile(archive)) {
        NamedTensor member = {.file = path};
        read = place == UNZ_OK
                   ? read_member(archive, arena, &member, status)
                   : FAIL(status, STATUS_INVALID, "holds no arrays, or its list of them is broken");
        LIST_PUSH(arena, *tensors, member);
    }
    unzClose(archive);
    return read;
}
