-- The tables that views start from, beside `cells`, `samples` and those of paper/paper_tables.c.
-- A column X may have its interval in X_low and X_high, and words to stand beside it in X_mark.

CREATE INDEX cells_by_number ON cells (cell);
CREATE INDEX cells_by_problem ON cells (run, role, instance, solver);
CREATE INDEX times_by_cell ON times (cell);
CREATE INDEX evidence_by_cell ON evidence (cell);

------------------------------------------------------------------------------------------ Any run

-- The solvers of each group, without those that were skipped throughout it.
CREATE TABLE entrants AS
SELECT run, role, solver, min(cell) AS first, max(is_default) AS is_default,
       sum(seconds NOT NULL AND NOT wrong) AS answered
FROM cells
GROUP BY run, role, solver
HAVING max(status != 'skipped' OR NOT finished);
CREATE INDEX entrants_by_name ON entrants (run, role, solver);

-- Each role's part of the report. Its baseline is the default solver if that solved anything, or
-- else the first of those that solved most.
CREATE TABLE parts AS
WITH found AS (
    SELECT role, min(cell) AS first, max(problem_class NOT NULL) AS has_classes,
           count(DISTINCT instance) AS problems, count(DISTINCT solver) AS solvers,
           count(DISTINCT items) AS item_counts, count(DISTINCT capacity) AS capacities,
           count(DISTINCT label) = count(DISTINCT instance) AS labels_differ,
           CASE WHEN min(cell IN (SELECT cell FROM evidence)) THEN 'paper'
                WHEN role = 'audit' THEN 'audit'
                WHEN min(kind) = max(kind) AND role != 'models' THEN min(kind)
                ELSE 'knapsack' END AS part
    FROM cells CROSS JOIN entrants USING (run, role, solver)
    GROUP BY role
), numbered AS (
    SELECT *, part NOT IN ('paper', 'audit') AND role != 'models' AS is_numbered FROM found
)
SELECT role, part, has_classes, problems, solvers, item_counts, capacities, labels_differ,
       iif(is_numbered, file_stem(sum(is_numbered) OVER (ORDER BY first), role), role) AS stem,
       iif(part = 'paper', 'Every measurement', iif(role = 'models', 'Real models', role)) AS heading,
       (SELECT solver FROM entrants WHERE entrants.role = numbered.role
        ORDER BY is_default AND answered > 0 DESC, answered DESC, first LIMIT 1) AS baseline
FROM numbered;

-- The cells that the report shows, each with its part.
CREATE VIEW grouped AS
SELECT cells.*, part, stem, heading, baseline, has_classes, problems, solvers, item_counts, capacities,
       iif(labels_differ, label, instance) AS problem,
       coalesce(problem_class, "group") AS class,
       iif(solved, seconds, NULL) AS solved_seconds,
       coalesce(nullif(bytes_requested, 0), peak_rss) AS memory_bytes
FROM cells CROSS JOIN entrants USING (run, role, solver) CROSS JOIN parts USING (role);

-- Each cell against its baseline's, and against the best of the others.
CREATE VIEW standings AS
SELECT own.*, nullif(own.seconds / base.seconds, 0) AS time_ratio,
       own.seconds / base.seconds NOT NULL AND (own.wrong OR base.wrong) AS is_ratio_wrong,
       iif(base.solved, nullif(own.solved_seconds / base.seconds, 0), NULL) AS solved_ratio,
       iif(base.solved, max(base.seconds, 1e-9), base.time_limit) AS baseline_seconds,
       own.solved AND base.solved AS both_solved, base.status != 'skipped' AS has_baseline,
       own.solved AND (SELECT min(NOT rival.solved OR rival.seconds > 1.1 * own.seconds)
                       FROM cells AS rival
                       WHERE (rival.run, rival.role, rival.instance) = (own.run, own.role, own.instance)
                         AND rival.cell != own.cell AND rival.status != 'skipped') AS wins
FROM grouped AS own
LEFT JOIN cells AS base
    ON (base.run, base.role, base.instance, base.solver) = (own.run, own.role, own.instance, own.baseline)
