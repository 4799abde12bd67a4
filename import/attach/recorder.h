/* The recording of one process that is sampled from outside, from one exec to the next. */
#pragma once
#include "format/perf_record.h"
#include "import/output.h"
#include "sampler/choice.h"

typedef struct glh_recorder glh_recorder;

struct glh_recorder_start {
    const struct glh_choice *choice;
    const struct glh_settings *settings;
    uint64_t run_id;
    pid_t pid;
    uint64_t time_ns; /* of CLOCK_MONOTONIC, as the samples' are */
    bool is_descendant;
    bool is_new; /* it was forked at this moment, so all its CPU time counts */
};

glh_recorder *glh_recorder_new(struct glh_recorder_start start);
void glh_recorder_free(glh_recorder *recorder);

void glh_recorder_add(glh_recorder *recorder, const struct glh_perf_event *event,
                      const struct perf_event_header *record);

/* It has mapped code. */
void glh_recorder_note_mapping(glh_recorder *recorder);

/* Reads its CPU times, which are lost once it is gone. False if it has exited. */
bool glh_recorder_poll(glh_recorder *recorder);

uint64_t glh_recorder_samples(const glh_recorder *recorder);

/* Returns the recording, which the recorder owns. */
GBytes *glh_recorder_finish(glh_recorder *recorder, uint64_t time_ns, struct glh_perf_losses losses,
                            uint64_t unsampled_threads, uint64_t turned_away);
