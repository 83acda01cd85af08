load ../helpers
load ../attach/attach

# values_of METHOD [TRACE [OPTION...]]: of each of its calls, in time order.
values_of() {
    jrastro-stat --report values --format json "${@:3}" "${2:-raw}" |
        jq -r --arg method "$1" 'map(select(.method == $method)) | sort_by(.start_ns)[].values'
}

# shellcheck disable=SC2016 # names of nested classes
@test "values of each kind are text, and no code of the program runs or loads for them" {
    traced 'values=Counter::primitives,values=Counter::objects,values=Counter::fail,values=*::echo,values=*::check,'\
'values=Counter::serve=arg1.name,arg1.customer.name,arg1.lines.length,THIS.size,return,'\
'values=Counter::serve=return,values=Counter$Order::<init>=arg1' \
        -Xcheck:jni -Xverify:all -verbose:class Counter >out 2>err
    run -1 grep -E 'toString|NeverLoaded|WARNING' out err
    assert_equal "$(values_of Counter.primitives)" \
        'arg1=true; arg2=-1; arg3=é; arg4=-2; arg5=3; arg6=-9223372036854775808; arg7=0.1; arg8=2.5; return=2.5'
    assert_equal "$(values_of Counter.objects)" \
        'arg1=7; arg2=text; arg3=LARGE; arg4=int[][]; arg5=null; return=Counter$Named'
    diff - <(values_of Counter.serve) <<END
arg1.name=first; arg1.customer.name=ann; arg1.lines.length=3; this.size=LARGE; return=true
arg1.name=second; arg1.customer.name=<arg1.customer is null>; arg1.lines.length=3; this.size=LARGE; return=true
arg1.name=<arg1 is null>; arg1.customer.name=<arg1 is null>; arg1.lines.length=<arg1 is null>; this.size=LARGE; return=false
END
    assert_equal "$(values_of 'Counter$Order.<init>' | xargs)" 'arg1=first arg1=second'
    assert_equal "$(values_of Counter.fail)" arg1=why
    diff - <(values_of Counter.check) <<'END'
arg1=null
arg1="null"
arg1="eve; return=true"
arg1="\"a\\"
arg1="<arg1 is null>"
END
    local odd=$'a "b",\tc\n<d>\\ %s 😀' long
    long=$(printf 'x%.0s' {1..256})...
    assert_equal "$(values_of Counter.echo)" "arg1=$odd; return=$odd"$'\n'"arg1=$long; return=$long"

    jrastro-merge -o run.rst raw
    assert_equal "$(summary_value run.rst holds_values)" yes
    assert_equal "$(report_cell run.rst slowest values method=Counter.fail)" arg1=why
    assert_equal "$(events_in run.rst value name=arg1 text=why | wc -l)" 1
    jrastro-export --format perfetto run.rst | jq -e --arg odd "arg1=$odd; return=$odd" '.traceEvents |
        any(.args.values == $odd) and any(.args == {values: "arg1=why", exit: "throw"})'
    jrastro2paje -o run.paje run.rst
    jrastro-check run.paje
}

# shellcheck disable=SC2016 # names of nested classes
@test "a path that fits nothing gets a message that names what there is" {
    only_on_ends
    jrastro-record -o run.rst --values 'Counter::serve=arg1.kode, arg2, arg1.code.x, arg1.code' \
        --values Nobody -- "$JAVA" -cp "$CLASSES" Counter 2>err
    assert_contains "$(<err)" 'arg1.kode (Counter$Order has no field kode; it has code, lines, customer, name)'
    assert_contains "$(<err)" 'arg2 (Counter.serve has only this, arg1, return)'
    assert_contains "$(<err)" 'arg1.code.x (arg1.code is a primitive)'
    assert_contains "$(<err)" "'Nobody' matched nothing"
    refute_contains "$(<err)" 'arg1.code ('

    local spec
    for spec in 'A=' '=arg1' 'A=arg0' 'A=code' 'A=arg1.' 'A=arg1.getCode()' 'A::=this'; do
        run -2 jrastro-record --values "$spec" -- true
        assert_contains "$output" '--values: '
    done
    traced '' Counter
    assert_equal "$(summary_value raw holds_values)" no
}

@test "values stay with their call under a minimum duration, a throttle, a ring, filters and windows" {
    only_on_ends
    local slow='arg1=2; arg2=300; return=2' start
    traced values=Counter,min-duration=200ms Counter many
    assert_lines report_cell raw values method,values <<END
Counter.main arg1=java.lang.String[]
Counter.nested $slow
END
    assert_between "$(cat raw/*/stream* | tr -d '\0' | wc -c)" 1 100000

    traced out=all,values=Counter,throttle Counter many
    assert_equal "$(values_of Counter.tiny all | sed -n '1p; $p; $=' | xargs)" \
        'arg1=0; return=0 arg1=49999; return=49999 50000'
    jrastro-merge --min-duration 200ms -x '*::main' -o cut.rst all
    assert_equal "$(report_cell cut.rst values method,values)" "Counter.nested $slow"
    start=$(report_cell cut.rst values start_ns)
    assert_equal "$(values_of Counter.nested all --from "$((start + 250000000))ns")" "$slow"

    traced out=ring,values=Counter,ring=16K Counter many
    assert_contains "$(values_of Counter.tiny ring)" 'arg1=49999; return=49999'
    assert_contains "$(values_of Counter.nested ring)" "$slow"
}

@test "an attach records values, and a later one that asks for none records none" {
    start_jvm Waiting
    tell before
    begin first --values 'java.io.PrintStream::println=arg1' --light
    tell secret
    finish
    assert_equal "$(values_of java.io.PrintStream.println first.rst)" arg1=secret
    assert_equal "$(calls_in first)" java.io.PrintStream.println=1
    begin second -i java.io.PrintStream
    tell another
    finish
    assert_equal "$(summary_value second.rst holds_values)" no
    end_jvm
}