WHERE own.part = 'knapsack';

-- The same by class, and once more for all classes together.
CREATE VIEW class_standings AS
WITH tried AS NOT MATERIALIZED (SELECT * FROM standings WHERE has_classes AND status != 'skipped')
SELECT class AS shown_class, 0 AS is_total, * FROM tried
UNION ALL
SELECT 'all classes', 1, * FROM tried
WHERE role IN (SELECT role FROM grouped GROUP BY role HAVING min(class) != max(class));

CREATE VIEW class_means AS
SELECT run, role, stem, heading, baseline, shown_class AS class, is_total, solver, min(cell) AS cell,
       count(*) AS tried, sum(solved) AS solved_count, nullif(sum(wrong), 0) || ' wrong' AS solved_count_mark,
       sum(status = 'disputed') AS disputed,
       geomean(coalesce(solved_seconds, time_limit) + 1e-3) - 1e-3 AS shifted_seconds,
       avg(coalesce(solved_seconds, 2 * time_limit)) AS penalised_seconds,
       iif(solvers > 1, total(wins), NULL) AS wins,
       iif(solvers > 1, geomean(solved_ratio), NULL) AS time_ratio,
       iif(solvers > 1, max(solved_ratio), NULL) AS worst_ratio
FROM class_standings
GROUP BY run, role, shown_class, is_total, solver;

-- How time and memory grow with n and W, over the solved problems.
CREATE VIEW exponents AS
SELECT run, stem, heading, role, class, solver, min(cell) AS cell, sum(NOT solved) AS unsolved,
       exponent(n, t) AS time_n, exponent_low(n, t) AS time_n_low, exponent_high(n, t) AS time_n_high,
       exponent(w, t) AS time_w, exponent_low(w, t) AS time_w_low, exponent_high(w, t) AS time_w_high,
       exponent(n, m) AS memory_n, exponent_low(n, m) AS memory_n_low, exponent_high(n, m) AS memory_n_high,
       exponent(w, m) AS memory_w, exponent_low(w, m) AS memory_w_low, exponent_high(w, m) AS memory_w_high
FROM (SELECT *, nullif(items, 0) AS n, nullif(capacity, 0) AS w, nullif(solved_seconds, 0) AS t,
             iif(solved, nullif(memory_bytes, 0), NULL) AS m
      FROM grouped WHERE part = 'knapsack' AND has_classes AND problems >= 3 AND status != 'skipped')
GROUP BY run, role, class, solver;

-- Every pair of solvers on each problem.
CREATE VIEW rivals AS
SELECT own.run, own.role, own.stem, own.heading, own.solver, rival.cell, rival.solver AS rival,
       nullif(own.seconds / rival.seconds, 0) AS time_ratio,
       iif(own.seconds / rival.seconds NOT NULL AND (own.wrong OR rival.wrong), 'wrong', NULL) AS mark,
       own.wrong OR rival.wrong AS wrong
FROM grouped AS own JOIN cells AS rival USING (run, role, instance)
WHERE own.part = 'knapsack' AND own.solvers > 2 AND (rival.status != 'skipped' OR NOT rival.finished);

-- How far each answer of the audit misses. A set that is over the real budget is no plan at all,
-- so it is not held against the real optimum.
CREATE VIEW misses AS
SELECT *,
       iif(is_answer AND weight > capacity, CAST(weight AS INTEGER) - CAST(capacity AS INTEGER), NULL) AS units_over,
       iif(is_answer AND real_excess > 0, iif(real_excess > 1e308, 9e999, real_excess), NULL) AS real_over,
       iif(is_answer AND gap > 0, gap, NULL) AS below,
       iif(is_answer AND real_excess <= 0 AND value < real_optimum,
           1.0 * (CAST(real_optimum AS INTEGER) - CAST(value AS INTEGER)) / real_optimum, NULL) AS real_below
FROM (SELECT *, has_answer AND failure IS NULL AND status != 'skipped' AS is_answer
      FROM grouped WHERE part = 'audit');

