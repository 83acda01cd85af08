# Traces of format version 1 read as they always have. A later release may add events and fields.
load ../helpers
load outputs

STORED=$BATS_TEST_DIRNAME

@test "every kind of event reads the same, raw and merged" {
    local form expected=$STORED/every-event.expected
    for form in d rst; do
        describe_every_event "$STORED/every-event.$form" >described
        only_fields_of "$expected" <described | diff - "$expected"
    done
}

@test "a real JVM's wrapped ring reads the same, raw and merged" {
    local form
    for form in d rst; do
        describe_recorded "$STORED/recorded.$form" | grep -vw gap | diff - "$STORED/recorded.expected"
    done
}

@test "the stored trace holds every event of version 1, which are the kinds from 19 to 55" {
    assert_equal "$("$STORED/../format2/list-records" "$STORED"/every-event.d/*/*.raw | awk '$1 + 0 >= 19' | sort -n | xargs)" \
        "$(seq 19 55 | grep -vxE '31|32' | xargs)"
    assert_equal "$(jrastro-dump "$STORED/every-event.rst" | cut -f 5 | grep -vxE 'enter|exit' | sort -u | wc -l)" 37
}
