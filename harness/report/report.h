/* A report: some views of some runs, on one page. It depends on the records alone. */
#pragma once

#include "harness/render/page.h"
#include "harness/views/drawing.h"

/* Appends the views in plots/ that make the usual report. */
bool report_shipped_views(GPtrArray *views, GError **error);
/* An error names the view. */
bool report_draw(const tidy *store, const GPtrArray *views, GArray *drawings, GError **error);

/* The sentences of the table `remarks`: its warnings, or the others. */
GPtrArray *report_remarks(const tidy *store, bool warnings);

/* The tables that the drawings have for a terminal. */
char *report_summary(const GArray *drawings, table_format format);
/* Writes every file in `folder` but the page's own. */
page *report_page(const tidy *store, const GArray *drawings, const char *folder,
                  bool with_findings);
