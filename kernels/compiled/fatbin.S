/* Embeds nvcc's output. FATBIN is its path. */
    .section .rodata
    .balign 64
    .globl kernels_fatbin
    .hidden kernels_fatbin
kernels_fatbin:
#ifdef FATBIN
    .incbin FATBIN
#endif
    .section .note.GNU-stack, "", %progbits
