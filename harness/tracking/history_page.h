/* A history as part of a page. plots/history.js draws the overview and the trends. */
#pragma once

#include "harness/render/page.h"
#include "history.h"

void history_describe(page *document, const history *past);
