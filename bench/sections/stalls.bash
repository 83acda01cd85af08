# The longest that recording holds one of the program's threads up.

section_stalls() {
    local run=(-cp "$CLASSES" Stalls "$(scaled 200000)") mode
    figure "untraced, longest of 200 calls" "$(least_printed java "${run[@]}")" us
    for mode in max-size=4G ring=4M keep=1s trigger=1s; do
        target "$mode, longest of 200 calls" \
            "$(least_printed java "$(agent "light,include=Stalls::step,$mode")" "${run[@]}")" us '<= 1000'
    done
}
