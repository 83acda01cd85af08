/* Redirects libjava's import of write as it is loaded, as a profiler that starts late may. */
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static ssize_t own_write(int file, const void *bytes, size_t size)
{
    return write(file, bytes, size);
}

static void replace_write(const struct dl_phdr_info *library, const Elf64_Dyn *entry)
{
    uintptr_t values[DT_NUM] = {0};
    for (; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag < DT_NUM)
            values[entry->d_tag] = entry->d_un.d_val;
    const Elf64_Sym *symbols = (const Elf64_Sym *)values[DT_SYMTAB];
    const uintptr_t page_size = (uintptr_t)sysconf(_SC_PAGESIZE);
    static const int32_t tables[][2] = {{DT_JMPREL, DT_PLTRELSZ}, {DT_RELA, DT_RELASZ}};
    for (size_t table = 0; table < 2; table++) {
        const Elf64_Rela *relocations = (const Elf64_Rela *)values[tables[table][0]];
        for (size_t i = 0; i < values[tables[table][1]] / sizeof *relocations; i++) {
            const uintptr_t slot = library->dlpi_addr + relocations[i].r_offset;
            const uint32_t name = symbols[ELF64_R_SYM(relocations[i].r_info)].st_name;
            if (strcmp((const char *)values[DT_STRTAB] + name, "write") == 0 &&
                mprotect((void *)(slot & -page_size), page_size, PROT_READ | PROT_WRITE) == 0)
                *(uintptr_t *)slot = (uintptr_t)own_write;
        }
    }
}

static int visit(struct dl_phdr_info *library, size_t size, void *unused)
{
    (void)size;
    (void)unused;
    for (size_t i = 0; strstr(library->dlpi_name, "/libjava.so") && i < library->dlpi_phnum; i++)
        if (library->dlpi_phdr[i].p_type == PT_DYNAMIC)
            replace_write(library,
                          (const Elf64_Dyn *)(library->dlpi_addr + library->dlpi_phdr[i].p_vaddr));
    return 0;
}

__attribute__((constructor)) static void displace(void)
{
    (void)dl_iterate_phdr(visit, NULL);
}
