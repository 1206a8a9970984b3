# Extra work against a training step's peak.
eval open_picture
stats data using 1:2 nooutput
unit = bytes_unit(STATS_max_x)
set title heading
set xrange [0 : 1.05 * (STATS_max_x > 0 ? STATS_max_x : 1) / unit]
set yrange [0 : STATS_max_y > 0 ? 1.1 * STATS_max_y : 1]
set xlabel "Peak (".bytes_name(unit).")"
set ylabel "Extra work (% of a step)"
if (!narrow) {
    set key inside right top
}
plot data using ($1 / unit):2 with linespoints ls styles[1] title titles[1]
