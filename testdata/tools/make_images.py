"""Draws the example's pictures. Needs Pillow."""

from math import hypot, sin, tau
from pathlib import Path

from PIL import Image

CONTENT = Path(__file__).resolve().parent.parent / "Content"


def draw(name, side, pixel):
    image = Image.new("RGBA", (side, side))
    image.putdata([tuple(round(c) for c in pixel(x, y)) for y in range(side) for x in range(side)])
    image.save(CONTENT / name, optimize=True)


def ground(x, y):
    shade = 0.8 + 0.1 * sin(tau * x / 32 + 2 * sin(tau * y / 64)) + 0.1 * sin(tau * y / 16)
    return 150 * shade, 110 * shade, 70 * shade, 255


def coin(x, y):
    """On magenta, which the build makes transparent."""
    distance = hypot(x - 15.5, y - 15.5)
    if distance > 14:
        return 255, 0, 255, 255
    return (200, 140, 20, 255) if distance > 11 else (255, 225 - 2 * (x + y - 8), 60, 255)


def glow(x, y):
    return 120, 200, 255, 255 * max(0, 1 - hypot(x - 31.5, y - 31.5) / 32) ** 2


draw("Textures/Ground.png", 128, ground)
draw("Sprites/Coin.png", 32, coin)
draw("Sprites/Glow.png", 64, glow)
