# A lane is read as whatever type an instruction says, and not every loop over lanes can be vectorized.
build/objects/gpu/ptx/%.o: EXTRA = -fno-strict-aliasing -Wno-pass-failed
