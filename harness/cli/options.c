#include "options.h"

#include "cli.h"
#include "generators/quantity.h"
#include "generators/suggest.h"

#include <argp.h>
#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MOST_SHARDS 10000
#define FIRST_KEY 0x100 /* argp takes lower keys for letters */

static const char *command_name;

void usage_error(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s: ", command_name);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fprintf(stderr, "\nTry `%s --help' for more information.\n", command_name);
    exit(EXIT_BAD_INPUT);
}

int64_t option_whole(const char *option, const char *text, int64_t least, int64_t most) {
    number parsed;
    if (!number_parse(text, &parsed) || !parsed.is_whole || parsed.whole < least ||
        parsed.whole > most) {
        usage_error("%s takes a whole number from %" PRId64 " to %" PRId64 ", not '%s'", option,
                    least, most, text);
    }
    return parsed.whole;
}

void option_shard(const char *text, size_t *shard, size_t *shards) {
    g_auto(GStrv) parts = g_strsplit(text, "/", 0);
    if (g_strv_length(parts) != 2) {
        usage_error("--shard takes I/N, such as 2/8, not '%s'", text);
    }
    *shards = option_whole("N in --shard I/N", parts[1], 1, MOST_SHARDS);
    *shard = option_whole("I in --shard I/N", parts[0], 1, (int64_t)*shards);
}

static double positive(const char *option, const char *text, const char *ending) {
    char *end = NULL;
    double real = g_ascii_strtod(text, &end);
    if ((*end && strcmp(end, ending) != 0) || !isfinite(real) || real <= 0) {
        usage_error("%s takes a number above 0, not '%s'", option, text);
    }
    return real;
}

static double duration(const char *option, const char *text) {
    static const char *const units[] = {"s", "m", "min", "h", "d"};
    static const double seconds[] = {1, 60, 60, 3600, 86400};
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        if (g_str_has_suffix(text, units[i])) {
            return fmin(positive(option, text, units[i]) * seconds[i], 1e9);
        }
    }
    usage_error("%s takes a time with its unit, such as 10m or 8h, not '%s'", option, text);
}

static void append(char ***list, const char *text, bool split) {
    g_auto(GStrv) words = g_strsplit(*text ? text : " ", ",", split ? 0 : 1);
    for (char **word = words; *word; word++) {
        size_t length = *list ? g_strv_length(*list) : 0;
        *list = g_renew(char *, *list, length + 2);
        (*list)[length] = g_strdup(split ? g_strstrip(*word) : text);
        (*list)[length + 1] = NULL;
    }
}

/* Up to the first comma that is outside SQL's brackets and quotes. */
static size_t entry_length(const char *list) {
    int depth = 0;
    char quote = 0;
    const char *at = list;
    for (; *at && (*at != ',' || quote || depth > 0); at++) {
        if (quote) {
            quote = (char)(*at == quote ? 0 : quote);
        } else if (*at == '\'' || *at == '"') {
            quote = *at;
        } else {
            depth += (*at == '(') - (*at == ')');
        }
    }
    return (size_t)(at - list);
}

static void append_entries(json_t *entries, const char *list) {
    while (*list) {
        size_t length = entry_length(list);
        g_autofree char *entry = g_strndup(list, length);
        json_array_append_new(entries, json_string(g_strstrip(entry)));
        list += length + (list[length] == ',');
    }
}

static void store_key(const option_row *row, const char *raw) {
    json_t *object = *(json_t **)row->into;
    g_autofree char *key = g_strdelimit(g_strdup(row->name), "-", '_');
    g_autofree char *text = g_utf8_make_valid(raw ? raw : "", -1);
    bool is_list = row->kind == OPTION_KEY_LIST;
    g_auto(GStrv) parts = g_strsplit(text, "=", 2);
    if (row->kind == OPTION_KEY) {
        if (json_object_get(object, key)) {
            usage_error("--%s is given twice", row->name);
        }
        json_object_set_new(object, key, raw ? json_string(text) : json_true());
        return;
    }
    if (!json_object_get(object, key)) {
        json_object_set_new(object, key, is_list ? json_array() : json_object());
    }
    if (is_list) {
        append_entries(json_object_get(object, key), text);
    } else if (g_strv_length(parts) != 2 ||
               json_object_set_new(json_object_get(object, key), parts[0], json_string(parts[1]))) {
        usage_error("--%s takes %s, not '%s'", row->name, row->value, text);
    }
}

static void store(const option_row *row, const char *text) {
    g_autofree char *option = g_strconcat("--", row->name, NULL);
    g_autoptr(GError) error = NULL;
    if (row->kind == OPTION_FLAG) {
        *(bool *)row->into = true;
    } else if (row->kind == OPTION_TEXT) {
        *(const char **)row->into = text;
    } else if (row->kind == OPTION_TEXTS || row->kind == OPTION_NAMES) {
        append(row->into, text, row->kind == OPTION_NAMES);
    } else if (row->kind == OPTION_WHOLE) {
        *(int64_t *)row->into = option_whole(option, text, row->least, row->most);
    } else if (row->kind == OPTION_DURATION) {
        *(double *)row->into = duration(option, text);
    } else if (row->kind != OPTION_BYTES) {
        *(double *)row->into = row->kind == OPTION_PERCENT ? positive(option, text, "%") / 100
                                                           : fmin(positive(option, text, ""), 1e9);
    } else if (bytes_parse(text, row->into, &error) && *(int64_t *)row->into == 0) {
        usage_error("%s takes a size above 0", option);
    }
    if (error || (row->choices && !g_strv_contains(row->choices, text) &&
                  !fail_unknown(&error, "choice", text, row->choices))) {
        usage_error("%s: %s", option, error->message);
    }
}

static int key_of(const option_row *options, int index) {
    return options[index].letter ? options[index].letter : FIRST_KEY + index;
}

static error_t take(int key, char *text, struct argp_state *state) {
    const option_row *options = state->input;
    for (int i = 0; options && options[i].name; i++) {
        if (key == key_of(options, i)) {
            (options[i].kind >= OPTION_KEY ? store_key : store)(&options[i], text);
            return 0;
        }
    }
    return ARGP_ERR_UNKNOWN;
}

char **options_parse(int argc, char **argv, usage how) {
    g_autoptr(GArray) listed = g_array_new(true, true, sizeof(struct argp_option));
    for (int i = 0; how.options && how.options[i].name; i++) {
        const option_row *row = &how.options[i];
        struct argp_option each = {row->name, key_of(how.options, i), row->value, 0, row->help, 0};
        g_array_append_val(listed, each);
    }
    struct argp parser = {
        listed->len ? (void *)listed->data : NULL, take, how.operands, how.doc, NULL, NULL, NULL};
    int first = argc;
    command_name = argv[0];
    argp_err_exit_status = EXIT_BAD_INPUT;
    argp_parse(&parser, argc, argv, 0, &first, (void *)how.options);
    if (argc - first < how.least || (how.most >= 0 && argc - first > how.most)) {
        usage_error("%s", how.miscounted ? how.miscounted : "it takes only options");
    }
    return argv + first;
}
