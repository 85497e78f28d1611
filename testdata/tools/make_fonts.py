"""Writes the example's fonts, both drawn from the table below. Needs fonttools and Pillow."""

from pathlib import Path

from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from PIL import Image

FONTS = Path(__file__).resolve().parent.parent / "Content" / "Fonts"

# Each line is a character, the row it starts on, and its rows. Rows 0 to 6 lie above the baseline.
GLYPHS = r"""
! 0 # # # # # . #
" 0 #.# #.#
# 1 .#.#. ##### .#.#. ##### .#.#.
$ 0 ..#.. .#### #.#.. .###. ..#.# ####. ..#..
% 0 ##..# ##..# ...#. ..#.. .#... #..## #..##
& 0 .##.. #..#. #..#. .##.. #..## #..#. .##.#
' 0 # #
( 0 .# #. #. #. #. #. #. .#
) 0 #. .# .# .# .# .# .# #.
* 0 #.# .#. #.#
+ 1 ..#.. ..#.. ##### ..#.. ..#..
, 6 .# #.
- 3 ####
. 6 #
/ 0 ..# ..# .#. .#. .#. #.. #..
0 0 .##. #..# #..# #.## ##.# #..# .##.
1 0 ..#. .##. ..#. ..#. ..#. ..#. .###
2 0 ###. ...# ...# .##. #... #... ####
3 0 ###. ...# ...# .##. ...# ...# ###.
4 0 #..# #..# #..# #### ...# ...# ...#
5 0 #### #... #... ###. ...# ...# ###.
6 0 .##. #... #... ###. #..# #..# .##.
7 0 #### ...# ...# ..#. .#.. .#.. .#..
8 0 .##. #..# #..# .##. #..# #..# .##.
9 0 .##. #..# #..# .### ...# ...# .##.
: 2 # . . . #
; 2 .# .. .. .. .# #.
< 1 ..# .#. #.. .#. ..#
= 2 #### .... ####
> 1 #.. .#. ..# .#. #..
? 0 ###. ...# ...# .##. .#.. .... .#..
@ 0 .####. #....# #.##.# #.##.# #.###. #..... .####.
A 0 .##. #..# #..# #..# #### #..# #..#
B 0 ###. #..# #..# ###. #..# #..# ###.
C 0 .### #... #... #... #... #... .###
D 0 ###. #..# #..# #..# #..# #..# ###.
E 0 #### #... #... ###. #... #... ####
F 0 #### #... #... ###. #... #... #...
G 0 .### #... #... #.## #..# #..# .###
H 0 #..# #..# #..# #### #..# #..# #..#
I 0 ### .#. .#. .#. .#. .#. ###
J 0 ..## ...# ...# ...# ...# #..# .##.
K 0 #..# #..# #.#. ##.. #.#. #..# #..#
L 0 #... #... #... #... #... #... ####
M 0 #...# ##.## #.#.# #...# #...# #...# #...#
N 0 #..# ##.# ##.# #.## #.## #..# #..#
O 0 .##. #..# #..# #..# #..# #..# .##.
P 0 ###. #..# #..# #..# ###. #... #...
Q 0 .##. #..# #..# #..# #..# #..# .##. ...#
R 0 ###. #..# #..# #..# ###. #..# #..#
S 0 .### #... #... .##. ...# ...# ###.
T 0 ##### ..#.. ..#.. ..#.. ..#.. ..#.. ..#..
U 0 #..# #..# #..# #..# #..# #..# .##.
V 0 #...# #...# #...# #...# .#.#. .#.#. ..#..
W 0 #...# #...# #...# #...# #.#.# ##.## #...#
X 0 #..# #..# #..# .##. #..# #..# #..#
Y 0 #...# #...# #...# .###. ..#.. ..#.. ..#..
Z 0 #### ...# ..#. .#.. #... #... ####
[ 0 ## #. #. #. #. #. #. ##
\ 0 #.. #.. .#. .#. .#. ..# ..#
] 0 ## .# .# .# .# .# .# ##
^ 0 .#. #.#
_ 7 #####
` 0 #. .#
a 2 .### #..# #..# #.## .#.#
b 0 #... #... ###. #..# #..# #..# ###.
c 2 .## #.. #.. #.. .##
d 0 ...# ...# .### #..# #..# #..# .###
e 2 .##. #..# #### #... .###
f 0 .## #.. ### #.. #.. #.. #..
g 2 .### #..# #..# #..# .### ...# .##.
h 0 #... #... ###. #..# #..# #..# #..#
i 0 # . # # # # #
j 0 .# .. .# .# .# .# .# .# #.
k 0 #... #... #..# #.#. ##.. #.#. #..#
l 0 #. #. #. #. #. #. .#
m 2 ####. #.#.# #.#.# #.#.# #.#.#
n 2 ###. #..# #..# #..# #..#
o 2 .##. #..# #..# #..# .##.
p 2 ###. #..# #..# #..# ###. #... #...
q 2 .### #..# #..# #..# .### ...# ...#
r 2 #.# ##. #.. #.. #..
s 2 .### #... .##. ...# ###.
t 1 #.. ### #.. #.. #.. .##
u 2 #..# #..# #..# #..# .###
v 2 #...# #...# .#.#. .#.#. ..#..
w 2 #.#.# #.#.# #.#.# #.#.# .#.#.
x 2 #..# #..# .##. #..# #..#
y 2 #..# #..# #..# #..# .### ...# .##.
z 2 #### ...# .##. #... ####
{ 0 .## .#. .#. #.. .#. .#. .#. .##
| 0 # # # # # # # #
} 0 ##. .#. .#. ..# .#. .#. .#. ##.
~ 3 .#.# #.#.
é -1 ..#. .#.. .... .##. #..# #### #... .###
ü 0 #..# .... #..# #..# #..# #..# .###
"""
UNIT = 128  # Font units a pixel, so that the em is 8 pixels: Size 6.


