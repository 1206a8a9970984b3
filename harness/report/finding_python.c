/* A finding of the audit as a Python program. It needs nothing from the report to run. */
#include "finding_python.h"
#include "harness/base/escape.h"

#include <inttypes.h>

static void append_number(GString *out, number value) {
    if (value.is_whole) {
        g_string_append_printf(out, "%" PRId64, value.whole);
    } else {
        g_string_append(out, format_unrounded(value.real).text);
    }
}

static void append_list(GString *out, const char *variable, const GArray *numbers) {
    enum {
        LINE = 80
    };
    size_t line_start = out->len;
    g_string_append_printf(out, "%s = [", variable);
    for (size_t i = 0; i < numbers->len; i++) {
        if (out->len - line_start > LINE) {
            line_start = out->len;
            g_string_append(out, ",\n    ");
        } else if (i > 0) {
            g_string_append(out, ", ");
        }
        append_number(out, g_array_index(numbers, number, i));
    }
    g_string_append(out, "]\n");
}

static void append_instance(GString *out, const finding *found) {
    append_list(out, "memory", found->memory);
    append_list(out, "runtimes", found->runtime);
    g_string_append(out, "max_memory = ");
    append_number(out, found->max_memory);
    g_string_append(out, "\nweights = [round(size * 10000) for size in memory]\n"
                         "capacity = round(max_memory * 10000)\n\n");
}

/* Without escapes for what is not ASCII, JSON's strings, and lists and objects of them, are also
 * Python's. Whatever else a file holds becomes a name that Python does not know. */
static void append_variable(GString *out, const char *variable, const json_t *value) {
    g_autofree char *text = json_dumps(value, JSON_ENCODE_ANY);
    g_string_append_printf(out, "%s = %s\n", variable, text ? text : "None");
}

static void append_part(GString *out, const json_t *recipe, const char *key) {
    append_variable(out, key, json_object_get(recipe, key));
}

/* The interpreter and the folders that the solver was imported from. */
static void append_python_setting(GString *out, const json_t *recipe) {
    if (json_object_size(recipe) > 0) {
        g_string_append(out, "import os\nimport sys\n\n");
    }
    if (json_object_get(recipe, "python")) {
        g_string_append(out, "# Where this interpreter is missing, the one at hand is used.\n");
        append_part(out, recipe, "python");
        g_string_append(out,
                        "if os.path.exists(python) and not os.environ.get(\"KNAPBENCH_STAY\"):\n"
                        "    os.execve(python, [python, __file__], "
                        "{**os.environ, \"KNAPBENCH_STAY\": \"1\"})\n\n");
    }
    if (json_object_get(recipe, "path")) {
        append_variable(out, "sys.path[:0]", json_object_get(recipe, "path"));
    }
}

static void call_pytorch(GString *out, const finding *found, const json_t *recipe) {
    const char *function = found->traits.pytorch_function;
    append_python_setting(out, recipe);
    g_string_append_printf(
        out, "from torch._functorch._activation_checkpointing.knapsack import %s\n\n", function);
    append_instance(out, found);
    g_string_append_printf(out, "_, saved, _ = %s(memory, runtimes, max_memory)\n", function);
}

static void call_function(GString *out, const finding *found, const json_t *recipe) {
    bool is_file = json_object_get(recipe, "file");
    g_string_append_printf(out, "import %s\nimport operator\n",
                           is_file ? "importlib.machinery\nimport importlib.util" : "importlib");
    append_python_setting(out, recipe);
    append_part(out, recipe, is_file ? "file" : "module");
    append_part(out, recipe, "function");
    g_string_append(
        out, is_file ? "loader = importlib.machinery.SourceFileLoader(\"audited\", file)\n"
                       "spec = importlib.util.spec_from_loader(\"audited\", loader)\n"
                       "code = sys.modules[\"audited\"] = importlib.util.module_from_spec(spec)\n"
                       "loader.exec_module(code)\n"
                     : "code = importlib.import_module(module)\n");
    g_string_append(out, "solver = operator.attrgetter(function)(code)\n\n");
    append_instance(out, found);
    g_string_append(out, "_, saved, _ = solver(list(memory), list(runtimes), max_memory)\n"
                         "saved = [operator.index(i) for i in saved]\n");
}

