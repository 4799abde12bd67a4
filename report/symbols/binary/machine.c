#include "report/symbols/binary/machine.h"

#include "report/symbols/binary/binary.h"

const struct glh_machine *glh_binary_machine(glh_binary *binary)
{
    GElf_Ehdr header;
    return gelf_getehdr(glh_binary_image(binary)->file.elf, &header) &&
                   header.e_machine == glh_host_machine.elf_machine
               ? &glh_host_machine
               : NULL;
}
