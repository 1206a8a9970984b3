/* Bounds for weights that come in tight clusters. clusters.c has the method. */
#ifndef KNAP_CORE_CLUSTERS_H
#define KNAP_CORE_CLUSTERS_H

#include "trial.h"

enum {
    /* No more items than this are left to the race: too few share a cluster for a diagram to pay.
     */
    CORE_FEW_CLUSTERED = 64
};

/* The distance within which sums of these weights count as alike, or 0 if they do not cluster. */
int64_t core_cluster_reach(const knap_job *job, const core_subproblem *problem);

/* Raises the best set and lowers the bound, until they meet or that stops paying. It reorders the
 * open items, which must not all fit. It is right for any reach, and a lack of memory only ends it
 * early. */
knap_status core_solve_by_clusters(core_trials *run, int64_t reach);

#endif
