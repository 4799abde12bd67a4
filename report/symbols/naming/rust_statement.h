/* Where Rust's source puts the value of a call. */
#pragma once
#include "report/symbols/naming/lookup.h"
#include "report/symbols/naming/tokens.h"

enum glh_rust_target { GLH_RUST_NO_CALL, GLH_RUST_NO_TARGET, GLH_RUST_FOUND, GLH_RUST_ASSIGNED };

/* `callee` is a name without its path. A `let` or a field of a struct literal is found, and sets
 * `path`. An assignment sets `target` to the tokens on its left. */
enum glh_rust_target glh_rust_target(glh_binary *binary, const struct glh_call_level *level,
                                     const char *callee, struct glh_path *path,
                                     struct glh_tokens *target);
