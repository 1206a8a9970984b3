#include "child.h"

#include "descendants.h"
#include "interrupts.h"
#include "process.h"

#include <errno.h>
#include <glib-unix.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>

enum {
    ERRORS_KEPT = 2000, /* bytes from the end of the error output */
    REPLY_SHOWN = 200,  /* bytes of a reply that is not JSON */
    EXIT_SECONDS = 2,
    LAST_WORD_SECONDS = 10 /* enough to hand back many gigabytes */
};

/* The longest wait between two looks at the child, without a watch and with one. */
#define LOOK_SECONDS 0.1
#define WATCH_SECONDS 0.005
/* A watch waits this many times the processor time that it took, so that it does not slow the
 * child. */
#define WATCH_REST 20
/* Waking this much too late means that the process was frozen or that the machine slept. */
#define OVERSLEPT_SECONDS 1.0

struct child {
    pid_t pid; /* 0 once it has ended */
    bool leads;
    int input, output, errors; /* -1 once closed */
    GString *reply;
    GString *error_text;
    int wait_status;
    bool suspended; /* since the request */
};

static volatile sig_atomic_t continued;

static void note_continued(int number) {
    (void)number;
    continued = true;
}

typedef struct lineage {
    pid_t parent;
    bool leads;
} lineage;

static void tie_to_parent(void *data) {
    const lineage *line = data;
    if (line->leads) {
        setpgid(0, 0);
    }
    prctl(PR_SET_PDEATHSIG, line->leads ? SIGTERM : SIGKILL);
    if (getppid() != line->parent) {
        _exit(1);
    }
}

/* Google Benchmark obeys these: one overwrites a file, and another makes it run nothing. */
static char **environment_for_child(void) {
    g_auto(GStrv) names = g_listenv();
    char **environment = g_get_environ();
    for (char **name = names; *name; name++) {
        if (g_str_has_prefix(*name, "BENCHMARK_")) {
            environment = g_environ_unsetenv(environment, *name);
        }
    }
    return environment;
}

child *child_start(char **argv, const char *folder, bool leads, GError **error) {
    child started = {.leads = leads};
    lineage line = {getpid(), leads};
    g_auto(GStrv) environment = environment_for_child();
    descendants_adopt_orphans();
    sigaction(SIGCONT, &(struct sigaction){.sa_handler = note_continued, .sa_flags = SA_RESTART},
              NULL);
    if (!g_spawn_async_with_pipes(folder, argv, environment,
                                  G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, tie_to_parent,
                                  &line, &started.pid, &started.input, &started.output,
                                  &started.errors, error)) {
        return NULL;
    }
    descendants_keep(started.pid);
    g_unix_set_fd_nonblocking(started.input, true, NULL);
    started.reply = g_string_new(NULL);
    started.error_text = g_string_new(NULL);
    return g_memdup2(&started, sizeof started);
}

pid_t child_pid(const child *process) {
    return process->pid;
}

static void close_pipe(int *descriptor) {
    if (*descriptor >= 0) {
        close(*descriptor);
        *descriptor = -1;
    }
}

static void drain(int *descriptor, GString *text) {
    char block[1 << 16];
    ssize_t length = read(*descriptor, block, sizeof block);
    if (length > 0) {
        g_string_append_len(text, block, length);
    } else {
        close_pipe(descriptor);
    }
}

typedef struct outgoing {
    const char *text;
    size_t length;
} outgoing;

static void feed(child *process, outgoing *unsent) {
    struct sigaction before;
    sigaction(SIGPIPE, &(struct sigaction){.sa_handler = SIG_IGN}, &before);
    ssize_t length = write(process->input, unsent->text, unsent->length);
    if (length < 0 && errno != EAGAIN) {
        close_pipe(&process->input);
    }
    sigaction(SIGPIPE, &before, NULL);
    unsent->text += MAX(length, 0);
    unsent->length -= MAX(length, 0);
}

