#!/bin/sh
# Usage: gpu-check.sh [FOLDER]
# Runs what only a GPU can, and keeps each step's output in FOLDER. It needs the NVIDIA driver alone;
# a step whose tool is missing is skipped, and says so. CAMPAIGN=60s sets the campaign's length.
set -u
results=$(realpath -m "${1:-results}")
cd "$(dirname "$0")" || exit 2
mkdir "$results" || exit 2
failures=0

# Usage: step NAME EXPECTED_EXIT_CODE COMMAND...
step() {
    name=$1
    expected=$2
    shift 2
    "$@" >"$results/$name.log" 2>&1
    if [ $? = "$expected" ]; then
        echo "ok       $name: $(tail -n 1 "$results/$name.log")"
    else
        echo "FAILED   $name; see $results/$name.log"
        failures=$((failures + 1))
    fi
}

./opsieve list targets | grep '^cuda'
step corpus 0 ./opsieve replay corpus --target cuda
[ $failures = 0 ] || grep -q '^target cuda' "$results/corpus.log" || exit 3
step campaign 0 ./opsieve fuzz --target cuda --seed 1 --time "${CAMPAIGN:-60s}" --out "$results/campaign"
for fault in clip-after-matmul-add group-norm-channel-axis group-norm-one-group if-transpose-resize instance-norm-batch; do
    step "$fault" 1 ./opsieve replay "corpus/$fault" --target cuda --inject "$fault"
done

if command -v python3 >/dev/null; then
    step instructions 0 python3 -m instructions run --record "$results/real.zip"
    step simulated-instructions 0 ./opsieve sanitize -- python3 -m instructions run --record "$results/simulated.zip"
    step comparison 0 python3 -m instructions compare "$results/real.zip" "$results/simulated.zip"
else
    echo "skipped  python3 is not on the path, so the simulated GPU is not compared with this one"
fi

if command -v compute-sanitizer >/dev/null; then
    for tool in memcheck racecheck initcheck synccheck; do
        # A pooled buffer is filled before each use, which would hide a read of unwritten memory.
        # The kernels run in a worker process, whose errors do not reach the exit code.
        step "$tool" 0 compute-sanitizer --tool "$tool" --target-processes all --error-exitcode 9 \
            ./opsieve replay corpus --target cuda --set buffers=fresh --timeout 5m
        step "$tool-summary" 0 grep -E 'SUMMARY: 0 (errors|hazards)' "$results/$tool.log"
    done
else
    echo "skipped  compute-sanitizer is not on the path"
fi

if [ -z "${NO_PLUGIN:-}" ]; then
    step plugin 1 ./opsieve fuzz --target plugin:./softmax.so --seed 1 --cases 20000 --max-findings 1 --out "$results/plugin"
    # A plugin that cannot launch is a finding too. This one's bug is in long rows alone.
    step plugin-finding 0 grep '^found wrong-softmax-' "$results/plugin.log"
    step plugin-fixed 0 ./opsieve replay "$results/plugin" --target plugin:./softmax-fixed.so --strict
fi

if python3 -c 'import onnx, torch; assert torch.cuda.is_available()' 2>/dev/null; then
    step torch 0 ./opsieve replay corpus/clip-* corpus/group-norm-* corpus/instance-norm-* --target torch --set device=cuda
    ./opsieve fuzz --target torch --set device=cuda --seed 1 --time "${CAMPAIGN:-60s}" --out "$results/torch" | tail -n 1
else
    echo "skipped  python3 lacks onnx, or torch with CUDA"
fi
[ $failures = 0 ]
