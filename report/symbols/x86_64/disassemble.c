#include "report/symbols/binary/disassemble.h"

#include <Zydis/Zydis.h>
#include <glib.h>

size_t glh_disassemble(const uint8_t *code, size_t available, uint64_t address,
                       char text[GLH_INSTRUCTION_TEXT_BYTES])
{
    ZydisDisassembledInstruction decoded;
    if (!ZYAN_SUCCESS(
            ZydisDisassembleIntel(ZYDIS_MACHINE_MODE_LONG_64, address, code, available, &decoded)))
        return 0;
    /* Addresses come padded with zeros. */
    g_autoptr(GRegex) zeros = g_regex_new("0x0+(?=\\w)", 0, 0, NULL);
    g_autofree char *shorter = g_regex_replace_literal(zeros, decoded.text, -1, 0, "0x", 0, NULL);
    g_autofree char *lower = g_ascii_strdown(shorter, -1);
    g_strlcpy(text, lower, GLH_INSTRUCTION_TEXT_BYTES);
    return decoded.info.length;
}
