/* The layout of packed names: one JSON object, compressed with zstd.
 *
 * Records are arrays. They refer to an earlier record of a table by its place from 1, with 0 for
 * none. Released layouts only grow, by trailing cells and new members; a cell that is missing is 0.
 *
 *   version      1
 *   strings      text with C escapes, since it need not be UTF-8
 *   types        [kind, name, bytes, element, is_fortran, is_open_ended, members]
 *                a member: [name, type, offset, bytes, bit_offset, bits, is_base]
 *   locations    [function, file, line, column, module, address, is_system, caller]
 *   variables    [key, name, is_named, start, bytes, type, declared]
 *   allocations  [key, name, is_named, site, type, first_element, is_header]
 *   owners       [id, allocation, id, allocation, ...]
 *   modules      [id, built_ns, [location, ...], [[space, start, end, variable], ...],
 *                 [[address, note], ...]]
 *   warnings     [string, ...]
 */
#pragma once

enum { GLH_NAMES_VERSION = 1 };

enum glh_names_table {
    GLH_STRINGS,
    GLH_TYPES,
    GLH_LOCATIONS,
    GLH_VARIABLES,
    GLH_ALLOCATIONS,
    GLH_NAMES_TABLES
};

static inline const char *glh_names_key(enum glh_names_table table)
{
    static const char *const keys[] = {"strings", "types", "locations", "variables", "allocations"};
    return keys[table];
}
