/* A history as part of a page. plots/history.js draws the overview and the trends. */
#pragma once

#include "harness/render/page.h"
#include "history.h"

bool history_describe(page *document, const history *past, GError **error);
/* With the usual rules, for the project here. */
bool history_describe_store(page *document, const char *store, GError **error);