CREATE VIEW worst_misses AS
WITH faults (place, fault) AS (
    VALUES (1, 'Over the rounded budget'), (2, 'Over the real budget'), (3, 'Below the optimum'),
           (4, 'Below the real optimum')
)
SELECT run, solver, fault, instance, outcome,
       max(CASE place WHEN 1 THEN units_over WHEN 2 THEN real_over WHEN 3 THEN below ELSE real_below END) AS size,
       place AS cell
FROM misses CROSS JOIN faults
GROUP BY run, solver, place
HAVING size NOT NULL;

-- The page's title and subtitle.
CREATE VIEW title AS
SELECT iif(EXISTS (SELECT 1 FROM papers), 'Reproducing Hirschberg''s knapsack solver for PyTorch',
           'Knapsack solvers compared') AS line
UNION ALL
SELECT 'knapbench' || group_concat(coalesce(' · ' || suite, '') || coalesce(' · ' || nullif(cpu, ''), '')
                                   || coalesce(' · ' || date, ''), ';')
FROM runs;

CREATE VIEW remarks AS
WITH unrun AS (
    SELECT run, solver, "group", coalesce(message, 'skipped') AS reason
    FROM cells WHERE status = 'skipped' AND (run, role, solver) NOT IN (SELECT run, role, solver FROM entrants)
), said (run, is_warning, sentence) AS (
    SELECT run, 1, 'This run is unfinished: ' || shown(sum(NOT finished), 'count') || ' of its '
                   || shown(count(*), 'count') || ' cells have rounds left. Running the same command again resumes it.'
    FROM cells GROUP BY run HAVING NOT min(finished)
    UNION ALL
    SELECT run, 1, 'This is only shard ' || shard || ' of a run. Merge the shards for the whole report.'
    FROM runs WHERE shard NOT NULL
    UNION ALL
    SELECT run, 1, solver || ' recomputes a random operation in ' || shown(count(*), 'count')
                   || ' of its plans, such as ' || min(instance) || '. PyTorch then draws new numbers, and the '
                   || 'gradients are silently wrong, unless knapbench.use_solver is on.'
    FROM cells WHERE role = 'audit' AND random_recomputed >= 0 GROUP BY run, solver
    UNION ALL
    SELECT run, 1, 'This report shows only the chosen solvers and groups. Any verdicts are on the whole run.'
    FROM runs WHERE is_partial
    UNION ALL
    SELECT run, 0, not_installed FROM runs WHERE not_installed NOT NULL
    UNION ALL
    SELECT * FROM (SELECT run, 0, 'Not run: ' || replace(group_concat(DISTINCT solver), ',', ', ') || ' (in '
                                  || replace(group_concat(DISTINCT "group"), ',', ', ') || '): ' || reason
                   FROM unrun GROUP BY run, reason LIMIT 8)
)
SELECT is_warning, iif((SELECT count(*) FROM runs) > 1, run || ': ', '') || sentence AS sentence FROM said;

-- The machine and the build of each run, and the paper's machine.
CREATE VIEW facts AS
WITH properties (place, property) AS (
    VALUES (1, 'Processor'), (2, 'Cores'), (3, 'L1 data cache'), (4, 'L2 cache'), (5, 'L3 cache'), (6, 'Memory'),
           (7, 'Transparent huge pages'), (8, 'Governor'), (9, 'Cores allowed'), (10, 'Environment'),
           (11, 'Kernel'), (12, 'Compiler'), (13, 'Flags'), (14, 'Commit')
), named AS (
    SELECT *, iif((SELECT count(*) FROM runs) > 1, run, 'This run') AS whose FROM runs
)
SELECT whose, property, nullif(CASE place
    WHEN 1 THEN cpu WHEN 2 THEN shown(nullif(cores, -1), 'count')
    WHEN 3 THEN shown(iif(l1d_bytes > 0, l1d_bytes, NULL), 'binary')
    WHEN 4 THEN shown(iif(l2_bytes > 0, l2_bytes, NULL), 'binary')
    WHEN 5 THEN shown(iif(l3_bytes > 0, l3_bytes, NULL), 'binary')
    WHEN 6 THEN shown(iif(memory_bytes > 0, memory_bytes, NULL), 'binary')
    WHEN 7 THEN page_mode WHEN 8 THEN governor WHEN 9 THEN cpu_affinity WHEN 10 THEN environment
    WHEN 11 THEN kernel WHEN 12 THEN compiler WHEN 13 THEN flags ELSE revision END, '') AS fact
