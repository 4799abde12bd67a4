/* Reads from a superblock what the timing model needs: which instruction waits for which. Call
 * these in the order of the code. They do nothing without --timing. */
#pragma once
#include "sim/model/pipeline.h"
#include "sim/tool/sites.h"

/* Its event follows those of the path's accesses. Its value is an indirect jump's target. */
struct glh_path_site {
    struct glh_site_head head;
    struct glh_code_path path;
};

void glh_paths_begin(const IRSB *block, const VexGuestLayout *layout);

/* 0 for an instruction that is not simulated. */
void glh_paths_add_instruction(glh_instruction_id place);
void glh_paths_add_statement(const IRStmt *statement);

/* For each event of an access, before the next instruction or exit. */
void glh_paths_add_access(const IRExpr *address, uint8_t access);

/* The path to a side exit, or for NULL to the superblock's end. NULL if it is not to be timed. */
struct glh_path_site *glh_paths_add_exit(const IRStmt *exit);
