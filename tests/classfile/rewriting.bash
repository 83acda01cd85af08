# Runs rewritten classes with a probe class written in Java, and so without the agent.

export ALL_KINDS=calls,receiver,arrays,hooks

# rewrite PROBE_CLASS KINDS FOLDER: in place, with the list of methods in FOLDER.methods.
rewrite() {
    "$BUILD/tests/classfile/rewrite_files" "$@" >"$3.methods"
}

# copy_program FROM NAME FOLDER
copy_program() {
    mkdir -p "$3" && cp "$1/$2"*.class "$3"
}

# run_from FOLDER JAVA_ARGUMENTS...: the folder's classes take the place of the originals.
run_from() {
    "$JAVA" -XX:-UsePerfData -Dmethods="$1.methods" -cp "$1:$CLASSES" "${@:2}"
}

# skipped_in FOLDER: the methods that took no probes, other than native ones.
skipped_in() {
    sed -n '/: native method$/d; s/^skipped //p' "$1.methods" | sort
}

# compile_with_ecj FOLDER NAME...: without the names of locals, unlike javac's copies.
compile_with_ecj() {
    local folder=$1
    shift
    require "$ECJ_JAR" "$(jdk_home 17)/bin/java"
    (cd "$BATS_TEST_DIRNAME/java" && "$(jdk_home 17)/bin/java" -XX:TieredStopAtLevel=1 \
        -cp "$ECJ_JAR" "$ECJ_MAIN" -8 -nowarn -proc:none \
        -d "$folder" "${@/%/.java}")
}
