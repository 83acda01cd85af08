#include "agent/sources/calls/paths.h"

#include "agent/jvm/members.h"
#include "agent/sources/vm/value.h"
#include "base/strings.h"
#include "classfile/plan.h"

#include <stdlib.h>
#include <string.h>

#define CUT_MARK "..."

enum {
    LONGEST_STRING = 256,
    MOST_BYTES_A_CHAR = 3,
    /* In the place of a field's type. */
    NO_FIELD = 0,
    ARRAY_LENGTH = '#',
};

struct jr_known_field {
    jweak class;
    jfieldID id;
    char type;
};

static jclass string_class, enum_class;
static jfieldID enum_name;

bool jr_paths_start(JNIEnv *jni)
{
    if (enum_name == NULL) {
        string_class = jr_vm_keep_class(jni, "java/lang/String");
        enum_class = jr_vm_keep_class(jni, "java/lang/Enum");
        enum_name = jr_vm_find_field(jni, "java/lang/Enum", "name", "Ljava/lang/String;");
    }
    return string_class != NULL && enum_class != NULL && enum_name != NULL;
}

static jvalue read_field(JNIEnv *jni, jobject object, jfieldID field, char type)
{
    switch (type) {
    case ARRAY_LENGTH:
        return (jvalue){.i = (*jni)->GetArrayLength(jni, object)};
    case 'Z':
        return (jvalue){.z = (*jni)->GetBooleanField(jni, object, field)};
    case 'B':
        return (jvalue){.b = (*jni)->GetByteField(jni, object, field)};
    case 'C':
        return (jvalue){.c = (*jni)->GetCharField(jni, object, field)};
    case 'S':
        return (jvalue){.s = (*jni)->GetShortField(jni, object, field)};
    case 'I':
        return (jvalue){.i = (*jni)->GetIntField(jni, object, field)};
    case 'J':
        return (jvalue){.j = (*jni)->GetLongField(jni, object, field)};
    case 'F':
        return (jvalue){.f = (*jni)->GetFloatField(jni, object, field)};
    case 'D':
        return (jvalue){.d = (*jni)->GetDoubleField(jni, object, field)};
    default:
        return (jvalue){.l = (*jni)->GetObjectField(jni, object, field)};
    }
}

static bool is_reference(char type)
{
    return type == 'L' || type == '[';
}

/* Bare, such a string could pass for null, for a note such as <no field x>, or for several values.
 */
static bool could_mislead(const char *text)
{
    return strcmp(text, "null") == 0 || *text == '"' || strstr(text, "; ") != NULL ||
           jr_has_prefix(text, "<no field ") || (*text == '<' && strstr(text, " is ") != NULL);
}

static char *string_text(JNIEnv *jni, jstring string)
{
    if (string == NULL)
        return strdup("null");
    char text[(LONGEST_STRING * MOST_BYTES_A_CHAR) + sizeof CUT_MARK] = "";
    jsize length = (*jni)->GetStringLength(jni, string);
    const bool is_cut = length > LONGEST_STRING;
    if (is_cut) {
        jchar last = 0;
        (*jni)->GetStringRegion(jni, string, LONGEST_STRING - 1, 1, &last);
        const bool is_half_of_a_pair = last >= 0xd800 && last < 0xdc00;
        length = LONGEST_STRING - is_half_of_a_pair;
    }
    (*jni)->GetStringUTFRegion(jni, string, 0, length, text);
    if (is_cut)
        memcpy(text + strlen(text), CUT_MARK, sizeof CUT_MARK);
    return could_mislead(text) ? jr_quote(text) : strdup(text);
}

/* In modified UTF-8, where no byte is zero. */
static char *character_text(jchar c)
{
    if (c > 0 && c < 0x80)
        return jr_sprintf("%c", c);
    if (c < 0x800)
        return jr_sprintf("%c%c", 0xc0 | c >> 6, 0x80 | (c & 0x3f));
    return jr_sprintf("%c%c%c", 0xe0 | c >> 12, 0x80 | (c >> 6 & 0x3f), 0x80 | (c & 0x3f));
}

