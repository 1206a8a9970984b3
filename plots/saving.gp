# The share of dp's time that the new solver saves on each problem, with the published band.
stats data using (100 * $3):(100 * $4) nooutput
set xrange [(STATS_min_x < -60 ? -60 : STATS_min_x < 0 ? STATS_min_x : 0) - 5 : 100]
set xtics 20
set yrange [tic_count + 0.5 : 0.5]
unset ytics
set lmargin 2
set rmargin 3
set grid xtics noytics
set xlabel "Time saved over dp (%)"
set arrow from 0, graph 0 to 0, graph 1 nohead lc rgb grey
set for [i = 2:tic_count] arrow from graph 0, first i - 0.5 to graph 1, first i - 0.5 nohead lc rgb grey lw 0.5
# Each problem's name is above its points.
set style textbox opaque noborder margins 0.3, 0.3
set for [i = 1:tic_count] label i tics[i] at graph 0.99, first i - 0.36 right front boxed
squeeze(y) = floor(y + 0.5) + 0.12 + 0.95 * (y - floor(y + 0.5))
if (!narrow) {
    set key outside center bottom vertical maxrows 3 height 1
}
plot '+' every ::::0 using (50 * (band_low + band_high)):(0.5):(100 * band_low):(100 * band_high):(0.5):(tic_count + 0.5) \
        with boxxyerror fill solid noborder fc rgb "#F0E442" \
        title sprintf("published: %g to %g%%", 100 * band_low, 100 * band_high), \
    for [i = 1:series] data index i - 1 using (100 * $2):(squeeze($1)):(100 * $3):(100 * $4) \
        with xerrorbars ls styles[i] dt 1 title titles[i]
