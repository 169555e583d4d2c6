#include "common/node_support.h"

#include "util/text.h"

static void say_warning(void *host, const char *text)
{
    gr_host_say(host, GR_WARNING, "%s", text);
}

static void say_note(void *host, const char *text)
{
    gr_host_say(host, GR_NOTE, "%s", text);
}

io_report node_report(gr_host *host)
{
    return (io_report){.warn = say_warning, .context = host, .note = say_note};
}

gr_status node_fail(gr_host *host, gr_status status, const char *field, const io_report *report)
{
    return gr_host_fail(host, report->out_of_memory ? GR_FAILED : status,
                        report->setting ? report->setting : field, "%s", report->error);
}

double node_number_or(const gr_host *host, const char *field, double otherwise)
{
    return gr_host_has(host, field) ? gr_host_number(host, field) : otherwise;
}

static bool refuse(gr_host *host, const char *field, const char *expected)
{
    return NODE_REFUSE(host, field, "%s must be %s, not %.10g", field, expected,
                       gr_host_number(host, field));
}

bool node_positive(gr_host *host, const char *field, double *value)
{
    *value = gr_host_number(host, field);
    return (isfinite(*value) && *value > 0) || refuse(host, field, "positive and finite");
}

bool node_whole(gr_host *host, const char *field, uint32_t least, uint32_t most, uint32_t *value)
{
    double number = gr_host_number(host, field);
    if (!(number >= least && number <= most && number == floor(number)))
        return NODE_REFUSE(host, field, "%s must be a whole number from %u to %u, not %.10g", field,
                           least, most, number);
    *value = (uint32_t)number;
    return true;
}

bool node_flag(gr_host *host, const char *field, bool *value)
{
    double number = gr_host_number(host, field);
    *value = number == 1;
    return *value || number == 0 || refuse(host, field, "true or false");
}

bool node_choice(gr_host *host, const char *field, const char *const *names, unsigned *index)
{
    const char *text = gr_host_text(host, field);
    int found = gr_text_find(text, names);
    *index = found < 0 ? *index : (unsigned)found;
    return found >= 0 || !text ||
           NODE_REFUSE(host, field, "%s must be %s, not '%s'", field, words_join(names, "or").text,
                       text);
}

bool node_path(gr_host *host, const char *field, const char **path)
{
    *path = gr_host_text(host, field);
    return !*path || **path || NODE_REFUSE(host, field, "%s is empty; expected a path", field);
}

bool node_input_path(gr_host *host, const char *field, const char **path)
{
    if (!node_path(host, field, path))
        return false;
    gr_host_will_use(host, *path, GR_READS_PATH);
    char here[PATH_MAX], full[PATH_MAX];
    if (*path && !gr_path_is_absolute(*path) && gr_path_resolve(".", here) &&
        *path_in(full, here, *path))
        gr_host_restate(host, field, full);
    return true;
}

bool node_output_path(gr_host *host, const char *field, const char **path)
{
    bool ok = node_path(host, field, path);
    gr_host_will_use(host, *path, GR_WRITES_FILE);
    return ok;
}

bool node_output_folder(gr_host *host, const char *field, const char **path)
{
    bool ok = node_path(host, field, path);
    gr_host_will_use(host, *path, GR_FILLS_FOLDER);
    return ok;
}

bool node_may_write(gr_host *host, const char *field, bool overwrite)
{
    const char *path = gr_host_text(host, field);
    if (gr_folder_exists(path))
        return NODE_REFUSE(host, field, "%s is a folder; name the file to write", path);
    return overwrite || !gr_path_exists(path) ||
           NODE_REFUSE(host, field,
                       "%s exists; choose another name, or pass overwrite=true to replace it",
                       path);
}

gr_status node_open_writer(gr_host *host, void *state)
{
    (void)state;
    return node_output_path(host, "path", &(const char *){0}) ? GR_OK : GR_BAD_INPUT;
}

bool node_will_write(gr_host *host, const char *field, const char *name)
{
    const char *folder = NULL;
    char path[PATH_MAX];
    if (!node_path(host, field, &folder))
        return false;
    if (*path_in(path, folder, name))
        gr_host_will_use(host, path, GR_WRITES_FILE);
    return true;
}

bool node_open_output(gr_host *host, const char *field, const char *path, struct atomic_file *file)
{
    io_report report = node_report(host);
    if (gr_host_claim_file(host, path) != GR_OK)
        return false;
    if (output_open(file, path, &report))
        return true;
    node_fail(host, GR_FAILED, field, &report);
    return false;
}

gr_status node_read_single(gr_host *host, const char *field, const gr_items *items, uint32_t item,
                           void *element, size_t size)
{
    uint32_t shape[GR_MAX_RANK] = {0};
    if (item < items->count)
        items->shape(items->context, item, shape);
    if (items->rank != 1 || shape[0] != 1 || items->element_size != size)
        return gr_host_fail(host, GR_BAD_INPUT, field, "item %u of %s must be one %s", item, field,
                            items->type);
    return items->fill(host, items->context, item, element);
}

bool node_holds_text(gr_host *host, const char *field)
{
    gr_array text = gr_host_array(host, field);
    return (text.shape[0] && memchr(text.data, '\0', text.shape[0])) ||
           NODE_REFUSE(host, field, "%s must be text that ends with NUL", field);
}

bool node_frame(gr_host *host, scene_frame *frame)
{
    static const char *const axes[] = {"frame.x", "frame.y", "frame.z"};
    for (size_t axis = 0; axis < 3; axis++) {
        frame->origin[axis] = gr_host_number(host, axes[axis]);
        if (!isfinite(frame->origin[axis]))
            return refuse(host, axes[axis], "finite");
    }
    return node_positive(host, "frame.unit", &frame->unit);
}

void node_single_shape(void *context, uint32_t item, uint32_t *shape)
{
    (void)context;
    (void)item;
    shape[0] = 1;
}

bool node_colour(gr_host *host, const char *group, uint8_t levels[3])
{
    for (size_t i = 0; i < 3; i++) {
        char field[64];
        snprintf(field, sizeof field, "%s%c", group, "rgb"[i]);
        double value = gr_host_number(host, field);
        if (!(value >= 0 && value <= 1))
            return refuse(host, field, "from 0 to 1");
        levels[i] = (uint8_t)lround(UINT8_MAX * value);
    }
    return true;
}

void node_give_colour(gr_host *host, const char *group, const uint8_t levels[3])
{
    for (size_t i = 0; i < 3; i++) {
        char field[64];
        snprintf(field, sizeof field, "%s%c", group, "rgb"[i]);
        gr_host_give_number(host, field, (double)levels[i] / UINT8_MAX);
    }
}
