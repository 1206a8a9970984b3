#!/bin/bash
# Counts the false alarms and the catches of `ab`, `compare` and `track` on this machine, which must be idle.
#
#   calibrate.sh DIR [PART[=TRIALS]]...
#
# DIR is a scratch folder, and DIR/logs keeps every comparison's output. With no PART, all are run:
#
#   build            builds HEAD, and copies with a fault planted in dp; the other parts need it
#   size             measures how much slower the slow copy really is
#   slower           ab against the slow copy (20 trials)
#   same             ab against the same code (100)
#   instructions     compare of dp's instruction counts, against a copy with 2% more (20)
#   same-count       the same against the same code (20), and once for the whole suite
#   history-size     measures how much slower 2% and 1% more work make the made-up project
#   history-2        track on 20 commits of it, one of which adds 2% more work (20)
#   history-1        the same with 1% (20)
#   history-same     track on 50 commits that change no code (20)
#   torch-size       plants 3% and 1% in copies of PyTorch's dp_knapsack, and measures them
#   torch-3          ab of PyTorch's own against the first copy (20)
#   torch-1          the same against the second (20)
#   torch-same       the same against an unchanged copy (20)
#
# The torch parts need KNAPBENCH_PYTHON to name a Python with PyTorch, and torch-size to be run first.
set -euo pipefail

folder=$(realpath -m "${1:?name a scratch folder}")
shift
programs=$folder/build
logs=$folder/logs
project=$folder/sources/harness/tests/data/project
mapfile -t cores < <(taskset -cp $$ | sed 's/.*: //' | tr , '\n' |
    while IFS=- read -r low high; do seq "$low" "${high:-$low}"; done)

# Each fault is a sed script for solvers/dp.c.
declare -A faults=(
    # Spins until the solve has taken 3% longer.
    [slower]='s/\.solve = solve,/.solve = solve_slowly,/
/^const knap_solver knap_dp_solver/i\
#include <time.h>\
static long long now(void) {\
    struct timespec time;\
    clock_gettime(CLOCK_MONOTONIC, &time);\
    return time.tv_sec * 1000000000LL + time.tv_nsec;\
}\
static knap_status solve_slowly(knap_job *job, const knap_problem *problem, unsigned char *set) {\
    long long start = now();\
    knap_status status = solve(job, problem, set);\
    for (long long end = start + (now() - start) * 103 / 100; now() < end;) {}\
    return status;\
}'
    # Runs a loop of PADDING turns, which leaves the work and the memory as they were.
    [padded]='/^    size_t cells = knap_row_cells(problem->capacity);/a\
for (size_t turn = PADDING; turn > 0; turn--) { __asm__ volatile("" : "+r"(turn)); }'
)

# The cell whose instructions are counted in every trial. Valgrind takes seconds to start.
write_counted_suite() {
    echo '{"groups": [{"name": "model", "solvers": ["dp"], "models": ["gpt2-small"],
        "budgets": ["0.3"]}]}' >"$folder/counted.json"
}

# Takes the program, the suite and a name for the run's folder.
run_counted() {
    rm -rf "${folder:?}/$3"
    "$programs/$1" run "$2" --instructions --repetitions 1 --out "$folder/$3" >&2
}

counted_instructions() {
    run_counted "$1" "$folder/counted.json" "count-$1" 2>"$logs/count-$1.err"
    grep -om1 '"instructions":[0-9]*' "$folder/count-$1/results.json" | cut -d: -f2
}

# Takes the program's name and its sed script.
build_variant() {
    local source=$folder/sources/solvers/dp.c
    sed "$2" "$folder/dp.c" >"$source"
    if [[ $2 ]] && cmp -s "$folder/dp.c" "$source"; then
        echo "the fault '$1' no longer applies to solvers/dp.c" >&2
        exit 2
    fi
    cmake --build "$programs" --target knapbench --parallel "${#cores[@]}" >/dev/null
    # Beside the original, so that it finds the suites.
    cp "$programs/knapbench" "$programs/$1"
}

part_build() {
    mkdir -p "$folder/sources"
    git -C "$(git rev-parse --show-toplevel)" archive HEAD | tar -xm -C "$folder/sources"
    cp "$folder/sources/solvers/dp.c" "$folder/dp.c"
    cmake -S "$folder/sources" -B "$programs" >/dev/null
    build_variant original ''
    build_variant same ''
    build_variant slower "${faults[slower]}"
    write_counted_suite
    local plain padded trial_turns=100000
    plain=$(counted_instructions original)
    build_variant padded "${faults[padded]/PADDING/$trial_turns}"
    padded=$(counted_instructions padded)
    build_variant padded "${faults[padded]/PADDING/$((trial_turns * plain / 50 / (padded - plain)))}"
    padded=$(counted_instructions padded)
    awk "BEGIN { printf \"The padded dp runs %d instructions for %d: %+.2f%%\n\", \
        $padded, $plain, 100 * ($padded / $plain - 1) }"
}

