/* What the machine's headers and static libraries ask of a glibc newer than 2.28. */
#include <stdarg.h>
#include <stdint.h>
#include <sys/random.h>
#include <sys/syscall.h>

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-*) */

/* Declared here, since a newer header would rename each to the function that is to call it. */
long syscall(long number, ...);
long strtol(const char *text, char **end, int base);
unsigned long strtoul(const char *text, char **end, int base);
int vsscanf(const char *text, const char *format, va_list arguments);

/* libstdc++ then always counts its references atomically. */
char __libc_single_threaded;

int close_range(unsigned first, unsigned last, int flags) {
    return (int)syscall(SYS_close_range, first, last, flags);
}

uint32_t arc4random(void) {
    uint32_t bits = 0;
    return getrandom(&bits, sizeof bits, 0) == sizeof bits ? bits : 0;
}

/* From glibc 2.38 on. They differ only in taking the prefix 0b. */
#define AS_BEFORE(Type, name, former)                                                              \
    Type __isoc23_##name(const char *text, char **end, int base) {                                 \
        return former(text, end, base);                                                            \
    }

AS_BEFORE(long, strtol, strtol)
AS_BEFORE(long long, strtoll, strtol)
AS_BEFORE(unsigned long, strtoul, strtoul)
AS_BEFORE(unsigned long long, strtoull, strtoul)

int __isoc23_sscanf(const char *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int count = vsscanf(text, format, arguments);
    va_end(arguments);
    return count;
}

/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-*) */
