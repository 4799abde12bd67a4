/* How the simulator packs an instruction or an object into one word. */
#pragma once
#include "format/recording.h"
#include "format/requests.h"

/* A module is numbered from 1, and 0 is none. Its id in the recording is clear of the library's. */
enum { GLH_MAX_MODULES = 0xffff };

static inline uint32_t glh_module_id(uint64_t number)
{
    return number ? GLH_FIRST_TOOL_ID + (uint32_t)number : 0;
}

/* An instruction: its module's number, and its address in memory. */
typedef uint64_t glh_instruction_id;

static inline glh_instruction_id glh_instruction_at(uint64_t module, uint64_t address)
{
    return module << 48 | (address & ((1ULL << 48) - 1));
}

static inline uint32_t glh_instruction_module(glh_instruction_id place)
{
    return (uint32_t)(place >> 48);
}

static inline uint64_t glh_instruction_address(glh_instruction_id place)
{
    return glh_instruction_at(0, place);
}

/* An object: its kind (target), with its allocation context (owner) or else with a module's number
 * and a variable's offset. */
typedef uint64_t glh_object_id;
#define GLH_OBJECT_OFFSET_MASK ((1ULL << 44) - 1)

static inline glh_object_id glh_object_id_owned(enum glh_target target, uint32_t owner)
{
    return (uint64_t)target << 60 | owner;
}

static inline glh_object_id glh_object_id_variable(enum glh_target target, uint64_t module,
                                                   uint64_t offset)
{
    return (uint64_t)target << 60 | module << 44 | offset;
}

static inline enum glh_target glh_object_id_target(glh_object_id object_id)
{
    return (enum glh_target)(object_id >> 60);
}

/* 0 unless it is a variable. */
static inline uint32_t glh_object_id_module(glh_object_id object_id)
{
    return object_id >> 44 & GLH_MAX_MODULES;
}

/* The stack as one instruction sees it, which the report turns into locals. Others stay. */
static inline glh_object_id glh_object_id_for_instruction(glh_object_id object_id,
                                                          glh_instruction_id instruction)
{
    return glh_object_id_target(object_id) == GLH_TARGET_STACK
               ? object_id | (instruction & GLH_OBJECT_OFFSET_MASK)
               : object_id;
}

/* As a sample has it. */
static inline uint32_t glh_object_id_owner(glh_object_id object_id)
{
    uint32_t module = glh_object_id_module(object_id);
    if (glh_object_id_target(object_id) == GLH_TARGET_STACK)
        return 0;
    return module ? glh_module_id(module) : (uint32_t)object_id;
}
