#include "paje/schema.h"

#include "format/event.h"
#include "output/print.h"
#include "timeline/caption.h"

#define TEXT(field) "% " #field " string\n"
#define TIME "% Time date\n"
#define COLOUR "% Color color\n"
#define DEFINITION TEXT(Alias) TEXT(Type) TEXT(Name)
#define PLACE TIME TEXT(Container) TEXT(Type)
#define AMOUNT "% Value double\n"

/* Work is blue, waiting is warm and idleness is grey, which colour-blind readers can tell apart. */
#define CONTENDED "0.84 0.28 0.04"
#define COLLECTING "0.55 0.36 0.80"

/* Each one's index is the number that its lines start with. */
static const struct {
    const char *name, *fields;
} line_kinds[] = {
    {"DefineContainerType", DEFINITION},
    {"DefineVariableType", DEFINITION COLOUR},
    {"DefineStateType", DEFINITION},
    {"DefineEventType", DEFINITION},
    {"DefineLinkType",
     TEXT(Alias) TEXT(Type) TEXT(StartContainerType) TEXT(EndContainerType) TEXT(Name)},
    {"DefineEntityValue", DEFINITION COLOUR},
    {"CreateContainer", TIME TEXT(Alias) TEXT(Type) TEXT(Container) TEXT(Name)},
    {"DestroyContainer", TIME TEXT(Type) TEXT(Name)},
    {"SetVariable", PLACE AMOUNT},
    {"AddVariable", PLACE AMOUNT},
    {"SubVariable", PLACE AMOUNT},
    {"SetState", PLACE TEXT(Value)},
    {"PushState", PLACE TEXT(Value)},
    {"PopState", PLACE},
    {"StartLink", PLACE TEXT(StartContainer) TEXT(Value) TEXT(Key)},
    {"EndLink", PLACE TEXT(EndContainer) TEXT(Value) TEXT(Key)},
    {"NewEvent", PLACE TEXT(Value)},
};

enum {
    THREADS = 1 << JR_VIEW_THREADS,
    CLASSES = 1 << JR_VIEW_CLASSES,
    OBJECTS = 1 << JR_VIEW_OBJECTS | CLASSES,
    CARRIERS = 1 << JR_VIEW_CARRIERS,
    ALL = THREADS | OBJECTS | CARRIERS
};

const struct jr_row_info jr_row_infos[JR_ROW_TYPES] = {
    [JR_ROW_PROGRAM] = {"P", "Program", NULL, NULL, ALL},
    [JR_ROW_JVM] = {"J", "JVM", NULL, NULL, ALL},
    [JR_ROW_THREAD] = {"T", "Thread", "TS", "Thread state", THREADS},
    [JR_ROW_MONITOR] = {"M", "Monitor", "MS", "Monitor state", ALL},
    [JR_ROW_GC] = {"G", "GC", "GS", "GC state", ALL},
    [JR_ROW_HEAP] = {"H", "Heap", NULL, NULL, ALL},
    [JR_ROW_STACK] = {"K", "Stack", "ME", "Method", THREADS},
    [JR_ROW_SPANS] = {"S", "Spans", "SS", "Span", THREADS},
    [JR_ROW_CLASSES] = {"A", "Class loading", "AS", "Class state", THREADS},
    [JR_ROW_COMPILER] = {"I", "Compiler", "IS", "Compilation", ALL},
    [JR_ROW_CARRIER] = {"R", "Carrier", "RS", "Virtual thread", CARRIERS},
    [JR_ROW_VARIABLE] = {"V", "Variable", NULL, NULL, ALL},
    [JR_ROW_EVENTS] = {"E", "Events", NULL, NULL, ALL},
    [JR_ROW_NOTICE] = {"N", "Notice", "NS", "Trace state", ALL},
    [JR_ROW_CLASS] = {"C", "Class", NULL, NULL, CLASSES},
    [JR_ROW_OBJECT] = {"O", "Object", "ME", "Method", OBJECTS},
    [JR_ROW_PATH] = {"Q", "Path", "QS", "Path state", 0},
    [JR_ROW_LEGEND] = {"Y", "Legend", "YS", "Colour", 0},
    [JR_ROW_REQUESTS] = {"W", "Requests", "WS", "Request", 0},
};

static const char *parent_alias(enum jr_row_type type, enum jr_paje_view view)
{
    if (type == JR_ROW_PROGRAM || type == JR_ROW_JVM)
        return type == JR_ROW_PROGRAM ? "0" : "P";
    return type == JR_ROW_OBJECT && view == JR_VIEW_CLASSES ? "C" : "J";
}