FROM named CROSS JOIN properties
UNION ALL
SELECT DISTINCT whose, solver, coalesce('version ' || solver_version, 'kernels ' || isa)
       || coalesce(', ' || shown(threads, 'count') || iif(threads = 1, ' thread', ' threads'), '')
FROM named JOIN cells USING (run) WHERE seconds NOT NULL
UNION ALL
SELECT DISTINCT 'The paper', property,
       CASE place WHEN 1 THEN paper_cpu WHEN 5 THEN shown(paper_l3_bytes, 'binary')
                  WHEN 6 THEN shown(paper_limit, 'binary') END
FROM papers CROSS JOIN properties;

------------------------------------------------------------------------------------------ The paper

-- The verdicts in few words: what most lines were measured on is said once.
CREATE VIEW brief_claims AS
SELECT *, replace(replace(decisive, ' (' || usual || ', full size)', ''), '(' || usual || ', ', '(') AS brief,
       iif((SELECT count(*) FROM runs) > 1, run || ': ', '') || 'Unless a line says otherwise, it is of '
           || usual || ' at full size.' AS usual_note
FROM (SELECT *, iif(max(measured LIKE '%(PyTorch''s code%') OVER (PARTITION BY run), 'PyTorch''s code', 'our port') AS usual,
             rowid AS cell
      FROM claims);

CREATE VIEW paper_cells AS
SELECT *, iif(divisor > 1, '1/' || CAST(divisor AS INTEGER), 'full size') AS size,
       'n = ' || shown(items, 'count') || ', W = ' || shown(capacity, 'number') AS problem_words,
       over_limit OR full_peak NOT NULL AS has_size,
       CASE WHEN over_limit THEN bytes_refused * divisor
            WHEN follows_capacity THEN full_peak
            WHEN seconds NOT NULL THEN peak_rss END AS bytes
FROM evidence CROSS JOIN grouped USING (cell) LEFT JOIN papers USING (run);

-- Each solver's peak on each of the paper's rows. Place 1 is the one to show: it has a size, and
-- is the nearest to full size.
CREATE VIEW peaks AS
SELECT *,
       CASE WHEN over_limit THEN 'out of memory'
            WHEN NOT follows_capacity THEN mark
            WHEN status = 'out-of-memory' AND NOT machine_limited THEN 'limit too low'
            WHEN seconds NOT NULL AND peak_rss NOT NULL AND full_peak IS NULL THEN 'not scaled'
            ELSE mark END AS bytes_mark,
       row_number() OVER (PARTITION BY run, items, full_capacity, solver
                          ORDER BY has_size DESC, divisor, role != 'memory', cell) AS place,
       row_number() OVER (PARTITION BY run, items, full_capacity, solver, divisor
                          ORDER BY has_size DESC, role != 'memory', cell) AS place_at_scale,
       first_value(size) OVER (PARTITION BY run, items, full_capacity ORDER BY divisor) AS best_size
FROM paper_cells
WHERE is_weighed;

-- A table is not a peak, and a calibrated row would seem to confirm its own source.
CREATE VIEW memory_points AS
SELECT run, solver, colour, is_pytorch, items, divisor, wrong, failure, paper_limit,
       coalesce(bytes, iif(status = 'out-of-memory', max(bytes_refused, memory_limit) * divisor, NULL)) AS bytes
FROM peaks
WHERE place = 1 AND follows_capacity AND (has_size OR status = 'out-of-memory')
UNION ALL
SELECT DISTINCT run, 'published', 0, 0, items, 1, 0, NULL, paper_limit, bytes
FROM claims JOIN papers USING (run) LEFT JOIN paper_rows USING (run, items)
WHERE bytes NOT NULL AND items NOT NULL AND test != 'table-size' AND basis IS NOT 'calibrated'
  AND run IN (SELECT run FROM peaks);

