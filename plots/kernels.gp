# The row kernel against a plain loop, by the row's size: speeds above, their ratio below.
eval open_picture
set multiplot layout 2, 1 margins 0.11, 0.97, 0.1, 0.92 spacing 0.04
set logscale x 2
set xrange [6000:largest * 1.4]
set xtics 8192, 4 format ""
unset mxtics

set title heading
set ylabel "Billion cells a second"
set yrange [0:*]
set key inside right top
plot for [i=1:series] data index i-1 using 1:2 with linespoints ls styles[i] title titles[i], \
     for [i=1:series] data index i-1 using 1:3 with lines ls styles[i] + 10 notitle, \
     keyentry with lines ls 14 title "plain loop"

unset title
unset key
set for [i=0:3] xtics add (sprintf("%d KiB", 8 * 4**i) 8192 * 4**i)
set for [i=0:7] xtics add (sprintf("%d MiB", 2 * 4**i) 2.0**21 * 4**i)
set xlabel "Row size"
set ylabel "Share of the plain loop (%)"
set yrange [0:110<*]
set arrow from graph 0, first 85 to graph 1, first 85 nohead lc rgb grey dt (2, 3)
set label "target: 85%" at graph 0.99, first 85 right offset 0, -0.8 textcolor rgb grey
plot for [i=1:series] data index i-1 using 1:4 with linespoints ls styles[i], \
     for [i=1:series] data index i-1 using 1:5:(0):($6 - $5) with vectors nohead ls styles[i] lw 0.8
unset multiplot
