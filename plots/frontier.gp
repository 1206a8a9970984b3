# Recomputation against memory. Series 1 is the frontier; series 2, if there is one, is its knee.
eval open_picture
set title heading
set xlabel "Memory budget"
set ylabel "Runtime recomputed (% of all)"
set xrange [0:(last_budget > 0 ? last_budget : 1)]
set yrange [0:100]
set key inside right top
if (last_gigabytes > 0) {
    set border 7 lc rgb grey
    in_gigabytes = last_gigabytes >= 1
    set x2label "Memory (".(in_gigabytes ? "GB" : "MB").")"
    set x2range [0:last_gigabytes * (in_gigabytes ? 1 : 1000)]
    set x2tics nomirror out scale 0.6
}
if (series > 1) {
    plot data index 0 using 1:2 with steps ls styles[1] title titles[1], \
         data index 1 using 1:2 with points ls styles[2] pt 7 ps 1.2 title titles[2]
} else {
    plot data using 1:2 with steps ls styles[1] title titles[1]
}
