FROM gcr.io/oss-fuzz-base/base-builder
COPY . $SRC/opsieve
WORKDIR $SRC/opsieve
RUN .ci/packages build
COPY .clusterfuzzlite/build.sh $SRC/
