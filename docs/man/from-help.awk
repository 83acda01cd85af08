# Turns a command's --help into its man page, so that the two cannot disagree.
# Variables: name, version, commands (all of them), and reading (the file of sections that the
# commands that read traces share).

function escape(text) {
    gsub(/\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    gsub(/'/, "\\(aq", text)
    gsub(/é/, "\\('e", text)
    return "\\&" text
}

function set_example(wanted) {
    if (wanted != in_example)
        print wanted ? ".EX" : ".EE"
    in_example = wanted
}

part == "" && /^Usage: / {
    print ".TH " toupper(name) " 1 \"\" \"JRastro " version "\" \"JRastro Manual\""
    sub(/\.$/, "", summary)
    print ".SH NAME\n" name " \\- " escape(tolower(substr(summary, 1, 1)) substr(summary, 2))
    print ".SH SYNOPSIS\n.B " escape(name)
    print escape(substr($0, length("Usage: " name " ") + 1))
    print ".SH OPTIONS"
    part = "options"
    next
}
part == "" { if (NF > 0) summary = summary (summary == "" ? "" : " ") $0; next }

/^Examples:$/ { print ".SH EXAMPLES"; part = "examples"; next }

part == "options" && /^[A-Z].*:$/ { sub(/:$/, ""); print ".SS " escape($0); next }
part == "options" && match($0, /^  (-., |    )?--[^ ]+( [A-Z][^ ]*)?/) {
    flags = substr($0, 1, RLENGTH)
    $0 = substr($0, RLENGTH + 1)
    sub(/^ +/, "", flags)
    print ".TP\n\\fB" escape(flags) "\\fR"
}
part == "options" { sub(/^ +/, ""); if (NF > 0) print escape($0); next }

NF == 0 { set_example(0); print ".PP"; next }
{ set_example(/^  /); print escape($0) }

END {
    set_example(0)
    if (name != "jrastro-record")
        while ((getline line < reading) > 0)
            print line
    print ".SH SEE ALSO"
    count = split(commands, others, " ")
    for (i = 1; i <= count; i++)
        if (others[i] != name)
            print ".BR " escape(others[i]) " (1),"
    print ".BR libJRastro (7)"
}
