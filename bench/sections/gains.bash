# Predicts changes from one trace each, makes them, and compares. Then times the predictions.
# shellcheck disable=SC2154 # measure.bash sets the results

# compare LABEL MEASURED_NS CHANGE EXPLAIN_ARGUMENT...: against the prediction from run.rst.
compare() {
    local predicted certainty condition='<= 10'
    IFS=, read -r predicted certainty < <(jrastro-explain --what-if "$3" "${@:4}" --format json run.rst |
        jq -r '.[0] | "\(.predicted_ns),\(.certainty)"')
    local error="100 * ($predicted - $2) / $2"
    if [[ $certainty == at-best ]]; then
        at_best=$((at_best + 1))
    else
        error="sqrt(($error) ^ 2)"
    fi
    target "$(printf '%s: %s %.0f ms, really %.0f' "$1" "$certainty" "$(calc "$predicted / 1e6")" \
        "$(calc "$2 / 1e6")")" "$error" % "$condition"
}

# compare_job JOB FLAGS [FLAG CHANGE]...: the job prints its own time.
compare_job() {
    local job=$1 flags=$2 java=(-cp "$WORKLOAD_CLASSES:$H2_JAR" "jobs.$1")
    shift 2
    jrastro-record --light -i "jobs.$job::job" -o run.rst -- java ${flags:+"$flags"} "${java[@]}" &>/dev/null
    while (($# > 0)); do
        compare "$job ${flags:+$flags }$1" "$(least_printed java ${flags:+"$flags"} "$1" "${java[@]}")" \
            "$2" --call "jobs.$job::job"
        shift 2
    done
}

# client_p99 SERVER PATH FLAGS: by the client's own clock, with the server untraced.
client_p99() {
    JDK=$jdk JAVA_FLAGS=$3 "$SERVERS/$1/run" 2>/dev/null | awk -F, -v path="$2" '$2 == path { print $4 }' |
        sort -n | awk '{ times[NR] = $1 } END { print times[int((NR * 99 + 99) / 100)] }'
}

# compare_server MAIN_CLASS PATH [FLAGS CHANGE]...
compare_server() {
    local main_class=$1 server=${1,,} path=$2
    shift 2
    JDK=$jdk jrastro-record --light -o run.rst -- "$SERVERS/$server/run" &>/dev/null
    while (($# > 0)); do
        compare "$server $path $1" "$(client_p99 "$server" "$path" "$1")" "$2" --request "GET $path" --tail \
            --jvm "*.$main_class"
        shift 2
    done
}

# Sets `what_if` and `gains`, in seconds.
time_predictions() {
    workload H2 "$1"
    jrastro-record -o run.rst -- java "${program[@]}" &>/dev/null
    best jrastro-explain run.rst
    local plain=$wall
    best jrastro-explain --what-if 'method:*::commit=50%' run.rst
    what_if=$wall
    target "H2, $1 times the work, --what-if / jrastro-explain" "$what_if / $plain" x '<= 2'
    best jrastro-explain --gains run.rst
    gains=$wall
    target "H2, $1 times the work, --gains / jrastro-explain" "$gains / $plain" x '<= 5'
}

section_gains() {
    local at_best=0 small_what_if small_gains
    compare_job Pipeline '' -Dwrite=0 'method:*::write=0%' -Dtransform=0 'method:*::transform=0%'
    compare_job Barrier '' -Dremesh=0 'method:*::remesh=0%' -Dstencil=0 'method:*::stencil=0%'
    compare_job Skew '' -Dheavy=20 'method:*::heavy=2%' -Dload=0 'method:*::load=0%'
    compare_job FanOut '' -Dinnocent=0 'method:*::innocent=0%' -Dslow=0 'method:*::slow=0%'
    compare_job FanOut -DslowFirst=true -Dslow=0 'method:*::slow=0%'
    compare_job Crunch '' -Dthreads=4 "pool:pool-*=$((4 * $(nproc)))" -Dhash=0 'method:*::hash=0%'
    compare_job Statements '' -Dindex=true 'sql:select sum*=0%'
    compare_server WhatIf /buy -Dlock=false 'lock:*Ledger=off' -Dpool=4 'pool:pool-*=4' \
        '-Dlock=false -Dpool=4' 'lock:*Ledger=off + pool:pool-*=4'
    LOAD='/item@0/50 /report@490/4000' compare_server Gateway /item -Dreport=100 \
        'method:*::signReport=40%'
    compare_server Gateway /export -Dworkers=6 'pool:qtp*=8'
    target "predictions that are at-best" "$at_best" '' '<= 3'

    time_predictions 0.3
    small_what_if=$what_if small_gains=$gains
    time_predictions 3
    target "ten times the work, --what-if" "$what_if / $small_what_if" x '<= 10'
    target "ten times the work, --gains" "$gains / $small_gains" x '<= 10'
}