# Many more rounds than a trial gets, of the two cells that hold the fault.
part_size() {
    echo '{"groups": [
        {"name": "table", "solvers": ["dp"], "family": "paper", "items": [20], "capacities": [4000]},
        {"name": "model", "solvers": ["dp"], "models": ["gpt2-small"], "budgets": ["0.3"]}]}' \
        >"$folder/slowed.json"
    echo "The planted slowdown, over ${1:-80} rounds:"
    "$programs/original" ab "$programs/original" "$programs/slower" --suite "$folder/slowed.json" \
        --rounds "${1:-80}" --threshold 100 | tee "$logs/size.txt" | grep '^dp/'
}

trial_ab() {
    "$programs/original" ab "$programs/original" "$programs/$1"
}

trial_count() {
    run_counted "$1" "$folder/counted.json" "count-$BASHPID" || return 2
    "$programs/original" compare "$folder/count-original" "$folder/count-$BASHPID" --exact-only
}

# Takes a folder, the number of commits, the commit that adds work, and the share that it adds.
make_history() (
    rm -rf "$1"
    cp -r "$project" "$1"
    cd "$1"
    git init --quiet
    for ((commit = 1; commit <= $2; commit++)); do
        ((commit != $3)) || echo "$4" >extra
        echo "$commit" >NOTES
        git add .
        git -c user.name=Calibration -c user.email=none@example.invalid commit --quiet -m "$commit"
    done
)

part_history-size() (
    for percent in 2 1; do
        make_history "$folder/history" 2 2 "0.0$percent"
        echo "$percent% more work, over ${1:-60} rounds:"
        (cd "$folder/history" && "$programs/original" ab HEAD^ HEAD --rounds "${1:-60}" --threshold 100) |
            tee "$logs/history-size-$percent.txt" | grep -E '^(c|py)/'
    done
)

# Any step is an alarm. It is a catch if both solvers have a step at the commit, and nothing else.
trial_history() (
    local repository=$folder/history-$BASHPID commits=50 at=0
    [[ $1 == same ]] || commits=20 at=$((4 + RANDOM % 15))
    make_history "$repository" "$commits" "$at" "0.0$1"
    cd "$repository"
    "$programs/original" track >steps || exit 2
    cat steps
    grep -q 'No lasting change' steps && exit 0
    local range
    range=$(git log --reverse --format=%H | cut -c1-10 | sed -n "$((at > 0 ? at - 1 : 1)),+1p" | paste -sd' ')
    [[ $(grep -Ec '^[0-9a-f]+\.\.' steps) == 2 && $(grep -c "^${range/ /..} .* slower" steps) == 2 ]] &&
        echo "Caught at its commit"
    exit 1
)

# Takes a name, and the share of the table's rows that are filled a second time.
copy_pytorch() {
    local source
    source=$("${KNAPBENCH_PYTHON:?name a Python with PyTorch}" -c \
        'import torch._functorch._activation_checkpointing.knapsack as k; print(k.__file__)')
    sed "0,/for i in range(1, n + 1):/s##for i in [*range(1, n + 1), *range(1, 1 + int(n * $2))]:#" \
        "$source" >"$folder/knapsack-$1.py"
    if cmp -s "$source" "$folder/knapsack-$1.py"; then
        echo "the fault no longer applies to $source" >&2
        exit 2
    fi
    cp "$source" "$folder/knapsack-original.py"
}

trial_torch() {
    "$programs/original" ab "copy=py:$folder/knapsack-original.py:dp_knapsack" \
        "copy=py:$folder/knapsack-$1.py:dp_knapsack" "${@:2}"
}

# Half as many rows again show what a row costs.
part_torch-size() {
    copy_pytorch half 0.5
    local half
    half=$(trial_torch half --threshold 1000 --json |
        "$KNAPBENCH_PYTHON" -c 'import json, sys; print(json.load(sys.stdin)["mean_change"])')
    copy_pytorch same 0
    for percent in 3 1; do
        copy_pytorch "$percent" "0.5 * 0.0$percent / $half"
        echo "PyTorch's solver with $percent% planted, over ${1:-12} rounds:"
        trial_torch "$percent" --rounds "${1:-12}" --threshold 100 | tee "$logs/torch-size-$percent.txt"
    done
}

# Runs one trial, and leaves "STATUS SECONDS" beside its output.
record_trial() {
    local log=$1 status=0 started=$SECONDS
    "trial_$kind" "$variant" >"$log.txt" 2>"$log.err" || status=$?
    echo "$status $((SECONDS - started))" >"$log.end"
}

