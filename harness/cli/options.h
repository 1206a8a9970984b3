/* A command's options as a table. argp does the parsing and writes --help. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* What an option takes, and the type that `into` points to. */
typedef enum option_kind {
    OPTION_FLAG,     /* bool */
    OPTION_TEXT,     /* const char *, one of `choices` if there are any */
    OPTION_TEXTS,    /* char **, which the caller frees: one for each use of the option */
    OPTION_NAMES,    /* the same, split at commas */
    OPTION_WHOLE,    /* int64_t, from `least` to `most`; may be written 1.4e8 */
    OPTION_POSITIVE, /* double */
    OPTION_DURATION, /* double: "90s", "10m", "8h" or "2d" as seconds */
    OPTION_PERCENT,  /* double: "5" or "5%" as a share */
    OPTION_BYTES,    /* int64_t, above 0 */
    /* json_t *, an object. These set the key of the option's name, with _ for -. */
    OPTION_KEY,      /* to the text, or to true if the option takes none */
    OPTION_KEY_LIST, /* A,B or the option repeated; a comma within an expression stays */
    OPTION_KEY_PAIRS /* an object, from NAME=TEXT */
} option_kind;

typedef struct option_row {
    const char *name, *value; /* as in --name=VALUE */
    void *into;
    const char *help;
    int64_t least, most;
    const char *const *choices;
    option_kind kind;
    char letter;
} option_row;

/* Starts a row; designators may follow. */
#define OPTION(called, takes, of_kind, member, says)                                               \
    .name = (called), .value = (takes), .kind = OPTION_##of_kind, .into = &(member), .help = (says)

typedef struct usage {
    const option_row *options; /* up to one with no name; may be NULL */
    const char *operands;      /* their names, for --help */
    int least, most;           /* how many there may be; `most` is -1 for any number */
    const char *miscounted;    /* what to say otherwise */
    const char *doc;           /* before the options, then "\v" and what follows them */
} usage;

/* Returns the operands, up to a NULL. A mistake ends the program with a usage error. */
char **options_parse(int argc, char **argv, usage how);
_Noreturn void usage_error(const char *format, ...) G_GNUC_PRINTF(1, 2);
int64_t option_whole(const char *option, const char *text, int64_t least, int64_t most);
/* Reads "I/N". */
void option_shard(const char *text, size_t *shard, size_t *shards);