CREATE VIEW largest AS
SELECT run, 'the paper''s' AS solver, 'published' AS measured_at, items, NULL AS capacity, NULL AS seconds,
       NULL AS low, NULL AS high, NULL AS seconds_mark, bytes AS peak_rss, NULL AS bytes_requested,
       NULL AS value, 0 AS wrong, 0 AS cell,
       iif(basis = 'calibrated', 'W at n = ' || shown(items, 'count')
           || ' is calibrated from the published peak, so no peak measured there confirms it.', NULL) AS note
FROM (SELECT DISTINCT run, items, bytes FROM claims WHERE baseline_items NOT NULL)
LEFT JOIN paper_rows USING (run, items)
WHERE run IN (SELECT run FROM paper_cells WHERE role = 'full-size')
UNION ALL
SELECT own.run, own.solver, 'measured at ' || size, own.items, own.capacity, own.seconds, own.low, own.high,
       own.mark, iif(own.seconds IS NULL, NULL, own.peak_rss), iif(own.seconds IS NULL, NULL, own.bytes_requested),
       own.value, own.wrong, own.cell,
       'The value of ' || own.solver || ' is ' || CASE sign(own.value - core.value)
           WHEN 0 THEN 'the same as' WHEN 1 THEN 'above' WHEN -1 THEN 'below' END || ' that of core.'
FROM paper_cells AS own
LEFT JOIN cells AS core
    ON (core.run, core.role, core.instance, core.solver) = (own.run, own.role, own.instance, 'core')
   AND own.solver != 'core' AND core.solved
WHERE own.role = 'full-size';

-- The share of dp's time that the new solver saves, for the ports and for PyTorch's code.
CREATE VIEW savings AS
SELECT old.run, old.role, old.instance, old.cell, old.items, old.capacity, old.divisor, old.pages, old.once,
       old.size, old.page_words, old.problem_words, old.is_timed_row, old.is_pytorch AS in_pytorch,
       iif(old.is_pytorch, 'PyTorch', 'ports') AS code, memory_kind, saved, saved_low, saved_high,
       iif(old.seconds IS NULL OR old.wrong, old.mark, new.mark) AS mark, old.wrong OR new.wrong AS wrong,
       old.paper_saving, old.paper_saving_high,
       new.seconds / tuned.seconds AS gain,
       ratio_low(new.seconds, new.low, new.high, tuned.seconds, tuned.low, tuned.high) AS gain_low,
       ratio_high(new.seconds, new.low, new.high, tuned.seconds, tuned.low, tuned.high) AS gain_high,
       coalesce(tuned.mark, iif(tuned.seconds IS NULL, NULL, new.mark)) AS gain_mark
FROM pairings
CROSS JOIN paper_cells AS old USING (cell)
JOIN cells AS new ON new.cell = new_cell
LEFT JOIN cells AS tuned
    ON (tuned.run, tuned.role, tuned.instance, tuned.solver) = (old.run, old.role, old.instance, 'hirschberg-simd');

-- The same with one row for each problem.
CREATE VIEW savings_by_problem AS
WITH found AS MATERIALIZED (SELECT * FROM savings)
SELECT any.run, any.role, any.pages, any.page_words, any.items, any.capacity, any.divisor, any.cell,
       iif(any.role = 'timing', 'time-saved', 'speedup') AS stem, ports.wrong OR pytorch.wrong AS wrong,
       ports.saved AS ports, ports.saved_low AS ports_low, ports.saved_high AS ports_high, ports.mark AS ports_mark,
       pytorch.saved AS pytorch, pytorch.saved_low AS pytorch_low, pytorch.saved_high AS pytorch_high,
       pytorch.mark AS pytorch_mark,
       ports.gain, ports.gain_low, ports.gain_high, ports.gain_mark,
       pytorch.gain AS pytorch_gain, pytorch.gain_low AS pytorch_gain_low,
       pytorch.gain_high AS pytorch_gain_high, pytorch.gain_mark AS pytorch_gain_mark,
       any.kernel_share, any.touch_seconds_per_gb
