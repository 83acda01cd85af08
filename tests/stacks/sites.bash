# line_of MARK FILE...: the number of the line that ends with that comment.
line_of() {
    grep -hn "// $1\$" "${@:2}" | cut -d : -f 1
}

# rows_of TRACE REPORT COLUMN[,COLUMN...] [OPTION...]
rows_of() {
    jrastro-stat --report "$2" --format csv "${@:4}" "$1" | csv_cell "$3"
}

# has_rows TRACE REPORT COLUMN[,COLUMN...] ROW...
has_rows() {
    local rows row
    rows=$(rows_of "$1" "$2" "$3")
    for row in "${@:4}"; do
        grep -qxF -- "$row" <<<"$rows" || fail "no row '$row' in:" "$rows" || return
    done
}
