/* Embeds nvcc's output. FATBIN is its path. */
    .section .rodata
    .balign 64
    .globl kernels_fatbin
    .hidden kernels_fatbin
kernels_fatbin:
    .incbin FATBIN
    .section .note.GNU-stack, "", %progbits