static char *primitive_text(JNIEnv *jni, char type, jvalue value)
{
    if (type == ARRAY_LENGTH)
        return jr_value_text(jni, 'I', value);
    return type == 'C' ? character_text(value.c) : jr_value_text(jni, type, value);
}

static const struct primitive {
    char type[2];
    const char *name, *box;
} primitives[] = {
    {"Z", "boolean", "java/lang/Boolean"}, {"B", "byte", "java/lang/Byte"},
    {"C", "char", "java/lang/Character"},  {"S", "short", "java/lang/Short"},
    {"I", "int", "java/lang/Integer"},     {"J", "long", "java/lang/Long"},
    {"F", "float", "java/lang/Float"},     {"D", "double", "java/lang/Double"},
};

/* As Java's source has it: java.util.Map$Entry, int[]. It changes `name`. */
static char *class_text(char *name)
{
    const size_t dimensions = strspn(name, "[");
    const char *element = jr_replace(name + dimensions, '/', '.');
    for (size_t i = 0; dimensions > 0 && i < JR_COUNT(primitives); i++)
        if (strcmp(name + dimensions, primitives[i].type) == 0)
            element = primitives[i].name;
    element += dimensions > 0 && *element == 'L';
    const size_t length = strcspn(element, ";");
    char *text = calloc(length + (2 * dimensions) + 1, 1);
    for (size_t i = 0; text != NULL && i < length + (2 * dimensions); i++)
        text[i] = *(i < length ? &element[i] : &"[]"[(i - length) % 2]);
    return text;
}

static char *object_text(JNIEnv *jni, jobject object)
{
    if (object == NULL || (*jni)->IsInstanceOf(jni, object, string_class))
        return string_text(jni, object);
    if ((*jni)->IsInstanceOf(jni, object, enum_class))
        return string_text(jni, (*jni)->GetObjectField(jni, object, enum_name));
    jclass class = (*jni)->GetObjectClass(jni, object);
    char *name = jr_vm_class_name(class);
    const struct primitive *boxed = NULL;
    for (size_t i = 0; name != NULL && i < JR_COUNT(primitives); i++)
        if (strcmp(name, primitives[i].box) == 0)
            boxed = &primitives[i];
    static jfieldID _Atomic box_fields[JR_COUNT(primitives)];
    jfieldID field = boxed != NULL ? box_fields[boxed - primitives] : NULL;
    if (boxed != NULL && field == NULL)
        box_fields[boxed - primitives] = field = jr_declared_field(class, "value");
    char *text = NULL;
    if (field != NULL)
        text = primitive_text(jni, *boxed->type, read_field(jni, object, field, *boxed->type));
    else if (name != NULL)
        text = class_text(name);
    jr_vm_free(name);
    return text;
}

/* A search among the instance fields of a class and its superclasses. */
struct search {
    const char *name;
    size_t length;
    struct jr_known_field found;
    char others[400];
};

static void search_class(struct search *search, jclass class)
{
    jvmtiEnv *jvmti = jr_vm.jvmti;
    jint count = 0;
    jfieldID *fields = NULL;
    if ((*jvmti)->GetClassFields(jvmti, class, &count, &fields) != JVMTI_ERROR_NONE)
        return;
    for (jint i = 0; i < count && search->found.type == NO_FIELD; i++) {
        char *name = NULL;
        char *type = NULL;
        jint access = 0;
        if ((*jvmti)->GetFieldModifiers(jvmti, class, fields[i], &access) != JVMTI_ERROR_NONE ||
            (access & JR_ACC_STATIC) != 0 ||
            (*jvmti)->GetFieldName(jvmti, class, fields[i], &name, &type, NULL) != JVMTI_ERROR_NONE)
            continue;
        if (strlen(name) == search->length && strncmp(name, search->name, search->length) == 0)
            search->found = (struct jr_known_field){.id = fields[i], .type = *type};
        else
            jr_list_add(search->others, sizeof search->others, ", ", name);
        jr_vm_free(name);
        jr_vm_free(type);
    }
    jr_vm_free((void *)fields);
}

void jr_path_misfits(struct jr_path_reader *reader, char *reason)
{
    char *none = NULL;
    if (!atomic_compare_exchange_strong(&reader->misfit, &none, reason))
        free(reason);
}

