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
