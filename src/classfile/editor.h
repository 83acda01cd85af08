/* The state of a method that is being rewritten, and the steps that write its new code. */
#ifndef JR_CLASSFILE_EDITOR_H
#define JR_CLASSFILE_EDITOR_H

#include "base/map.h"
#include "classfile/frames.h"
#include "classfile/outline.h"
#include "classfile/plan.h"

enum {
    /* HotSpot's HugeMethodLimit: it never compiles a longer method. */
    JR_JIT_LIMIT = 8000
};

/* A method that is to be rewritten, and what is known of its class. */
struct jr_method_job {
    const struct jr_outline *outline;
    struct jr_pool *pool;
    const char *probe_class;
    uint16_t major_version;
    bool is_preview;
    uint16_t class_index;
    const struct jr_map *fields; /* those that the class declares, by jr_leaf_field_key */
    const struct jr_method_info *info;
    const struct jr_method_plan *plan;
    struct jr_attribute code;
};

/* See leaf.h. */
enum jr_leaf_kind {
    JR_NO_LEAF,
    JR_LEAF,
    JR_LEAF_THAT_CAN_THROW,
};

/* Code after the method's body that earlier code refers to. */
enum jr_label {
    JR_LABEL_EXIT,
    JR_LABEL_EXIT_FAILED,
    JR_LABEL_CATCH_ALL,
    JR_LABEL_EARLY_CATCH_ALL, /* for a constructor's code before super() */
    JR_LABEL_COUNT,
};

/* A copy of `this` or of a parameter, for a hook that comes after the entry. */
struct jr_kept_argument {
    uint16_t position;
    size_t slot;
    struct jr_type type;
};

struct jr_editor {
    const struct jr_method_job *method;
    const struct jr_method_plan *plan;
    struct jr_pool *pool;
    struct jr_code code;
    struct jr_signature signature;
    bool is_static;
    bool constructor;
    /* What the plan comes to for this method. */
    enum jr_leaf_kind leaf; /* JR_NO_LEAF unless one probe stands for its call */
    bool keeps_depth;
    bool probes_returns;
    bool probes_exceptions;
    bool checks_stack;
    bool shares_exit;
    bool writes_frames;

    /* New locals follow the method's own, whose slots therefore stay as they were. */
    size_t depth_slot;
    struct jr_kept_argument kept[2 * JR_MAX_HOOK_ARGUMENTS];
    size_t kept_count;
    size_t saved_slot; /* the result or the exception, while a probe runs */
    size_t max_locals;
    size_t max_stack;

    struct jr_buffer out;
    size_t labels[JR_LABEL_COUNT];
    struct jr_buffer jumps;
    struct jr_buffer guards;     /* ranges that go before the method's own in the exception table */
    struct jr_buffer catch_alls; /* and those that go after them */

    struct jr_frame_reader old_frames;
    struct jr_frame_writer new_frames;
    struct jr_types locals; /* scratch for the next new frame */
    struct jr_types stack;

    bool refused;
    enum jr_skip_reason reason;
};

/* A place in the new code: an offset, or what will have one once all the code is written. */
struct jr_place {
    enum {
        JR_PLACE_OFFSET,
        JR_PLACE_INSTRUCTION,
        JR_PLACE_LABEL,
    } kind;
    size_t value;
};

/* Where a new frame takes the method's own locals from. */
enum jr_own_locals {
    JR_LOCALS_CURRENT, /* the original frame that was read last */
    JR_LOCALS_EARLY,   /* none but the uninitialised `this` */
    JR_LOCALS_NONE,
};

/* A type that is Top stands for none. */
struct jr_new_frame {
    enum jr_own_locals own;
    struct jr_type saved;
    struct jr_type on_stack;
};

/* The first reason given is kept. */
void jr_editor_refuse(struct jr_editor *editor, enum jr_skip_reason reason);

void jr_editor_op(struct jr_editor *editor, size_t opcode);
void jr_editor_op_u2(struct jr_editor *editor, size_t opcode, size_t operand);
void jr_editor_load(struct jr_editor *editor, enum jr_value_kind kind, size_t slot);
void jr_editor_store(struct jr_editor *editor, enum jr_value_kind kind, size_t slot);
void jr_editor_call(struct jr_editor *editor, const char *name, const char *descriptor);
void jr_editor_goto(struct jr_editor *editor, struct jr_place target);

/* Copies one of the method's instructions. */
void jr_editor_copy(struct jr_editor *editor, size_t index);

/* Each covers the code from `start` to here. A guard catches only what a probe can fail with. */
void jr_editor_guard(struct jr_editor *editor, size_t start, struct jr_place handler);
void jr_editor_catch_all(struct jr_editor *editor, size_t start, struct jr_place handler);

/* Each declares the frame of the next instruction. */
void jr_editor_frame(struct jr_editor *editor, struct jr_new_frame frame);
void jr_editor_original_frame(struct jr_editor *editor);

/* Once all the code is written. The second returns the number of guards. */
void jr_editor_resolve_jumps(struct jr_editor *editor);
size_t jr_editor_write_handlers(struct jr_editor *editor, struct jr_buffer *out);

#endif
