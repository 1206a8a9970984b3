# Run `gnuplot 1-stock-3-hf-stock-inductor.gp` beside 1-stock-3-hf-stock-inductor.dat to draw the SVG, PNG and PDF.
set encoding utf8
name = "1-stock-3-hf-stock-inductor"
data = exists("data_path") ? data_path : name.".dat"
# Of the PNG and PDF, in inches. A height of 0 follows the contents.
print_width = real(3.2)
print_height = real(0)
print_zoom = real(1)
series = 3
array x_tics[4]
array x_names[4]
array y_tics[5]
array y_names[5]
array panels[1]
array series_styles[3]
array series_colours[3]
array titles[3]
array styles[3]
array draws[3]
array panel_of[3]
array points_of[3]

do for [picture in exists("pictures") ? pictures : "svg png pdf"] {
is_svg = strstrt(picture, "svg") > 0
height = 4.0
heading = "hf-stock, inductor"
is_turned = 0
has_diagonal = 0
x_label = "Peak of the step"
x_from = real(0)
x_to = real(719678715)
x_is_log = 0
x_is_named = 0
x_tics[1] = real(0)
x_names[1] = "0 B"
x_tics[2] = real(200000000)
x_names[2] = "200 MB"
x_tics[3] = real(400000000)
x_names[3] = "400 MB"
x_tics[4] = real(600000000)
x_names[4] = "600 MB"
y_label = "Time of the step"
y_from = real(0)
y_to = real(2.16521191845)
y_is_log = 0
y_is_named = 0
y_tics[1] = real(0)
y_names[1] = "0 s"
y_tics[2] = real(0.5)
y_names[2] = "500 ms"
y_tics[3] = real(1)
y_names[3] = "1 s"
y_tics[4] = real(1.5)
y_names[4] = "1.5 s"
y_tics[5] = real(2)
y_names[5] = "2 s"
panels[1] = ""
series_styles[1] = real(7)
series_colours[1] = ""
series_styles[2] = real(6)
series_colours[2] = ""
series_styles[3] = real(3)
series_colours[3] = ""
titles[1] = "step:dp"
styles[1] = 1
draws[1] = "points"
panel_of[1] = real(1)
points_of[1] = real(1)
titles[2] = "step:checkpoint"
styles[2] = 2
draws[2] = "points"
panel_of[2] = real(1)
points_of[2] = real(1)
titles[3] = "step:fit"
styles[3] = 3
draws[3] = "points"
panel_of[3] = real(1)
points_of[3] = real(3)

# What every figure shares. harness/render/figure.h lists the variables that a script is given.
reset

# Text is 7.7 points before any zoom, and a character takes about `letter` inches in the widest
# font that stands in for Helvetica. `width` and `height` are before the zoom too.
letter = 0.063
is_printed = !is_svg || picture eq "print.svg"
zoom = is_printed ? print_zoom : 1
width = is_printed ? print_width / zoom : picture eq "svg" ? 6.4 : 3.2
fixed_height = is_printed ? print_height / zoom : 0
narrow = width < 5
marks = narrow ? 0.7 : is_svg ? 0.8 : 1

# A narrow picture has its key below. There is room for one entry of the script's own.
longest_title = 0
do for [i = 1:series] {
    longest_title = strlen(titles[i]) > longest_title ? strlen(titles[i]) : longest_title
}
key_columns = floor(width / (letter * (longest_title > 12 ? longest_title : 12) + 0.32))
key_rows = ceil((series + 1.0) / (key_columns > 1 ? key_columns : 1))
key_height = 0.145 * key_rows
if (narrow) {
    height = 2.4 + key_height
}

# knapbench names other outputs, and saves each picture itself once it is whole.
target = name.".".picture
if (exists("outputs")) {
    drawn_count = drawn_count + 1
    target = word(outputs, drawn_count)
}
svg_terminal = 'svg size width * zoom * 100, height * zoom * 100 dynamic background "white" '. \
    'font "Helvetica,Arial,Liberation Sans,sans-serif,10.5" fontscale zoom linewidth zoom'
png_terminal = 'pngcairo size width * zoom * 300, height * zoom * 300 font "Helvetica,8" '. \
    'fontscale 3 * zoom dashlength 3 linewidth 3 * zoom pointscale 3 * zoom'
pdf_terminal = 'pdfcairo size width * zoom, height * zoom font "Helvetica,8" '. \
    'fontscale 0.72 * zoom linewidth 0.72 * zoom pointscale 0.9 * zoom'
open_picture = "set terminal ".(is_svg ? svg_terminal : picture eq "png" ? png_terminal : pdf_terminal). \
    " noenhanced; set output target"

# The first seven are Okabe and Ito's colours. Shapes differ too, for print in grey.
colours = "#D55E00 #0072B2 #009E73 #000000 #E69F00 #CC79A7 #56B4E9 #882255 #999933 #777777"
shapes = "5 7 9 13 11 15 5 7 9 13"
do for [i = 1:10] {
    set style line i lc rgb word(colours, i) lw 1.6 pt int(word(shapes, i)) ps 0.8 * marks
    set style line i + 10 lc rgb word(colours, i) lw 1.2 dt (5, 4) pt int(word(shapes, i)) - 1 ps 1.1 * marks
}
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

# The unit for an axis of bytes that reaches this far.
bytes_unit(most) = most >= 2e9 ? 1e9 : most >= 2e6 ? 1e6 : 1.0
bytes_name(unit) = unit == 1e9 ? "GB" : unit == 1e6 ? "MB" : "bytes"

# Any view's figure. knapbench works out its traces, its axes and their tics; this lays them out.
# Lengths are in inches. Every text is a label with room of its own, so none is cut off.
line = 0.135
letters(inches) = int(inches / letter) > 4 ? int(inches / letter) : 4
larger(a, b) = a > b ? a : b
smaller(a, b) = a < b ? a : b
last_space(t, i) = i < 2 ? 0 : t[i:i] eq " " ? i : last_space(t, i - 1)
first_end(t, n) = last_space(t, n + 1) ? last_space(t, n + 1) - 1 : n
rest(t, n) = t[first_end(t, n) + 1 + (last_space(t, n + 1) > 0):]
wrap(t, n) = strlen(t) <= n ? t : t[1:first_end(t, n)]."\n".wrap(rest(t, n), n)
lines(t, n) = strlen(t) <= n ? strlen(t) > 0 : 1 + lines(rest(t, n), n)

# Series differ in their marks and dashes too, for print in grey.
colour_of(s) = series_colours[s] ne "" ? series_colours[s] : \
    word(colours, series_styles[s] <= 12 ? (int(series_styles[s]) - 1) % 6 + 1 : int(series_styles[s] - 13) % 4 + 7)
do for [s = 1:|series_styles|] {
    shape = int(word("5 7 9 13 11 3 4 6 8 12 10 1 15 14", (int(series_styles[s]) - 1) % 14 + 1))
    set style line 100 + s lc rgb colour_of(s) lw 1.4 pt shape ps (shape % 2 ? 0.95 : 1.15) * marks \
        dt word("- _ . -. _..", (s - 1) % 5 + 1)
    if (s % 5 == 1) {
        set style line 100 + s dt solid
    }
}
is_mark(way) = strstrt("wrong failed scaled doubt", way) > 0
mark_of(way) = way eq "wrong" ? "lc rgb '#CC0000' lw 1.2 pt 6 ps 2.2 * marks" : \
    way eq "failed" ? "lc rgb 'black' lw 1.2 pt 2 ps 1.5 * marks" : \
    way eq "scaled" ? "lc rgb '#777777' lw 0.7 pt 4 ps 1.9 * marks" : \
    "lc rgb '#777777' lw 0.9 pt 12 ps 2.1 * marks"
band_fill = "fc rgb '#F0E442' fill solid noborder"
rule_line = "lc rgb grey lw 1 dt (6, 4)"

# The key has each title once.
array in_key[series]
keys = 0
key_letters = 0
do for [i = 1:series] {
    is_new = titles[i] ne ""
    do for [k = 1:keys] {
        is_new = is_new && titles[in_key[k]] ne titles[i]
    }
    if (is_new) {
        keys = keys + 1
        in_key[keys] = i
        key_letters = larger(key_letters, strlen(titles[i]))
    }
}
sample = 0.36
key_letters = smaller(key_letters, letters(width - sample - 0.2))
key_lines = 1
do for [k = 1:keys] {
    key_lines = larger(key_lines, lines(titles[in_key[k]], key_letters))
}
key_width = sample + letter * key_letters + 0.08
key_rows = ceil(1.0 * keys / larger(1, floor((width - 0.1) / key_width)))
key_height = key_rows * (key_lines * line + 0.015) + (keys > 0 ? 0.06 : 0)

x_letters = 0
y_letters = 0
do for [i = 1:|x_names|] {
    x_letters = larger(x_letters, strlen(x_names[i]))
}
do for [i = 1:|y_names|] {
    y_letters = larger(y_letters, strlen(y_names[i]))
}
across = int(smaller(|panels|, larger(1, floor(width / (y_is_named ? 5 : 2.1)))))
down = ceil(1.0 * |panels| / across)
across = ceil(1.0 * |panels| / down)
# Long names stand above their rows, where they take none of the width.
names_above = y_is_named && y_letters * letter > 0.3 * width
row = larger(0.2, smaller(0.075 * |series_styles|, smaller(0.5, 4.4 / |y_names|))) + (names_above ? line : 0)
tall = y_is_named ? row * |y_names| : down > 1 ? 1.5 : narrow ? 1.8 : 2.5
y_room = letters(down * (fixed_height > 0 ? smaller(tall, fixed_height / 2 / down) : tall))
y_lines = lines(y_label, y_room)
left = 0.1 + y_lines * line + larger(names_above ? 0.2 : y_letters * letter + 0.1, 0.2)
right = x_is_named ? 0.1 : larger(0.1, x_letters * letter / 2)
gap = larger(0.2, 2 * right)
wide = (width - left - right - (across - 1) * gap) / across
# Names that do not fit side by side slant, as little as keeps them apart and on the picture.
# `slant` is the sine of their angle.
upright = x_is_named && (x_letters + 1) * letter > wide / |x_names|
slant = smaller(1, larger(0.45, line * |x_names| / wide))
do for [i = 1:upright ? |x_names| : 0] {
    reach = (left + (i - 0.5) * wide / |x_names| - 0.05) / (letter * larger(1, strlen(x_names[i])))
    slant = larger(slant, sqrt(larger(0, 1 - reach ** 2)))
}
tic_height = 0.1 + (upright ? x_letters * letter * slant + 0.04 : line)
panel_lines = 0
do for [p = 1:|panels|] {
    panel_lines = larger(panel_lines, lines(panels[p], letters(wide)))
}
top = 0.1 + lines(heading, letters(width - 0.2)) * line + (heading ne "" ? 0.06 : 0)
over = panel_lines * line + 0.04
bottom = key_height + lines(x_label, letters(width - left - right)) * line + 0.06
around = top + bottom + down * (over + tic_height)
if (fixed_height > 0) {
    tall = larger((fixed_height - around) / down, y_is_named ? (names_above ? 2 : 1) * line * |y_names| : 0.9)
}
height = around + down * tall
eval open_picture

# Where a value lies on an axis, from 0 to 1.
share(v, from, to, is_log) = is_log ? log(v / from) / log(to / from) : (v - from) / (to - from)
x_share(i) = share(x_tics[i], x_from, x_to, x_is_log)
y_share(i) = y_is_named ? 1 - share(y_tics[i], y_from, y_to, 0) : share(y_tics[i], y_from, y_to, y_is_log)
x_step = 1
y_step = 1
do for [i = 2:|x_tics|] {
    x_step = larger(x_step, ceil((upright ? 0.85 * line : x_is_named ? 0 : (x_letters + 0.7) * letter) / wide / (x_share(i) - x_share(i - 1))))
}
do for [i = 2:y_is_named ? 1 : |y_tics|] {
    y_step = larger(y_step, ceil(line / tall / (y_share(i) - y_share(i - 1))))
}

set xrange [x_from : x_to]
set yrange [y_is_named ? y_to : y_from : y_is_named ? y_from : y_to]
if (x_is_log) {
    set logscale x
}
if (y_is_log) {
    set logscale y
}
set xtics () scale x_is_named ? 0 : 0.6
set ytics () scale y_is_named ? 0 : 0.6
set for [i = 1:|x_tics|] xtics add ("" x_tics[i])
set for [i = 1:|y_tics|] ytics add ("" y_tics[i])
set pointintervalbox 0
unset key
unset xlabel
unset ylabel
if (is_turned) {
    set grid xtics noytics
}

# Each trace's part of the plot command. $1 is the place, and $2 the value.
name_share = names_above ? line * |y_names| / tall : 0
place(p) = floor(p + 0.5) + name_share / 2 + (1 - name_share) * (p - floor(p + 0.5))
half = 0.36 / |series_styles| * (1 - name_share)
base = is_turned ? (x_is_log ? x_from : 0) : (y_is_log ? y_from : 0)
far = is_turned ? y_to : x_to
pair(p, v) = is_turned ? v.":".p : p.":".v
at = pair("(place($1))", "2")
box(from, to) = at.":".pair("(place($1) - half):(place($1) + half)", from.":".to)
part(i, text) = sprintf(", data index %d ", i - 1).text
own(i) = sprintf(" ls %d ", 100 + styles[i])
# Among very many points, bars could not be told apart.
bars(i) = points_of[i] > 500 ? part(i, "using ".at." with points".own(i)."ps 0.3 * marks") : \
    part(i, "using ".at.":3:4 with ".(is_turned ? "x" : "y")."errorbars".own(i)."dt solid lw 0.9". \
    (points_of[i] > 100 ? " ps 0.5 * marks" : ""))
boxes(i, ends) = part(i, "using ".ends." with boxxyerror".own(i)."dt solid lw 0.8 fill solid 0.35")
spread(i) = sprintf("every %d::%d ", ceil(points_of[i] / 6.0), styles[i] % ceil(points_of[i] / 6.0))
joined(i, way) = part(i, "using ".at." with ".way.own(i))
drawn(i) = is_mark(draws[i]) ? part(i, "using ".at." with points ".mark_of(draws[i])) : \
    draws[i] eq "lines" ? joined(i, "lines").bars(i) : \
    draws[i] eq "fit" ? joined(i, "lines") : \
    draws[i] eq "steps" ? joined(i, "steps").part(i, spread(i)."using 1:2 with points".own(i)) : \
    draws[i] eq "bars" ? boxes(i, box("(base)", "2")).bars(i) : \
    draws[i] eq "distribution" ? boxes(i, box("5", "6")).bars(i) : \
    draws[i] eq "points" ? bars(i) : ""
behind(i) = draws[i] eq "band" ? part(i, "using ".pair("1", "2").":".pair("1:(far)", "3:4")." with boxxyerror ".band_fill) : \
    draws[i] eq "rule" ? part(i, "using ".pair("1", "2").":".pair("(far - $1)", "(0)")." with vectors nohead ".rule_line) : ""

set multiplot
do for [p = 1:|panels|] {
    unset label
    unset arrow
    unset object
    x0 = left + (p - 1) % across * (wide + gap)
    y0 = height - top - (p - 1) / across * (over + tall + tic_height) - over - tall
    set lmargin at screen x0 / width
    set rmargin at screen (x0 + wide) / width
    set bmargin at screen y0 / height
    set tmargin at screen (y0 + tall) / height
    set label wrap(panels[p], letters(wide)) center \
        at screen (x0 + wide / 2) / width, (y0 + tall + over - line / 2) / height
    do for [i = 1:|x_tics|:x_step] {
        if (upright) {
            set label x_names[i] right rotate by asin(slant) * 180 / pi at graph x_share(i), screen (y0 - 0.06) / height
        } else {
            set label x_names[i] center at graph x_share(i), screen (y0 - 0.06 - line / 2) / height
        }
    }
    do for [i = 1:|y_tics|:y_step] {
        if (names_above) {
            set label y_names[i] left front at graph 0.01, first i - 0.5 + name_share * 0.55
        }
        if (!names_above && (p - 1) % across == 0) {
            set label y_names[i] right at screen (x0 - 0.08) / width, graph y_share(i)
        }
        if (y_is_named && i % 2) {
            set object rectangle from graph 0, first i - 0.5 to graph 1, first i + 0.5 \
                fc rgb "#F1F3F6" fill solid noborder behind
        }
    }
    if (has_diagonal) {
        set arrow from graph 0, 0 to graph 1, 1 nohead lc rgb grey dt (6, 4)
    }
    if (!is_turned && !y_is_log && y_from < -0.1 * y_to && y_to > 0) {
        set arrow from graph 0, first 0 to graph 1, first 0 nohead lc rgb grey
    }
    if (is_turned && !x_is_log && x_from < -0.1 * x_to && x_to > 0) {
        set arrow from first 0, graph 0 to first 0, graph 1 nohead lc rgb grey
    }
    if (p == 1) {
        set label wrap(heading, letters(width - 0.2)) center at screen 0.5, 1 - (0.06 + line / 2) / height
        set label wrap(x_label, letters(width - left - right)) center \
            at screen (left + width - right) / 2 / width, (bottom - line / 2) / height
        set label wrap(y_label, y_room) center rotate by 90 \
            at screen (0.04 + line / 2) / width, (bottom + tic_height + height - top - over) / 2 / height
        do for [k = 1:keys] {
            i = in_key[k]
            x = (width - ceil(1.0 * keys / key_rows) * key_width) / 2 + (k - 1) / key_rows * key_width + 0.04
            y = (key_height - line * 0.7 - (k - 1) % key_rows * (key_lines * line + 0.015)) / height
            ends = sprintf("from screen %f, %f to screen %f, %f ", x / width, y, (x + 0.3) / width, y)
            set label wrap(titles[i], key_letters) left at screen (x + sample) / width, y
            if (draws[i] eq "band" || draws[i] eq "rule") {
                eval "set arrow ".ends."nohead ".(draws[i] eq "rule" ? rule_line : "lw 6 lc rgb '#F0E442'")
                continue
            }
            if (draws[i] eq "lines" || draws[i] eq "steps") {
                eval "set arrow ".ends."nohead".own(i)
            }
            eval sprintf("set label '' front at screen %f, %f point ", (x + 0.15) / width, y). \
                (is_mark(draws[i]) ? mark_of(draws[i]) : own(i))
        }
    }
    command = ""
    do for [i = 1:series] {
        command = panel_of[i] == p ? behind(i).command.drawn(i) : command
    }
    eval "plot NaN".command
}
unset multiplot

unset output
}
