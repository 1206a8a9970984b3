/* The paper's sections. paper.c says where each goes, and when. */
#pragma once

#include "harness/paper/evidence.h"
#include "harness/report/entries.h"

typedef void paper_section(page *document, const paper_survey *all);

paper_section section_claims, section_saving;
paper_section section_memory, section_full_size, section_timing, section_speedup;
paper_section section_published, section_greedy, section_ports, section_inputs;
/* A paragraph on how this machine differs from the paper's. */
paper_section compare_machines;

/* What the new solver saves on each problem of a group. */
table *saving_table(const char *name, const group *part);

/* The verdicts on a page, for a terminal; NULL if it has none. */
table *summarize_claims(const page *document);