FROM (SELECT run, role, instance, pages, page_words, items, capacity, divisor, min(cell) AS cell, touch_seconds_per_gb,
             sum(iif(solver = 'dp', system_seconds / mean_seconds, NULL)) AS kernel_share
      FROM paper_cells WHERE role IN ('timing', 'speedup') GROUP BY run, instance, role) AS any
LEFT JOIN found AS ports ON (ports.run, ports.role, ports.instance, ports.in_pytorch) = (any.run, any.role, any.instance, 0)
LEFT JOIN found AS pytorch ON (pytorch.run, pytorch.role, pytorch.instance, pytorch.in_pytorch) = (any.run, any.role, any.instance, 1);

-- The samples of the timed problem that has most of them, each over its solver's median.
CREATE VIEW repetitions AS
SELECT run, problem_words, wrong, cell, times.seconds / chosen.seconds AS over_median,
       solver || ': ' || shown(chosen.seconds, 'seconds') || ', ' || shown(repetitions, 'count') || ' runs' AS solver_words
FROM paper_cells AS chosen CROSS JOIN times USING (cell)
WHERE role = 'timing' AND chosen.seconds > 0 AND instance = (
    SELECT instance FROM paper_cells WHERE role = 'timing'
    GROUP BY instance ORDER BY sum(repetitions) DESC, min(cell) DESC LIMIT 1);

-- PyTorch's code against its port. A pass over a row of 1e5 cells takes about as long as a Python
-- call, and below 64 MB a few pages would decide a ratio of memory.
CREATE VIEW ports AS
WITH pairs AS (
    SELECT port.run, port.solver, port.cell, port.capacity, port.items, port.wrong OR torch.wrong AS wrong,
           port.follows_capacity AND port.capacity <= 1e5 AS is_short, torch.seconds / port.seconds AS times,
           iif(port.follows_capacity AND port.peak_rss >= 64e6, torch.peak_rss / port.peak_rss, NULL) AS memory,
           iif(torch.seconds > port.seconds, (torch.seconds - port.seconds) / port.items, NULL) AS extra_per_item,
           torch.system_seconds / torch.mean_seconds * torch.seconds / port.seconds
               - port.system_seconds / port.mean_seconds AS extra_system
    FROM grouped AS port JOIN cells AS torch
        ON (torch.run, torch.role, torch.instance, torch.solver) = (port.run, port.role, port.instance, 'torch:' || port.solver)
    WHERE (port.part = 'paper' AND port.role != 'greedy-gap' OR port.role = 'models') AND times > 0
), bands AS (
    SELECT run, solver, min(cell) AS cell, is_short, shown(min(capacity), max(capacity), 'number') AS capacities,
           count(*) AS problems, max(wrong) AS wrong, nullif(sum(wrong), 0) || ' wrong' AS time_mark,
           geomean(times) AS time, min(times) AS time_low, max(times) AS time_high,
           geomean(memory) AS memory, min(memory) AS memory_low, max(memory) AS memory_high,
           geomean(extra_per_item) AS extra_per_item, sum(extra_system) / sum(times - 1) AS in_kernel
    FROM pairs GROUP BY run, solver, is_short
)
SELECT *, CASE
    WHEN time BETWEEN 1 / 1.5 AND 1.5 THEN 'Close.'
    WHEN solver = 'ilp' THEN 'Different solvers: HiGHS through SciPy, and CBC.'
    WHEN solver = 'greedy' THEN 'The same sort and scan, in Python and in C.'
    WHEN in_kernel > 0.5 THEN shown(min(in_kernel, 1), 'percent') || ' of the difference is system time: '
        || iif(time > 1, 'PyTorch', 'the port') || ' pays more for page faults.'
    WHEN time > 1 AND is_short THEN 'PyTorch takes about ' || shown(extra_per_item, 'seconds')
        || ' more per item: rows this short do not hide the cost of Python and of dispatching each operator.'
    WHEN in_kernel IS NULL THEN 'System time was not recorded, so the cause is not known.'
    ELSE 'Only ' || shown(max(in_kernel, 0), 'percent') || ' of the difference is system time; the rest is in '
        || 'the passes over the rows, which ' || iif(time > 1, 'the port', 'PyTorch') || ' runs faster.'
    END AS cause
