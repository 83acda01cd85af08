#include "agent/sources/io/imports.h"

#include "base/array.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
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

static bool describe(struct jr_library *library, void *handle)
{
    const struct link_map *map = NULL;
    if (handle == NULL || dlinfo(handle, RTLD_DI_LINKMAP, (void *)&map) != 0)
        return false;
    *library = (struct jr_library){handle, map->l_addr, NULL, 0};
    return dl_iterate_phdr(find_segments, library);
}

bool jr_library_open(struct jr_library *library, const char *name)
{
    struct search search = {.name = name};
    return dl_iterate_phdr(find_path, &search) && describe(library, dlopen(search.path, RTLD_LAZY));
}

struct listing {
    const char *part;
    JR_ARRAY(char *) paths;
};

static int list_path(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    struct listing *listing = context;
    char *path = strstr(info->dlpi_name, listing->part) != NULL ? strdup(info->dlpi_name) : NULL;
    if (path != NULL && !JR_PUSH(listing->paths, path))
        free(path);
    return false;
}

/* The paths are listed first, since a dlopen from dl_iterate_phdr could deadlock with another. */
void jr_libraries_visit(const char *part, jr_library_visitor *visit, void *context)
{
    struct listing listing = {.part = part};
    (void)dl_iterate_phdr(list_path, &listing);
    for (size_t i = 0; i < listing.paths.count; i++) {
        void *handle = dlopen(listing.paths.items[i], RTLD_LAZY | RTLD_NOLOAD);
        struct jr_library library;
        if (describe(&library, handle))
            visit(context, &library);
        if (handle != NULL)
            (void)dlclose(handle);
        free(listing.paths.items[i]);
    }
    free((void *)listing.paths.items);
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
                if (*import->name == *name && strcmp(import->name, name) == 0)
                    done &= act(library, (uintptr_t *)(library->base + relocations[i].r_offset),
                                import);
        }
    }
    return done;
}

/*
 * Whether the address is where some library defines a function of this name. A global search cannot
 * tell: it finds a stub in a program that is not position-independent and takes that address.
 */
static bool is_definition(uintptr_t address, const char *name)
{
    Dl_info place;
    void *handle = dladdr((void *)address, &place) != 0
                       ? dlopen(place.dli_fname, RTLD_LAZY | RTLD_NOLOAD)
                       : NULL;
    if (handle == NULL)
        return false;
    const bool is_defined = (uintptr_t)dlsym(handle, name) == address;
    (void)dlclose(handle);
    return is_defined;
}

/* A weak import that libc lacks is null, and must stay so. */
static bool is_redirected(const struct jr_library *library, uintptr_t *slot,
                          const struct jr_import *import)
{
    (void)library;
    const uintptr_t present = __atomic_load_n(slot, __ATOMIC_RELAXED);
    return present == (uintptr_t)import->wrapper || present == 0;
}

/* A slot that is not yet bound leads into its own library. */
static bool redirect(const struct jr_library *library, uintptr_t *slot,
                     const struct jr_import *import)
{
    const uintptr_t present = __atomic_load_n(slot, __ATOMIC_RELAXED);
    return is_redirected(library, slot, import) ||
           ((segment_at(library, PT_LOAD, present) != NULL ||
             present == (uintptr_t)dlsym(RTLD_DEFAULT, import->name) ||
             is_definition(present, import->name)) &&
            store(library, slot, (uintptr_t)import->wrapper));
}

/* It searches as the loader does: globally, and then in what the library depends on. */
static bool restore(const struct jr_library *library, uintptr_t *slot,
                    const struct jr_import *import)
{
    void *global = dlsym(RTLD_DEFAULT, import->name);
    void *function = global != NULL ? global : dlsym(library->handle, import->name);
    return *slot == (uintptr_t)import->wrapper && function != NULL &&
           store(library, slot, (uintptr_t)function);
}

bool jr_library_is_redirected(const struct jr_library *library, const struct jr_import *imports)
{
    return for_each_slot(library, imports, is_redirected);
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
