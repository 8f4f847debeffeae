#!/bin/bash
# Builds the two fuzz targets into $OUT, with $CC, $CFLAGS and $LIB_FUZZING_ENGINE as given.
set -euo pipefail
# In the image, this script is a copy that lies beside the source.
here=$(dirname "$0")
if [ -d "$here/opsieve" ]; then cd "$here/opsieve"; else cd "$here/.."; fi

objects=${WORK:-build}/clusterfuzzlite
make BUILD="$objects" CC="$CC" CFLAGS="$CFLAGS" NVCC= OUT="$OUT" \
    LINKER="${CXX:-$CC} ${CXXFLAGS:-$CFLAGS}" LIB_FUZZING_ENGINE="$LIB_FUZZING_ENGINE" external-fuzzers

python3 -m zipfile -c "$OUT/tape_fuzzer_seed_corpus.zip" corpus/seeds
python3 -m zipfile -c "$OUT/reader_fuzzer_seed_corpus.zip" corpus fuzz/engines/readers-seed.json
printf '[libfuzzer]\nmax_len = 6144\nlen_control = 0\n' >"$OUT/tape_fuzzer.options"