/* Moves what it can through the three pipes, waiting at most `seconds`. False if nothing moved. */
static bool pump(child *process, outgoing *unsent, double seconds) {
    struct pollfd pipes[] = {{unsent && unsent->length ? process->input : -1, POLLOUT, 0},
                             {process->output, POLLIN, 0},
                             {process->errors, POLLIN, 0}};
    double due = boot_seconds() + seconds;
    bool moved = poll(pipes, G_N_ELEMENTS(pipes), (int)ceil(1e3 * seconds)) > 0;
    process->suspended |= boot_seconds() > due + OVERSLEPT_SECONDS;
    if (moved) {
        if (unsent && pipes[0].revents) {
            feed(process, unsent);
        }
        if (pipes[1].revents) {
            drain(&process->output, process->reply);
        }
        if (pipes[2].revents) {
            drain(&process->errors, process->error_text);
        }
        if (process->error_text->len > ERRORS_KEPT) {
            g_string_erase(process->error_text, 0, (gssize)process->error_text->len - ERRORS_KEPT);
        }
    }
    return moved;
}

/* Whether the kernel has such news of the child. An end stays to be collected. */
static bool has_news(const child *process, int kinds) {
    siginfo_t news = {0};
    return waitid(P_PID, process->pid, &news, kinds | WNOHANG) == 0 && news.si_pid != 0;
}

static bool has_ended(const child *process) {
    return has_news(process, WEXITED | WNOWAIT);
}

static void end(child *process, double patience) {
    if (process->pid == 0) {
        return;
    }
    close_pipe(&process->input);
    double deadline = monotonic_seconds() + patience;
    /* What it started may hold the pipes open after its own end. */
    while ((process->output >= 0 || process->errors >= 0) && monotonic_seconds() < deadline &&
           (pump(process, NULL, WATCH_SECONDS) || !has_ended(process))) {
        g_string_truncate(process->reply, 0);
    }
    kill(process->leads ? -process->pid : process->pid, SIGKILL);
    waitpid(process->pid, &process->wait_status, 0);
    descendants_release(process->pid);
    descendants_end_strays();
    process->pid = 0;
    close_pipe(&process->output);
    close_pipe(&process->errors);
}

static json_t *explain(child *process, child_fault fault, const char *cause, GError **error) {
    end(process, fault == CHILD_BROKEN ? LOOK_SECONDS : 0);
    g_autofree char *errors =
        g_utf8_make_valid(process->error_text->str, (gssize)process->error_text->len);
    g_strstrip(errors);
    g_set_error(error, g_quark_from_static_string("child"), (int)fault, "%s%s%s", cause,
                *errors ? "; its error output:\n" : "", errors);
    return NULL;
}

bool child_reject(child *process, const char *why, GError **error) {
    return explain(process, CHILD_BROKEN, why, error) != NULL;
}

static json_t *explain_death(child *process, GError **error) {
    end(process, EXIT_SECONDS);
    int status = process->wait_status;
    int number = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    const char *errors = process->error_text->str;
    if (number == SIGALRM) {
        return explain(process, CHILD_LATE, "it ran past the time limit and was stopped", error);
    }
    if (number == SIGKILL) {
        return explain(process, CHILD_KILLED, "it was killed (signal 9)", error);
    }
    if (strstr(errors, "std::bad_alloc") || strstr(errors, "MemoryError")) {
        return explain(process, CHILD_OUT_OF_MEMORY, "it was refused memory", error);
    }
    g_autofree char *cause =
        number
            ? g_strdup_printf("it ended on signal %d (%s)", number, strsignal(number))
            : g_strdup_printf("it exited with status %d before it answered", WEXITSTATUS(status));
    return explain(process, CHILD_BROKEN, cause, error);
}

static json_t *explain_text(child *process, const char *what, size_t length, GError **error) {
    g_autofree char *why =
        g_strdup_printf("%s: %.*s", what, (int)MIN(length, REPLY_SHOWN), process->reply->str);
    return explain(process, CHILD_BROKEN, why, error);
}

static json_t *take_reply(child *process, size_t length, GError **error) {
    json_t *reply = json_loadb(process->reply->str, length, 0, NULL);
    if (!json_is_object(reply)) {
        json_decref(reply);
        return explain_text(process, "its reply is not a JSON object", length, error);
    }
    g_string_erase(process->reply, 0, (gssize)length + 1);
    return reply;
}

