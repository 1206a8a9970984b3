# What every figure shares. harness/render/figure.h lists the variables that a script is given.
reset
marks = 1

# The PNG and PDF are for print. Their text is 7.7 points at any width, and a character takes
# about `letter` inches in the widest font that stands in for Helvetica.
letter = 0.063
if (picture ne "svg") {
    width = print_width
}
narrow = width < 5
longest_title = 0
do for [i = 1:series] {
    longest_title = strlen(titles[i]) > longest_title ? strlen(titles[i]) : longest_title
}
# A narrow picture has its key below. There is room for one entry of the script's own.
key_columns = floor(width / (letter * (longest_title > 12 ? longest_title : 12) + 0.32))
key_rows = ceil((series + 1.0) / (key_columns > 1 ? key_columns : 1))
key_height = has_key > 0 ? 0.145 * key_rows : 0
if (narrow) {
    height = narrow_height + key_height
    marks = 0.7
}

if (picture eq "svg") {
    set terminal svg size width * 100, height * 100 dynamic noenhanced \
        font "Helvetica,Arial,Liberation Sans,sans-serif,10.5" background "white"
    marks = 0.8
}
if (picture eq "png") {
    set terminal pngcairo size width * 300, height * 300 noenhanced \
        font "Helvetica,8" fontscale 3 dashlength 3 linewidth 3 pointscale 3
}
if (picture eq "pdf") {
    set terminal pdfcairo size width, height noenhanced \
        font "Helvetica,8" fontscale 0.72 linewidth 0.72 pointscale 0.72
}
# knapbench names other outputs, and saves each picture itself once it is whole.
set output exists("outputs") ? word(outputs, picture eq "svg" ? 1 : picture eq "png" ? 2 : 3) : \
    name.".".picture

# The first seven are Okabe and Ito's colours. Shapes differ too, for print in grey.
colours = "#D55E00 #0072B2 #009E73 #000000 #E69F00 #CC79A7 #56B4E9 #882255 #999933 #777777"
shapes = "5 7 9 13 11 15 5 7 9 13"
do for [i = 1:10] {
    set style line i lc rgb word(colours, i) lw 1.6 pt int(word(shapes, i)) ps 0.8 * marks
    set style line i + 10 lc rgb word(colours, i) lw 1.2 dt (5, 4) pt int(word(shapes, i)) - 1 ps 1.1 * marks
}
# Marks without a line: a wrong answer, a refusal over the limit and under it, a published figure.
set style line 21 lt nodraw lc rgb "#CC0000" lw 1.4 pt 6 ps 2 * marks
set style line 22 lt nodraw lc rgb "#D55E00" lw 2.2 pt 2 ps 1.1 * marks
set style line 23 lt nodraw lc rgb "#777777" lw 2.2 pt 1 ps 1.1 * marks
set style line 24 lt nodraw lc rgb "#000000" lw 1.2 pt 12 ps 1.8 * marks
grey = "#555555"
set border 3 lc rgb grey
set tics nomirror out scale 0.6, 0.3 textcolor rgb "black"
set grid ytics lc rgb "#DDDDDD" lt 1 lw 0.6
set key outside right top Left reverse samplen 2.5 spacing 1.2 width -1
if (narrow) {
    set key at screen 0.5, screen 0.03 / height center bottom vertical maxrows key_rows \
        samplen 2 spacing 1.05 width 0
    set xlabel offset 0, 0.3
    set ylabel offset 1, 0
    set bmargin at screen (key_height + 0.47) / height
}
set errorbars small

# A title in two lines, if it is too long for one: before a bracket, or else near its middle.
broken_at(text, at) = text[1:at - 1]."\n".text[at + 1:]
halved(text, half) = text[1:half + strstrt(text[half + 1:], " ")]."\n". \
    text[half + strstrt(text[half + 1:], " ") + 1:]
wrapped(text) = strlen(text) * letter < width - 0.7 ? text : \
    strstrt(text, " (") ? broken_at(text, strstrt(text, " (")) : halved(text, strlen(text) / 2)

# Tics for a logarithmic axis of items.
item_tics = "1 2 5 10 20 50 100 200 500 1000 2000 5000 10000 100000 1000000"
if (narrow) {
    item_tics = "1 3 10 30 100 300 1000 10000 1000000"
}
# The step between labelled powers of ten, on an axis of this many.
power_step(powers) = ceil(powers / (narrow ? 4.0 : 5.0))

# Labels for a logarithmic axis of seconds.
seconds_label(t) = t >= 0.999 ? sprintf("%g s", t) : t >= 0.999e-3 ? sprintf("%g ms", t * 1e3) : \
    t >= 0.999e-6 ? sprintf("%g µs", t * 1e6) : sprintf("%g ns", t * 1e9)

# The unit for an axis of bytes that reaches this far.
bytes_unit(most) = most >= 2e9 ? 1e9 : most >= 2e6 ? 1e6 : 1.0
bytes_name(unit) = unit == 1e9 ? "GB" : unit == 1e6 ? "MB" : "bytes"
