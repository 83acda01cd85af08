#include "agent/sources/io/imports.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#if defined(__x86_64__)
#define JUMP_SLOT R_X86_64_JUMP_SLOT
#define GLOBAL_DATA R_X86_64_GLOB_DAT
#else
#define JUMP_SLOT R_AARCH64_JUMP_SLOT
#define GLOBAL_DATA R_AARCH64_GLOB_DAT
#endif

struct search {
    const char *name;
    char path[PATH_MAX];
};

/* The JVM has loaded libjava by now, and the others are beside it. */
static int find_path(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    struct search *search = context;
    const char *slash = strrchr(info->dlpi_name, '/');
    return slash != NULL && strcmp(slash, "/libjava.so") == 0 &&
           snprintf(search->path, sizeof search->path, "%.*s/%s", (int)(slash - info->dlpi_name),
                    info->dlpi_name, search->name) < (int)sizeof search->path;
}

static int find_segments(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    struct jr_library *library = context;
    if (info->dlpi_addr != library->base)
        return false;
    library->segments = info->dlpi_phdr;
    library->segment_count = info->dlpi_phnum;
    return true;
}

bool jr_library_open(struct jr_library *library, const char *name)
{
    struct search search = {.name = name};
    void *handle = dl_iterate_phdr(find_path, &search) ? dlopen(search.path, RTLD_LAZY) : NULL;
    const struct link_map *map = NULL;
    if (handle == NULL || dlinfo(handle, RTLD_DI_LINKMAP, (void *)&map) != 0)
        return false;
    library->base = map->l_addr;
    return dl_iterate_phdr(find_segments, library);
}

static const Elf64_Phdr *segment_at(const struct jr_library *library, uint32_t type,
                                    uintptr_t address)
{
    for (size_t i = 0; i < library->segment_count; i++) {
        const Elf64_Phdr *segment = &library->segments[i];
        if (segment->p_type == type &&
            address - library->base - segment->p_vaddr < segment->p_memsz)
            return segment;
    }
    return NULL;
}

/* Zero if the dynamic section has no such entry. */
static uintptr_t dynamic_value(const struct jr_library *library, int64_t tag)
{
    for (size_t i = 0; i < library->segment_count; i++) {
        if (library->segments[i].p_type != PT_DYNAMIC)
            continue;
        const Elf64_Dyn *entry = (const Elf64_Dyn *)(library->base + library->segments[i].p_vaddr);
        for (; entry->d_tag != DT_NULL; entry++)
            if (entry->d_tag == tag)
                return entry->d_un.d_val;
    }
    return 0;
}

/* glibc adds the base to these entries, and other loaders do not. */
static const void *dynamic_table(const struct jr_library *library, int64_t tag)
{
    const uintptr_t value = dynamic_value(library, tag);
    return (const void *)(value < library->base ? library->base + value : value);
}

/* The loader protects the pages of the RELRO segment, but not a last one that it only starts. */
static bool store(const struct jr_library *library, uintptr_t *slot, uintptr_t value)
{
    const uintptr_t page_size = (uintptr_t)sysconf(_SC_PAGESIZE);
    const uintptr_t page = (uintptr_t)slot & -page_size;
    const bool is_protected = segment_at(library, PT_GNU_RELRO, page + page_size - 1) != NULL;
    if (is_protected && mprotect((void *)page, page_size, PROT_READ | PROT_WRITE) != 0)
        return false;
    __atomic_store_n(slot, value, __ATOMIC_RELEASE);
    if (is_protected)
        (void)mprotect((void *)page, page_size, PROT_READ);
    return true;
}

typedef bool slot_action(const struct jr_library *library, uintptr_t *slot,
                         const struct jr_import *import);

static bool for_each_slot(const struct jr_library *library, const struct jr_import *imports,
                          slot_action *act)
{
    static const int64_t tables[][2] = {{DT_JMPREL, DT_PLTRELSZ}, {DT_RELA, DT_RELASZ}};
    const Elf64_Sym *symbols = dynamic_table(library, DT_SYMTAB);
    const char *names = dynamic_table(library, DT_STRTAB);
    bool done = true;
    for (size_t table = 0; table < 2; table++) {
        const Elf64_Rela *relocations = dynamic_table(library, tables[table][0]);
        const size_t count = dynamic_value(library, tables[table][1]) / sizeof *relocations;
        for (size_t i = 0; i < count; i++) {
            const uint64_t type = ELF64_R_TYPE(relocations[i].r_info);
            if (type != JUMP_SLOT && type != GLOBAL_DATA)
                continue;
            const char *name = names + symbols[ELF64_R_SYM(relocations[i].r_info)].st_name;
            for (const struct jr_import *import = imports; import->name != NULL; import++)
                if (strcmp(import->name, name) == 0)
                    done &= act(library, (uintptr_t *)(library->base + relocations[i].r_offset),
                                import);
        }
    }
    return done;
}

/* A slot that is not yet bound leads into its own library. */
static bool redirect(const struct jr_library *library, uintptr_t *slot,
                     const struct jr_import *import)
{
    const uintptr_t present = __atomic_load_n(slot, __ATOMIC_RELAXED);
    return present == (uintptr_t)import->wrapper ||
           ((present == (uintptr_t)dlsym(RTLD_DEFAULT, import->name) ||
             segment_at(library, PT_LOAD, present) != NULL) &&
            store(library, slot, (uintptr_t)import->wrapper));
}

static bool restore(const struct jr_library *library, uintptr_t *slot,
                    const struct jr_import *import)
{
    const uintptr_t function = (uintptr_t)dlsym(RTLD_DEFAULT, import->name);
    return *slot == (uintptr_t)import->wrapper && function != 0 && store(library, slot, function);
}

bool jr_library_redirect(const struct jr_library *library, const struct jr_import *imports)
{
    return for_each_slot(library, imports, redirect);
}

void jr_library_restore(const struct jr_library *library, const struct jr_import *imports)
{
    (void)for_each_slot(library, imports, restore);
}

void jr_library_replace_pointer(const struct jr_library *library, uintptr_t old, uintptr_t new)
{
    for (size_t i = 0; i < library->segment_count; i++) {
        const Elf64_Phdr *segment = &library->segments[i];
        if (segment->p_type != PT_LOAD || (segment->p_flags & PF_W) == 0)
            continue;
        const uintptr_t start = library->base + segment->p_vaddr;
        uintptr_t *word = (uintptr_t *)((start + sizeof *word - 1) & -sizeof *word);
        for (; (uintptr_t)(word + 1) <= start + segment->p_memsz; word++)
            if (__atomic_load_n(word, __ATOMIC_RELAXED) == old)
                (void)store(library, word, new);
    }
}
