# One cell through the commits. Where `marked` is 1, the last series rings the lasting changes.
eval open_picture
set title wrapped(cell)
set ylabel "Percent of the first commit"
if (narrow) {
    set bmargin at screen (key_height + 0.75) / height
} else {
    set key outside above center horizontal maxrows 1 width -3
}
set xrange [0.5:|tics| + 0.5]
set yrange [*<90:110<*]
set xtics () rotate by 60 right
plot for [i = 1:series - int(marked)] data index i - 1 using 1:2 with linespoints \
         ls styles[i] ps 0.6 title titles[i], \
     for [i = series:series - 1 + int(marked)] data index i - 1 using 1:2 with points \
         ls styles[i] pt 6 ps 2 title titles[i], \
     for [i = 1:|tics|:int(stride) * (narrow && |tics| > 12 ? 3 : 1)] '+' every ::::0 using (i):(NaN):xtic(tics[i]) notitle
