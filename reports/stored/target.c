#include "reports/stored/target.h"

static void print_flags(FILE *stream, const char *flag, const Strings *values) {
    LIST_EACH (value, *values) {
        fprintf(stream, " %s", flag);
        print_shell_word(stream, *value);
    }
}

void print_target_flags(FILE *stream, const TargetRecord *target) {
    Arena arena = {0};
    fputs(" --target", stream);
    print_shell_word(stream, arena_format(&arena, "%s%s%s", target->kind,
                                          *target->argument ? ":" : "", target->argument));
    arena_free(&arena);
    if (target->is_gpu_simulated)
        fputs(" --gpu " GPU_CHOICE_SIMULATED, stream);
    print_flags(stream, "--set", &target->settings);
    print_flags(stream, "--inject", &target->faults);
    if (target->is_told_precision)
        fprintf(stream, " --precision %s", precision_name(target->identity.traits.precision));
}

Phrase target_title(const TargetRecord *target) {
    const TargetIdentity *identity = &target->identity;
    return target->is_built_in || !*identity->version
               ? phrase("%s", identity->name)
               : phrase("%s %s", identity->name, identity->version);
}

TargetLabel target_label(const TargetRecord *target, Arena *arena) {
    const TargetIdentity *identity = arena_copy(arena, &target->identity, sizeof *identity);
    Capture flags;
    print_target_flags(capture_start(&flags), target);
    return (TargetLabel){identity->name,
                         target->kind,
                         identity->version,
                         identity->device,
                         precision_name(identity->traits.precision),
                         target->settings,
                         target->faults,
                         capture_end(&flags, arena) + 1,
                         target->is_gpu_simulated ? GPU_CHOICE_SIMULATED : ""};
}