void jr_paje_define_arrow(struct jr_output *output, enum jr_arrow_kind kind)
{
    static const char *const colours[JR_ARROW_KINDS] = {
        [JR_ARROW_START] = "0.55 0.90 1.00",    [JR_ARROW_JOIN] = "0.30 0.55 1.00",
        [JR_ARROW_HAND_OFF] = "1.00 0.60 0.80", [JR_ARROW_NOTIFY] = "1.00 0.90 0.40",
        [JR_ARROW_UNPARK] = "1.00 0.70 0.40",   [JR_ARROW_MESSAGE] = "0.60 1.00 0.60",
        [JR_ARROW_SOCKET] = "0.30 0.95 0.85",   [JR_ARROW_TASK] = "0.80 0.60 1.00",
    };
    const char *name = jr_value_name(JR_FIELD_ARROW_KIND, kind);
    jr_print(output, "4 L%u %s T T \"%s\"\n5 a%u L%u \"%s\" \"%s\"\n", kind,
             jr_arrow_crosses_jvms(kind) ? "P" : "J", name, kind, kind, name, colours[kind]);
}

void jr_paje_define_row(struct jr_output *output, enum jr_row_type type)
{
    const struct jr_row_info *row = &jr_row_infos[type];
    jr_print(output, "0 %s J \"%s\"\n2 %s %s \"%s\"\n", row->alias, row->name, row->state_alias,
             row->alias, row->state_name);
}

void jr_paje_define_path(struct jr_output *output)
{
    jr_paje_define_row(output, JR_ROW_PATH);
    jr_print_text(output, "5 on QS \"On the path\" \"1.00 1.00 1.00\"\n"
                          "4 LP P Q Q \"Critical path\"\n"
                          "5 ap LP \"Critical path\" \"1.00 1.00 1.00\"\n");
}

void jr_paje_define_activity(struct jr_output *output, enum jr_activity activity)
{
    static const char *const colours[JR_ACTIVITIES] = {
        [JR_ACTIVITY_READY] = "0.56 0.80 0.95",     [JR_ACTIVITY_GC] = COLLECTING,
        [JR_ACTIVITY_SOCKET] = "0.94 0.89 0.26",    [JR_ACTIVITY_FILE] = "0.80 0.47 0.65",
        [JR_ACTIVITY_IDLE] = "0.42 0.42 0.46",      [JR_ACTIVITY_OTHER] = "0.15 0.15 0.18",
        [JR_ACTIVITY_SAFEPOINT] = "0.80 0.60 0.90",
    };
    jr_print(output, "5 t%u TS \"%s\" \"%s\"\n", activity, jr_activity_caption(activity),
             colours[activity]);
}

static void define_thread_types(struct jr_output *output)
{
    static const char *const state_colours[JR_THREAD_STATES] = {
        [JR_RUNNING] = "0.05 0.48 0.78",  [JR_BLOCKED] = CONTENDED,
        [JR_WAITING] = "0.95 0.72 0.35",  [JR_PARKED] = "0.90 0.58 0.00",
        [JR_SLEEPING] = "0.68 0.68 0.72",
    };
    jr_print_text(output, "3 EX T \"Exception\"\n3 PE T \"Probe\"\n3 EV T \"Thread event\"\n");
    for (enum jr_arrow_kind kind = JR_ARROW_START; kind <= JR_ARROW_MESSAGE; kind++)
        jr_paje_define_arrow(output, kind);
    for (uint32_t state = 0; state < JR_THREAD_STATES; state++)
        jr_print(output, "5 s%u TS \"%s\" \"%s\"\n", state,
                 jr_value_name(JR_FIELD_THREAD_STATE, state), state_colours[state]);
}

void jr_paje_write_schema(struct jr_output *output, enum jr_paje_view view)
{
    for (size_t i = 0; i < JR_COUNT(line_kinds); i++)
        jr_print(output, "%%EventDef Paje%s %zu\n%s%%EndEventDef\n", line_kinds[i].name, i,
                 line_kinds[i].fields);
    for (enum jr_row_type type = JR_ROW_PROGRAM; type < JR_ROW_TYPES; type++) {
        const struct jr_row_info *row = &jr_row_infos[type];
        if (!jr_view_has(view, type))
            continue;
        jr_print(output, "0 %s %s \"%s\"\n", row->alias, parent_alias(type, view), row->name);
        if (row->state_alias != NULL)
            jr_print(output, "2 %s %s \"%s\"\n", row->state_alias, row->alias, row->state_name);
    }
    jr_print_text(output, "1 HU H \"Heap used (MiB)\" \"0.95 0.75 0.20\"\n"
                          "3 JE E \"JVM event\"\n"
                          "5 con MS \"Contended\" \"" CONTENDED "\"\n"
                          "5 gc GS \"Collecting\" \"" COLLECTING "\"\n"
                          "5 inc NS \"Incomplete\" \"1.00 0.00 0.40\"\n");
    if (jr_view_has(view, JR_ROW_THREAD))
        define_thread_types(output);
    if (jr_view_has(view, JR_ROW_OBJECT))
        jr_print_text(output, "3 EX O \"Exception\"\n");
}
