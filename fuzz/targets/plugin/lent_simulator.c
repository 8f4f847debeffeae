#include "fuzz/targets/plugin/lent_simulator.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>

#include "gpu/source/threads.h"
#include "gpu/source/traced.h"

static struct {
    void *library;
    Arena *arena;
    Status *status;
    LIST(void *) buffers;
    size_t shared_bytes;
    bool failed;
} loan;

static int adopt_thread_locals(struct dl_phdr_info *module, size_t size, void *start) {
    (void)size;
    for (int i = 0; module->dlpi_tls_data == start && i < module->dlpi_phnum; i++)
        if (module->dlpi_phdr[i].p_type == PT_TLS)
            traced_adopt_shared(start, module->dlpi_phdr[i].p_memsz);
    return 0;
}

static bool launch(const char *name, const unsigned grid[3], const unsigned block[3],
                   SimKernel thread, const void *context) {
    void *shared = NULL;
    if (dlinfo(loan.library, RTLD_DI_TLS_DATA, &shared) == 0 && shared)
        dl_iterate_phdr(adopt_thread_locals, shared);
    Launch request = {.grid = {grid[0], grid[1], grid[2]},
                      .block = {block[0], block[1], block[2]},
                      .params = context,
                      .name = name,
                      .shared_bytes = loan.shared_bytes};
    loan.failed = loan.failed || !sim_run_grid(thread, &request, loan.status);
    return !loan.failed;
}

static void *allocate(size_t bytes, bool zeroed) {
    void *address;
    if (!traced_allocate(bytes, &address, loan.status))
        abort();
    LIST_PUSH(loan.arena, loan.buffers, address);
    memset(address, 0, bytes);
    if (zeroed)
        traced_note_upload(address, bytes);
    return address;
}

static void limit_shared(void *array, size_t capacity, size_t bytes) {
    loan.shared_bytes = bytes;
    traced_limit_shared(array, capacity, bytes);
}

static void ignore_access(const void *address, size_t size, bool writes, const void *instruction) {
    (void)address;
    (void)size;
    (void)writes;
    (void)instruction;
}

const OpsieveSimulator *simulator_lend(void *library, bool checks, Arena *arena, Status *status) {
    _Static_assert(sizeof sim_position == sizeof(unsigned[4][3]), "plugins read it as an array");
    static OpsieveSimulator simulator = {launch,
                                         (const unsigned(*)[3]) & sim_position,
                                         sim_barrier,
                                         sim_shuffle,
                                         traced_access,
                                         allocate,
                                         traced_note_upload,
                                         limit_shared};
    simulator.access = checks ? traced_access : ignore_access;
    loan = (__typeof__(loan)){library, arena, status};
    return &simulator;
}

bool simulator_take_back(void) {
    LIST_EACH (buffer, loan.buffers)
        traced_release(*buffer);
    return !loan.failed;
}