FROM bands;

-- Each figure that paper.json gives for a row, beside the measurement nearest to full size: of the
-- port always, and of PyTorch's code where it ran. A time has a line for each page size.
CREATE VIEW comparisons AS
WITH stated AS (
    SELECT rowid AS line, 'time' AS quantity, seconds AS published, 0 AS was_refused, * FROM published WHERE seconds NOT NULL
    UNION ALL
    SELECT rowid, 'memory', peak_bytes, out_of_memory, * FROM published WHERE peak_bytes NOT NULL OR out_of_memory
    UNION ALL
    SELECT rowid, 'gap', gap, 0, * FROM published WHERE gap NOT NULL
), candidates AS (
    SELECT line, quantity, own.*, rank() OVER (
        PARTITION BY line, quantity, own.solver
        ORDER BY has_size DESC, divisor, role != iif(quantity = 'memory', 'memory', 'timing'), role != 'full-size',
                 iif(quantity = 'time', 0, cell)) AS place
    FROM stated JOIN paper_cells AS own USING (run, items, full_capacity)
    WHERE own.solver IN (stated.solver, 'torch:' || stated.solver) AND role IN ('memory', 'timing', 'full-size')
      AND pages IS NOT 'touched' AND (status != 'skipped' OR NOT is_pytorch)
), lines AS (
    SELECT stated.run, line, quantity, stated.items, stated.full_capacity, published, was_refused, file,
           coalesce(best.solver, stated.solver) AS solver, best.wrong, best.failure, best.divisor, over_limit,
           paper_rows.basis = 'calibrated' AND quantity = 'memory' AS is_calibrated, best.mark AS words,
           CASE quantity WHEN 'time' THEN best.seconds WHEN 'memory' THEN best.bytes
                         ELSE iif(best.seconds IS NULL, NULL, best.gap) END AS measured,
           iif(quantity = 'time', low, NULL) AS measured_low, iif(quantity = 'time', high, NULL) AS measured_high,
           coalesce(size || iif(coalesce(pages, 'default') = 'default', '', ', ' || page_words), 'not run') AS measured_at
    FROM stated
    LEFT JOIN paper_rows USING (run, items, full_capacity)
    LEFT JOIN (SELECT * FROM candidates WHERE place = 1) AS best USING (line, quantity)
)
SELECT *, iif(was_refused, 'out of memory', NULL) AS published_mark,
       nullif(ltrim(coalesce(iif(over_limit AND quantity = 'memory', 'out of memory', words), '')
                    || iif(is_calibrated AND measured NOT NULL, ', W calibrated', ''), ', '), '') AS measured_mark,
       iif(CASE quantity WHEN 'time' THEN divisor = 1 WHEN 'gap' THEN divisor = 1 AND file NOT NULL
                         ELSE NOT is_calibrated AND was_refused = over_limit END,
           measured / published, NULL) AS ratio
FROM lines;

------------------------------------------------------------------------------------------ Training

