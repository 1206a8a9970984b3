#include "network.h"

/* The captured models' budget. */
enum {
    DEFAULT_CAPACITY = 3000
};

/* PyTorch's budget of 1 also covers the pointwise results, which are never items. In the captured
 * models it is about twice the items' total. */
enum {
    TOTAL_OVER_ITEMS = 2
};

typedef struct activation {
    const char *name;
    double bytes, flops;
} activation;

network network_start(family_job *job) {
    return (network){job, g_array_new(FALSE, FALSE, sizeof(activation))};
}

/* One past the limit is kept, so that network_finish sees that it was exceeded. */
static size_t most_items(const network *net) {
    return net->job->items ? (size_t)net->job->items : MAX_ITEMS + 1;
}

void network_add(network *net, const char *name, double bytes, double flops) {
    activation added = {name, bytes, flops};
    if (net->activations->len < most_items(net)) {
        g_array_append_val(net->activations, added);
    }
}

void network_add_product(network *net, const char *name, double rows, double inner,
                         double columns) {
    network_add(net, name, rows * columns * ACTIVATION_BYTES, 2 * rows * inner * columns);
}

void network_add_cheap(network *net, const char *name, double bytes) {
    network_add(net, name, bytes, 1);
}

void network_add_loss(network *net, double rows, double width, double classes) {
    network_add_product(net, "logits", rows, width, classes);
    network_add_cheap(net, "loss_max", rows * STATISTIC_BYTES);
    network_add_cheap(net, "loss_sum", rows * STATISTIC_BYTES);
    network_add_cheap(net, "loss_mask", rows);
    network_add_cheap(net, "loss_count", sizeof(int64_t));
}

bool network_wants_layer(const network *net, int64_t added, double layers) {
    return net->activations->len < most_items(net) && (net->job->items || (double)added < layers);
}

static int larger_first(const void *left, const void *right) {
    double difference = ((const activation *)right)->bytes - ((const activation *)left)->bytes;
    return (difference > 0) - (difference < 0);
}

static bool check_size(const network *net, const GArray *activations, double *total_bytes,
                       GError **error) {
    double flops = 0;
    for (size_t i = 0; i < activations->len; i++) {
        *total_bytes += TOTAL_OVER_ITEMS * g_array_index(activations, activation, i).bytes;
        flops += g_array_index(activations, activation, i).flops;
    }
    if (activations->len > MAX_ITEMS) {
        return fail(error, "%s: more items than the limit of %d", net->job->name, MAX_ITEMS);
    }
    /* The margin covers the rounding in these sums. */
    return (*total_bytes < 9e18 && flops < 9e18) ||
           fail(error, "%s: the bytes or the FLOPs add up past 64 bits; choose a smaller shape",
                net->job->name);
}

instance *network_finish(network *net, GError **error) {
    g_autoptr(GArray) activations = g_steal_pointer(&net->activations);
    double total_bytes = 0;
    if (!check_size(net, activations, &total_bytes, error)) {
        return NULL;
    }
    /* PyTorch hands its solver the largest first. GLib's sort is stable. */
    g_array_sort(activations, larger_first);
    instance *made = instance_new(net->job->name, net->job->name, activations->len);
    made->bytes = g_new(int64_t, made->count);
    made->names = g_new(char *, made->count);
    made->total_bytes = (int64_t)total_bytes;
    g_autoptr(GHashTable) uses = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < made->count; i++) {
        const activation *each = &g_array_index(activations, activation, i);
        int use = GPOINTER_TO_INT(g_hash_table_lookup(uses, each->name));
        g_hash_table_insert(uses, (char *)each->name, GINT_TO_POINTER(use + 1));
        made->names[i] = use ? g_strdup_printf("%s_%d", each->name, use) : g_strdup(each->name);
        made->bytes[i] = (int64_t)each->bytes;
        instance_set_item(made, i, number_from_real(each->bytes / total_bytes),
                          number_from_real(each->flops));
    }
    int64_t capacity = net->job->capacity;
    instance_set_budget(made, from_scaled_units(capacity >= 0 ? capacity : DEFAULT_CAPACITY));
    return made;
}
