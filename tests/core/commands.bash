# The commands that turn a trace into an output, and a trace for them: run.d and run.rst.

# shellcheck disable=SC2034 # the tests read it
READERS=(jrastro-merge jrastro2paje jrastro-stat jrastro-dump 'jrastro-export --format csv')

setup() {
    scene --random 1 4 200000 run.d
    jrastro-merge -o run.rst run.d
}