# An alarm is exit status 1 with a line that matches the pattern. A trial with no verdict raises none.
print_tally() {
    local load=$1 alarms=0 trials=0 seconds=0 longest=0 status took end
    for end in "$logs/$kind-$variant-$load"-*.end; do
        [[ -s $end ]] || continue
        read -r status took <"$end"
        if ((status > 1 && status != 125)); then
            cat "${end%.end}.err" >&2
            return 2
        elif ((status == 1)) && grep -Eq "$pattern" "${end%.end}.txt"; then
            alarms=$((alarms + 1))
        fi
        trials=$((trials + 1)) seconds=$((seconds + took)) longest=$((took > longest ? took : longest))
    done
    echo "$kind, $variant, other core $load: $alarms alarms in $trials trials;" \
        "$((seconds / trials)) s each, $longest s at most"
}

run_idle() {
    for ((trial = 1; trial <= $1; trial++)); do
        record_trial "$logs/$kind-$variant-idle-$trial"
        print_tally idle
    done
}

# Takes trials on one core while any are left, and then spins until the other core's last one ends.
# A trial keeps its core busy throughout, since one of its processes can always run.
run_lane() {
    local lane=$1 trials=$2 log
    taskset -cp "${cores[lane]}" $BASHPID >/dev/null
    trap 'touch "$logs/lane-$lane.done"' EXIT
    for ((trial = 1; trial <= trials; trial++)); do
        log=$logs/$kind-$variant-busy-$trial
        if mkdir "$log.taken" 2>/dev/null; then
            record_trial "$log"
            print_tally busy
        fi
    done
    touch "$logs/lane-$lane.done"
    until [[ -e $logs/lane-$((1 - lane)).done ]]; do :; done
}

idle_ticks() {
    awk -v a="cpu${cores[0]}" -v b="cpu${cores[1]}" \
        '$1 == a || $1 == b { idle += $5 + $6; for (i = 2; i <= 9; i++) all += $i }
         END { print idle, all }' /proc/stat
}

# Two trials at a time, one on each core, are each other's load.
run_busy() {
    local idle_before all_before idle_after all_after first
    rm -f "$logs"/lane-*.done
    read -r idle_before all_before < <(idle_ticks)
    run_lane 0 "$1" &
    first=$!
    run_lane 1 "$1" &
    wait $!
    wait $first
    read -r idle_after all_after < <(idle_ticks)
    echo "The two cores were $((100 - 100 * (idle_after - idle_before) / (all_after - all_before)))% busy."
}

# Takes the kind of trial, the program, the pattern of an alarm, and the numbers of idle and busy trials.
count() {
    kind=$1 variant=$2 pattern=$3
    rm -rf "$logs/$kind-$variant"-*
    run_idle "$4"
    (($5 == 0)) || run_busy "$5"
}

part_slower() {
    count ab slower '^dp/.* slower' $(((${1:-20} + 1) / 2)) $((${1:-20} / 2))
}

part_same() {
    count ab same . $(((${1:-100} + 1) / 2)) $((${1:-100} / 2))
}

part_history-2() { count history 2 '^Caught' 0 "${1:-20}"; }
part_history-1() { count history 1 '^Caught' 0 "${1:-20}"; }
part_history-same() { count history same . 0 "${1:-20}"; }
part_torch-3() { count torch 3 ' slower' 0 "${1:-20}"; }
part_torch-1() { count torch 1 ' slower' 0 "${1:-20}"; }
part_torch-same() { count torch same . 0 "${1:-20}"; }

# The old count was taken on an idle machine.
part_instructions() {
    count count padded '^dp/.* instructions .* worse' 0 "${1:-20}"
}

part_same-count() {
    count count same . 0 "${1:-20}"
    run_counted original regression suite-old 2>"$logs/suite-old.err" &
    run_counted same regression suite-new 2>"$logs/suite-new.err"
    wait $!
    echo -n "count, same, the whole suite: "
    "$programs/original" compare "$folder/suite-old" "$folder/suite-new" --exact-only --require-all |
        tee "$logs/suite.txt" | tail -n 1
}

((${#cores[@]} >= 2)) || {
    echo "the calibration needs two cores" >&2
    exit 2
}
(($#)) || set -- build size slower instructions same-count same history-{size,2,1,same} \
    torch-{size,3,1,same}
mkdir -p "$logs"
trap 'jobs -p | xargs -r kill' EXIT
for part in "$@"; do
    name=${part%%=*} started=$SECONDS
    declare -F "part_$name" >/dev/null || {
        echo "there is no part '$name'; see the top of $0" >&2
        exit 2
    }
    given=${part#"$name"}
    "part_$name" "${given#=}"
    echo "== $name took $((SECONDS - started)) s"
done
