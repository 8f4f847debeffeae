#include "fuzz/targets/plugin/lent_simulator.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>

#include "gpu/check/checker.h"
#include "gpu/source/threads.h"

static struct {
    void *library;
    Arena *arena;
    Status *status;
    LIST(void *) buffers;
    bool failed;
} loan;

static int adopt_thread_locals(struct dl_phdr_info *module, size_t size, void *start) {
    (void)size;
    for (int i = 0; module->dlpi_tls_data == start && i < module->dlpi_phnum; i++)
        if (module->dlpi_phdr[i].p_type == PT_TLS)
            checker_adopt_shared(start, module->dlpi_phdr[i].p_memsz);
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
                      .name = name};
    loan.failed = loan.failed || !sim_run_grid(thread, &request, loan.status);
    return !loan.failed;
}

static void *allocate(size_t bytes, bool zeroed) {
    void *address;
    if (!checker_allocate(bytes, &address, loan.status))
        abort();
    LIST_PUSH(loan.arena, loan.buffers, address);
    memset(address, 0, bytes);
    if (zeroed)
        checker_note_upload(address, bytes);
    return address;
}

const OpsieveSimulator *simulator_lend(void *library, Arena *arena, Status *status) {
    _Static_assert(sizeof sim_position == sizeof(unsigned[4][3]), "plugins read it as an array");
    static const OpsieveSimulator simulator = {launch,
                                               (const unsigned(*)[3]) & sim_position,
                                               sim_barrier,
                                               sim_shuffle,
                                               checker_access,
                                               allocate,
                                               checker_note_upload};
    loan = (__typeof__(loan)){library, arena, status};
    return &simulator;
}

bool simulator_take_back(void) {
    LIST_EACH (buffer, loan.buffers)
        checker_release(*buffer);
    return !loan.failed;
}