static void call_external(GString *out, const finding *found, const json_t *recipe) {
    g_string_append(out, "import json\nimport os\nimport subprocess\n\n");
    append_part(out, recipe, "command");
    append_part(out, recipe, "variables");
    append_part(out, recipe, "folder");
    g_string_append_c(out, '\n');
    append_instance(out, found);
    g_string_append(
        out,
        "load = {\"request\": \"load\", \"protocol\": 1, \"kind\": \"knapsack\", \"threads\": 1,\n"
        "        \"weights\": weights, \"values\": runtimes, \"capacity\": capacity, \"memory\": "
        "memory,\n"
        "        \"memory_limit\": 2**40, \"time_limit\": 600.0}\n"
        "with subprocess.Popen(command, cwd=folder, env={**os.environ, **variables}, text=True,\n"
        "                      stdin=subprocess.PIPE, stdout=subprocess.PIPE) as solver:\n"
        "    for request in load, {\"request\": \"solve\"}:\n"
        "        print(json.dumps(request), file=solver.stdin, flush=True)\n"
        "        line = solver.stdout.readline()\n"
        "        assert line, \"the solver ended without a reply\"\n"
        "        reply = json.loads(line)\n"
        "        assert reply[\"status\"] == \"ok\", reply\n"
        "saved = reply[\"saved\"]\n");
}

static void call_ours(GString *out, const finding *found, const json_t *recipe) {
    g_string_append(out, "import json\nimport os\nimport subprocess\n\n");
    json_auto_t *name = json_string(found->solver);
    append_variable(out, "solver", name);
    append_part(out, recipe, "program");
    g_string_append(
        out, "program = program if program and os.path.exists(program) else \"knapbench\"\n\n");
    append_instance(out, found);
    g_string_append(
        out, "instance = {\"memory\": memory, \"runtime\": runtimes, \"max_memory\": max_memory}\n"
             "command = [program, \"solve\", \"-\", \"--json\", \"--scale=10000\", \"--solver\", "
             "solver]\n"
             "done = subprocess.run(command, input=json.dumps(instance), stdout=subprocess.PIPE, "
             "text=True)\n"
             "saved = json.loads(done.stdout)[\"saved\"]\n");
}

static void append_call(GString *out, const finding *found) {
    const json_t *recipe = json_object_get(found->stored, "recipe");
    if (json_object_get(recipe, "command")) {
        call_external(out, found, recipe);
    } else if (json_object_get(recipe, "function")) {
        call_function(out, found, recipe);
    } else if (found->traits.is_pytorch && found->traits.pytorch_function) {
        call_pytorch(out, found, recipe);
    } else {
        call_ours(out, found, recipe);
    }
}

static void append_check(GString *out, const finding *found) {
    const char *fault = found->fault;
    if (g_str_equal(fault, "over-budget")) {
        g_string_append(out, "used = sum(weights[i] for i in saved)\n"
                             "assert used <= capacity, f\"{saved} takes {used} units of "
                             "{capacity}\"\n");
    } else if (g_str_equal(fault, "over-real-budget")) {
        g_string_append(out, "used = sum(memory[i] for i in saved)\n"
                             "assert used <= max_memory, f\"{saved} takes {used} of "
                             "{max_memory}\"\n");
    } else if (g_str_equal(fault, "crashed")) {
        g_string_append(out, "assert len(set(saved) & set(range(len(memory)))) == len(saved), "
                             "f\"{saved} are not distinct items\"\n");
    } else {
        g_string_append(out, "\nbest = [0] * (capacity + 1)  # exact, by the textbook recurrence\n"
                             "for weight, runtime in zip(weights, runtimes):\n"
                             "    for room in range(capacity, weight - 1, -1):\n"
                             "        best[room] = max(best[room], best[room - weight] + runtime)\n"
                             "value = sum(runtimes[i] for i in sorted(saved))\n");
        double precision = json_number_value(json_object_get(found->stored, "precision"));
        g_string_append(out, "assert value >= best[-1]");
        if (g_str_equal(fault, "suboptimal") && precision > 0) {
            g_string_append_printf(out, " * (1 - %s)", format_unrounded(precision).text);
        }
        g_string_append(out, ", f\"{saved} saves {value}, not {best[-1]}\"\n");
    }
}

char *finding_as_python(const finding *found) {
    /* On the first two lines, a comment that holds "coding:" would set the file's encoding. */
    GString *out = g_string_new("# Found by knapbench.\n#\n# ");
    g_autofree char *origin =
        g_strdup_printf("%s: %s. Shrunk from %s.", found->solver, found->fault, found->from);
    escape_terminal(out, origin);
    g_string_append_c(out, '\n');
    append_call(out, found);
    append_check(out, found);
    return g_string_free(out, false);
}
