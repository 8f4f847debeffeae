FROM gcr.io/oss-fuzz-base/base-builder
COPY . $SRC/opsieve
WORKDIR $SRC/opsieve
RUN .ci/packages build && printf '#!/bin/sh\nexec .clusterfuzzlite/build.sh\n' > $SRC/build.sh
