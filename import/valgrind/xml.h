/* Reads Memcheck's and Helgrind's XML piece by piece. It has no entities, and fetches nothing. */
#pragma once
#include "format/checker_log.h"

typedef struct glh_xml_reader glh_xml_reader;

/* A new array for the readers to add a glh_checker_log to for each document. */
GPtrArray *glh_checker_logs_new(void);

/* `name` is for messages. */
glh_xml_reader *glh_xml_reader_new(const char *name, GPtrArray *logs);
void glh_xml_reader_free(glh_xml_reader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(glh_xml_reader, glh_xml_reader_free)

/* Reads up to the end of the file as it now is. The input may stop anywhere. */
bool glh_xml_reader_read(glh_xml_reader *reader, int descriptor, GError **error);

/* A whole file, or stdin for "-". */
bool glh_read_checker_log(const char *path, GPtrArray *logs, GError **error);
