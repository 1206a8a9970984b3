# The memory that a training step holds, operation by operation, with the limit if there is one.
eval open_picture
stats data using 1:2 nooutput
unit = bytes_unit(STATS_max_y)
set title heading
set xrange [0 : STATS_max_x + 1]
set yrange [0 : 1.05 * (STATS_max_y > 0 ? STATS_max_y : 1) / unit]
set xlabel "Operation (the backward pass is shaded)"
set ylabel "Memory held (".bytes_name(unit).")"
set object 1 rectangle from first forward_count, graph 0 to graph 1, graph 1 \
    fc rgb "#F1F3F6" fill solid noborder behind
if (!narrow) {
    set key inside right top
}
plot for [i = 1:series] data index i - 1 using 1:($2 / unit) with steps ls styles[i] title titles[i], \
    (limit >= 0 ? limit / unit : NaN) with lines ls 11 title (limit >= 0 ? "limit" : "")