-- Each plan for a graph, against the exact planner's. It makes the peak least where the limit is
-- "min", and else the extra work.
CREATE VIEW plans AS
WITH costs AS (
    SELECT *, iif(status = 'ok', iif(setting NOT NULL, weight, extra_work), NULL) AS cost,
           is_built_in AND NOT is_heuristic AND status = 'ok' AS is_proof
    FROM grouped WHERE part = 'graph'
), compared AS (
    SELECT *, max(cost) FILTER (WHERE is_proof) OVER (PARTITION BY run, role, instance) AS best FROM costs
), gaps AS (
    SELECT *, iif(is_proof, NULL, iif(cost = best, 0, cost / best - 1)) AS plan_gap,
           best = 0 AND cost > 0 AS is_needless, best NOT NULL AND least_peak NOT NULL AS is_missed
    FROM compared
)
SELECT *,
       'In ' || iif(setting NOT NULL, 'the least peak', 'extra work') || ', over the ' || count(plan_gap) OVER alike
           || ' plans with a known optimum, the gap is ' || shown(avg(plan_gap) OVER alike, 'percent')
           || ' on average and ' || shown(max(plan_gap) OVER alike, 'percent') || ' at most.' AS gap_note,
       iif(max(is_needless OR is_missed) OVER alike,
           'Besides, ' || shown(total(is_needless) OVER alike, 'count') || ' plans recompute where nothing need be, and in '
           || shown(total(is_missed) OVER alike, 'count') || ' cases no plan was found where one fits.', NULL) AS miss_note
FROM gaps
WINDOW alike AS (PARTITION BY run, role, setting IS NULL);

CREATE VIEW steps AS
SELECT *, file_stem(dense_rank() OVER (PARTITION BY role ORDER BY first), label || ' ' || backend) AS workload
FROM (SELECT *, iif(seconds IS NULL, NULL, step_peak) AS peak_bytes,
             min(cell) OVER (PARTITION BY role, label, backend) AS first,
             CASE WHEN plans_for_peak THEN 'planner' WHEN budget IS NULL THEN 'layers'
                  WHEN is_pytorch THEN 'budget' END AS strategy
      FROM grouped WHERE part = 'step');

CREATE VIEW least_peaks AS
SELECT run, stem, heading, label, backend, min(cell) AS cell,
       min(peak_bytes) FILTER (WHERE strategy = 'budget') AS budget_bytes,
       min(peak_bytes) FILTER (WHERE strategy = 'layers') AS layers_bytes,
       min(peak_bytes) FILTER (WHERE strategy = 'planner') AS planner_bytes
FROM steps GROUP BY run, role, label, backend;

-- The planner, where it was given another plan's peak as its limit. Old runs have no paired steps.
CREATE VIEW equal_peaks AS
SELECT own.*, own.peak_bytes / own.step_limit AS used_share, rival.extra_work AS rival_work,
       own.extra_work / rival.extra_work AS work_ratio,
       CASE own.setting WHEN 'layers' THEN 'each layer' WHEN 'twice' THEN 'each layer, at twice its peak'
                        ELSE 'a budget' END AS other_plan,
       coalesce(own.paired_ratio, own.seconds / rival.seconds) AS time_ratio,
       iif(own.paired_ratio IS NULL, ratio_low(own.seconds, own.low, own.high, rival.seconds, rival.low, rival.high),
           own.paired_ratio_low) AS time_ratio_low,
       iif(own.paired_ratio IS NULL, ratio_high(own.seconds, own.low, own.high, rival.seconds, rival.low, rival.high),
           own.paired_ratio_high) AS time_ratio_high
FROM steps AS own LEFT JOIN cells AS rival ON rival.cell = (
    SELECT min(cell) FROM cells
    WHERE (run, role, label, backend) = (own.run, own.role, own.label, own.backend)
      AND setting = iif(own.setting = 'twice', 'layers', own.setting) AND NOT plans_for_peak AND seconds NOT NULL
      AND step_peak * iif(own.setting = 'twice', 2, 1) = own.step_limit)
WHERE own.plans_for_peak AND own.setting != 'min';

CREATE VIEW equal_peak_means AS
SELECT run, stem, heading, backend, other_plan, min(cell) AS cell, count(*) AS limits, total(used_share <= 1) AS kept,
       shown(min(used_share) FILTER (WHERE extra_work > 0), max(used_share) FILTER (WHERE extra_work > 0), 'percent') AS used,
       shown(min(work_ratio), max(work_ratio), 'number') AS work_ratios,
       trimmed_geomean(time_ratio) AS time, trimmed_geomean_low(time_ratio) AS time_low,
       trimmed_geomean_high(time_ratio) AS time_high
FROM equal_peaks GROUP BY run, role, backend, other_plan;