def dots(top, rows):
    return [(x, top + y) for y, row in enumerate(rows) for x, dot in enumerate(row) if dot == "#"]


glyphs = {" ": (2, [])}
for line in GLYPHS.strip().splitlines():
    character, top, *rows = line.split()
    glyphs[character] = (len(rows[0]), dots(int(top), rows))


def write_truetype():
    box = (4, dots(0, ["####"] + ["#..#"] * 5 + ["####"]))
    named = {".notdef": box} | {f"uni{ord(c):04X}": glyph for c, glyph in glyphs.items()}
    outlines, metrics = {}, {}
    for name, (width, points) in named.items():
        pen = TTGlyphPen(None)
        for x, y in points:
            left, bottom = x * UNIT, (6 - y) * UNIT
            pen.moveTo((left, bottom))
            pen.lineTo((left, bottom + UNIT))
            pen.lineTo((left + UNIT, bottom + UNIT))
            pen.lineTo((left + UNIT, bottom))
            pen.closePath()
        outlines[name] = pen.glyph()
        metrics[name] = ((width + 1) * UNIT, min((x for x, _ in points), default=0) * UNIT)
    font = FontBuilder(8 * UNIT)
    font.updateHead(created=3881520000, modified=3881520000)
    font.font.recalcTimestamp = False
    font.setupGlyphOrder(list(named))
    font.setupCharacterMap({ord(c): f"uni{ord(c):04X}" for c in glyphs})
    font.setupGlyf(outlines)
    font.setupHorizontalMetrics(metrics)
    font.setupHorizontalHeader(ascent=8 * UNIT, descent=-2 * UNIT)
    font.setupNameTable(
        {"familyName": "Pebble Pixel", "styleName": "Regular", "psName": "PebblePixel-Regular"}
    )
    font.setupOS2(usWinAscent=8 * UNIT, usWinDescent=2 * UNIT, fsType=0, fsSelection=0x40)
    font.setupPost(keepGlyphNames=False)
    font.save(FONTS / "Pebble.ttf")


def write_sheet():
    """Gold letters at twice the size with a soft shadow, in cells parted by magenta."""
    sheet = Image.new("RGBA", (16 * 16 + 1, 6 * 22 + 1), (255, 0, 255, 255))
    for index in range(95):
        width, points = glyphs[chr(32 + index)]
        left, top = 1 + index % 16 * 16, 1 + index // 16 * 22
        sheet.paste((0, 0, 0, 0), (left, top, left + 2 * width + 2, top + 20))
        for shadow in (1, 0):
            for x, y in points:
                colour = (40, 20, 0, 160) if shadow else (255, 240 - 14 * y, 60, 255)
                x, y = left + 2 * x + shadow, top + 2 * y + shadow
                sheet.paste(colour, (x, y, x + 2, y + 2))
    sheet.save(FONTS / "Score.png", optimize=True)


write_truetype()
write_sheet()