static struct jr_known_field search_field(JNIEnv *jni, struct jr_path_reader *reader, jclass class,
                                          const char *name, size_t length)
{
    struct search search = {.name = name, .length = length};
    char *class_name = jr_vm_class_name(class);
    if (class_name != NULL && *class_name == '[') {
        jr_list_add(search.others, sizeof search.others, ", ", "length");
        if (length == strlen("length") && jr_has_prefix(name, "length"))
            search.found.type = ARRAY_LENGTH;
    }
    for (jclass owner = (*jni)->NewLocalRef(jni, class); owner != NULL;
         owner = jr_vm_move_to_superclass(jni, owner))
        search_class(&search, owner);
    char *shown =
        search.found.type == NO_FIELD && class_name != NULL ? class_text(class_name) : NULL;
    if (shown != NULL)
        jr_path_misfits(reader, jr_sprintf("%s has no field %.*s; it has %s", shown, (int)length,
                                           name, *search.others != '\0' ? search.others : "none"));
    free(shown);
    jr_vm_free(class_name);
    return search.found;
}

static void remember(JNIEnv *jni, struct jr_known_field *_Atomic *place, jclass class,
                     struct jr_known_field field)
{
    struct jr_known_field *known = malloc(sizeof *known);
    if (known == NULL)
        return;
    *known = field;
    known->class = (*jni)->NewWeakGlobalRef(jni, class);
    struct jr_known_field *none = NULL;
    if (known->class == NULL)
        jr_vm_drop_own_failure(jni);
    else if (atomic_compare_exchange_strong(place, &none, known))
        return;
    else
        (*jni)->DeleteWeakGlobalRef(jni, known->class);
    free(known);
}

static struct jr_known_field field_of(JNIEnv *jni, struct jr_path_reader *reader, size_t step,
                                      jobject object, const char *name)
{
    jclass class = (*jni)->GetObjectClass(jni, object);
    size_t place = 0;
    for (; place < JR_COUNT(reader->known[step]) && reader->known[step][place] != NULL; place++) {
        const struct jr_known_field *known = reader->known[step][place];
        if (jr_vm_refers_to(jni, known->class, class))
            return *known;
    }
    const struct jr_known_field field = search_field(jni, reader, class, name, strcspn(name, "."));
    if (place < JR_COUNT(reader->known[step]))
        remember(jni, &reader->known[step][place], class, field);
    return field;
}

char *jr_path_read(JNIEnv *jni, struct jr_path_reader *reader, const char *path, char type,
                   jvalue root)
{
    jvalue value = root;
    size_t step = 0;
    for (const char *dot = path != NULL ? strchr(path, '.') : NULL; dot != NULL;
         dot = strchr(dot + 1, '.')) {
        const int so_far = (int)(dot - path);
        if (!is_reference(type)) {
            jr_path_misfits(reader, jr_sprintf("%.*s is a primitive", so_far, path));
            return jr_sprintf("<%.*s is a primitive>", so_far, path);
        }
        if (value.l == NULL)
            return jr_sprintf("<%.*s is null>", so_far, path);
        const struct jr_known_field field = field_of(jni, reader, step++, value.l, dot + 1);
        if (field.type == NO_FIELD)
            return jr_sprintf("<no field %.*s>", (int)strcspn(dot + 1, "."), dot + 1);
        type = field.type;
        value = read_field(jni, value.l, field.id, type);
    }
    if (reader != NULL && !reader->has_fitted)
        reader->has_fitted = true;
    return is_reference(type) ? object_text(jni, value.l) : primitive_text(jni, type, value);
}

void jr_path_reader_close(struct jr_path_reader *reader, JNIEnv *jni)
{
    for (size_t step = 0; step < JR_COUNT(reader->known); step++) {
        for (size_t i = 0; i < JR_COUNT(reader->known[step]); i++) {
            struct jr_known_field *known = reader->known[step][i];
            if (known != NULL && jni != NULL)
                (*jni)->DeleteWeakGlobalRef(jni, known->class);
            free(known);
        }
    }
    free(reader->misfit);
}
