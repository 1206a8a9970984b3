/* The history's section of an HTML page. */
#pragma once

#include "harness/render/page.h"
#include "history.h"

void trends_describe(page *document, const history *past, print_size size);
/* The same from a store, with the default threshold. */
bool trend_section(page *document, const char *store, print_size size, GError **error);
