/* Any bytes as Memcheck's or Helgrind's XML: through the reader, the names and the three views. */
#include "import/valgrind/xml.h"
#include "report/views/json/check.h"
#include "report/views/text/check.h"
#include "tests/fuzz/input_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct glh_terminal terminal = {.width = 100};
    if (!terminal.stream)
        terminal.stream = fopen("/dev/null", "we");
    g_autoptr(GPtrArray) logs = glh_checker_logs_new();
    g_autoptr(GError) error = NULL;
    if (!glh_read_checker_log(input_file(data, size), logs, &error)) {
        g_assert(error);
        return 0;
    }
    g_autoptr(glh_check) check = glh_check_new(logs);
    glh_view_check(&terminal, check);
    json_t *json = glh_json_check(check, true);
    g_assert(json_array_size(json_object_get(json, "errors")) == check->errors->len);
    json_decref(json);
    json_decref(glh_sarif_check(check, true));
    return 0;
}
