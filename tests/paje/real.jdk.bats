# Timelines of real JVMs.

load ../helpers
load timeline

@test "awkward names stay text in every output" {
    traced out=run AwkwardNames
    draw run
    assert_equal "$(states Method | grep '|AwkwardNames.café$' | cut -d '|' -f 1 | sort -u | wc -l)" 12
    assert_contains "$(row_names Thread)" 'two\nlines'
    assert_contains "$(row_names Thread)" '😀'

    jrastro-dump run >dump.txt
    assert_equal "$(awk -F '\t' '$5 == "enter" && $6 ~ /café$/' dump.txt | wc -l)" 12
    jrastro-export --format csv run >run.csv
    assert_equal "$(csv_cell kind name=AwkwardNames.café <run.csv | wc -l)" 12
    assert_equal "$(csv_cell kind name=AwkwardNames.café "thread='=1+1" <run.csv)" call
    jrastro-export --format perfetto run >run.json
    jq -e '[.traceEvents[].args.name] | index("say \"hi\"") and index("two\nlines")' run.json

    cat run.paje dump.txt run.csv run.json >all.txt
    iconv -f UTF-8 -t UTF-8 all.txt >/dev/null
    assert_equal "$(tr -d -c '\000\033' <all.txt | wc -c)" 0
}

@test "all four views of H2 with every event group load" {
    require "$H2_JAR"
    # Debian's H2 does not run on JDK 8.
    require_jdk 11
    traced "out=run,events=all,include=H2Bank*,include=org.h2.jdbc.JdbcConnection" \
        -cp "$H2_JAR:$WORKLOAD_CLASSES" H2Bank 4 20
    jrastro-merge -o run.rst run
    local view calls
    calls=$(summary_value run.rst calls)
    for view in threads objects classes; do
        draw --view "$view" run.rst
        assert_equal "$(states Method | wc -l)" "$calls"
    done
    draw --view carriers run.rst
}