/* A child that stands still is waited for: the next try would only meet the same. */
static json_t *explain_suspension(child *process, double deadline, GError **error) {
    siginfo_t stop = {0};
    waitid(P_PID, process->pid, &stop, WSTOPPED | WNOWAIT | WNOHANG);
    if (stop.si_status == SIGTTIN || stop.si_status == SIGTTOU) {
        return explain(process, CHILD_BROKEN, "it tried to use the terminal", error);
    }
    while (has_news(process, WSTOPPED | WNOWAIT) && monotonic_seconds() < deadline &&
           !interrupts_pending()) {
        g_usleep((gulong)(LOOK_SECONDS * G_USEC_PER_SEC));
    }
    return explain(process, CHILD_SUSPENDED, "it was suspended", error);
}

static void pass_news(child *process, child_terms terms) {
    GString *reply = process->reply;
    const char *line_end = NULL;
    while (terms.hear && g_str_has_prefix(reply->str, "{\"" CHILD_NEWS "\"") &&
           (line_end = strchr(reply->str, '\n'))) {
        json_auto_t *line = json_loadb(reply->str, (size_t)(line_end - reply->str), 0, NULL);
        terms.hear(terms.context, json_object_get(line, CHILD_NEWS));
        g_string_erase(reply, 0, line_end - reply->str + 1);
    }
}

json_t *child_ask(child *process, const json_t *request, child_terms terms, GError **error) {
    GString *reply = process->reply;
    if (reply->len > 0) {
        return explain_text(process, "it wrote more than one reply", reply->len, error);
    }
    g_autofree char *line = json_dumps(request, JSON_COMPACT);
    size_t length = strlen(line);
    line[length] = '\n'; /* in place of the terminator */
    outgoing unsent = {line, length + 1};
    double deadline = monotonic_seconds() + terms.seconds;
    double next_watch = monotonic_seconds() + WATCH_SECONDS;
    /* A shared worker's idle time between requests is no part of any measurement. */
    if (process->leads) {
        process->suspended = false;
        continued = false;
        has_news(process, WCONTINUED);
    }
    bool interrupted = false;
    for (size_t searched = 0;;) {
        bool moved = pump(process, &unsent, terms.watch ? WATCH_SECONDS : LOOK_SECONDS);
        size_t before_news = reply->len;
        pass_news(process, terms);
        searched = reply->len < before_news ? 0 : searched;
        const char *line_end = memchr(reply->str + searched, '\n', reply->len - searched);
        searched = reply->len;
        double now = monotonic_seconds();
        if (process->suspended || continued || has_news(process, WSTOPPED | WCONTINUED | WNOWAIT)) {
            return explain_suspension(process, deadline, error);
        }
        if ((line_end ? (size_t)(line_end - reply->str) : reply->len) > terms.most_bytes) {
            g_autofree char *why = g_strdup_printf(
                "its reply is past %zu bytes, more than this problem can need", terms.most_bytes);
            return explain(process, CHILD_BROKEN, why, error);
        }
        if (line_end) {
            return take_reply(process, line_end - reply->str, error);
        }
        if (process->output < 0 || (!moved && has_ended(process) && !pump(process, NULL, 0))) {
            return explain_death(process, error);
        }
        if (interrupts_pending() && !interrupted) {
            interrupted = true;
            deadline = terms.hear && kill(process->pid, SIGINT) == 0 ? now + LAST_WORD_SECONDS : 0;
        }
        if (now > deadline) {
            return explain(process, CHILD_LATE, "it did not answer within the time limit", error);
        }
        if (terms.tick) {
            terms.tick(terms.context);
        }
        if (terms.watch && now >= next_watch) {
            clock_t before = clock();
            if (!terms.watch(terms.context)) {
                return explain(process, CHILD_OUT_OF_MEMORY, "it exceeded the memory limit", error);
            }
            next_watch = now + WATCH_REST * (double)(clock() - before) / CLOCKS_PER_SEC;
        }
    }
}

void child_stop(child *process) {
    if (process) {
        end(process, EXIT_SECONDS);
        g_string_free(process->reply, true);
        g_string_free(process->error_text, true);
        g_free(process);
    }
}
