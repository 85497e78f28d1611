"""Draws the sample game's sky and sprites, and carves its island. Needs Pillow and NumPy."""

import random
from math import cos, sin, tau
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

CONTENT = Path(__file__).resolve().parent.parent / "Content"
random.seed(7)


def save(name, pixels):
    Image.fromarray(np.clip(pixels, 0, 255).round().astype(np.uint8)).save(CONTENT / name, optimize=True)


def white(alpha):
    return np.dstack([np.full(alpha.shape, 255.0)] * 3 + [255 * alpha])


def sky():
    y, x = np.mgrid[0:360, 0:640]
    stops = [0, 120, 230, 310, 360]
    colours = np.array([(16, 18, 58), (52, 44, 118), (150, 84, 150), (250, 146, 128), (255, 200, 140)])
    pixels = np.dstack([np.interp(y, stops, colours[:, channel]) for channel in range(3)])
    moon = np.hypot(x - 540, y - 74)
    pixels += np.exp(-moon / 46)[..., None] * (70, 62, 56)
    disc = np.clip(26 - moon, 0, 1) * np.clip(np.hypot(x - 529, y - 67) - 22, 0.08, 1)
    pixels += disc[..., None] * ((255, 246, 222) - pixels)
    for _ in range(150):
        at, light = (random.randrange(640), random.triangular(0, 220, 0)), random.uniform(40, 170)
        pixels += light * np.exp(-2 * ((x - at[0]) ** 2 + (y - at[1]) ** 2))[..., None]
    return pixels


def cloud():
    y, x = np.mgrid[0:80, 0:256]
    puffs = [(48, 50, 17), (82, 42, 25), (124, 35, 30), (166, 44, 23), (204, 51, 16)]
    inside = np.max([radius - np.hypot((x - cx) / 1.3, y - cy) for cx, cy, radius in puffs], axis=0)
    return white(np.clip(inside / 2, 0, 1) * np.clip((68 - y) / 34, 0, 1))


def star():
    corners = lambda size: [
        (256 + sin(tau * i / 10) * size * (1, 0.52)[i % 2], 270 - cos(tau * i / 10) * size * (1, 0.52)[i % 2])
        for i in range(10)
    ]
    layers = []
    for size, colour in (250, (255, 170, 40)), (205, (255, 222, 90)), (110, (255, 250, 205)):
        mask = Image.new("L", (512, 512))
        ImageDraw.Draw(mask).polygon(corners(size), 255)
        rounded = mask.filter(ImageFilter.GaussianBlur(12)).point(lambda it: 255 * (it > 127))
        layers.append((np.array(rounded.resize((64, 64), Image.LANCZOS)) / 255, colour))
    pixels = np.zeros((64, 64, 3)) + layers[0][1]
    for alpha, colour in layers[1:]:
        pixels += alpha[..., None] * (colour - pixels)
    return np.dstack([pixels, 255 * layers[0][0]])


def halo():
    y, x = np.mgrid[0:64, 0:64]
    return white(np.clip(1 - np.hypot(x - 31.5, y - 31.5) / 32, 0, 1) ** 2)


FACES = []
GRASS, LEAVES, EARTH, ROCK = (0.36, 0.68, 0.36), (0.16, 0.52, 0.42), (0.56, 0.36, 0.26), (0.46, 0.42, 0.54)


def lathe(middle, sides, rings, roughness):
    """Turns rings of (radius, height, colour), from the top down, about a vertical axis."""
    turn = random.uniform(0, tau)

    def ring(index, radius, height):
        for side in range(sides):
            angle = turn + tau * (side + index / 2) / sides
            reach = radius * (1 + random.uniform(-roughness, roughness))
            drop = random.uniform(0, 3 * roughness) if height < -0.1 and radius else 0
            yield middle[0] + reach * sin(angle), height - drop, middle[1] + reach * cos(angle)

    points = [list(ring(index, radius, height)) for index, (radius, height, _) in enumerate(rings)]
    for upper, lower, (_, _, colour) in zip(points, points[1:], rings[1:]):
        for side in range(sides):
            after = (side + 1) % sides
            for face in (upper[side], lower[side], upper[after]), (upper[after], lower[side], lower[after]):
                shade = random.uniform(0.93, 1.07)
                if len(set(face)) == 3:
                    FACES.append((face, [channel * shade for channel in colour]))


def island():
    top = [(radius, 0, GRASS) for radius in (0, 1.2, 2.3, 3.4, 4.5)]
    below = [(4.65, -0.2, GRASS), (4.3, -0.7, EARTH), (3.4, -1.5, EARTH), (1.9, -2.5, ROCK), (0, -3.6, ROCK)]
    lathe((0, 0), 18, top + below, 0.035)
    for angle, size in (112, 0.8), (135, 1.1), (152, 0.7), (205, 1.0), (226, 1.25), (250, 0.8):
        at = 4.0 * sin(tau * angle / 360), 4.0 * cos(tau * angle / 360)
        lathe(at, 5, [(0.09 * size, 0.5 * size, EARTH), (0.12 * size, 0, EARTH)], 0)
        for tier in range(3):
            foot, radius = (0.35 + 0.42 * tier) * size, (0.6 - 0.14 * tier) * size
            lathe(at, 7, [(0, foot + 0.75 * size, LEAVES), (radius, foot, LEAVES)], 0.08)
    for angle, size in (38, 0.26), (46, 0.15), (84, 0.3), (178, 0.38), (186, 0.2), (290, 0.3), (335, 0.17):
        at = 4.1 * sin(tau * angle / 360), 4.1 * cos(tau * angle / 360)
        lathe(at, 5, [(0, size, ROCK), (0.8 * size, 0.7 * size, ROCK), (1.1 * size, 0, ROCK)], 0.15)
    numbers = lambda values: " ".join(f"{value:.2f}".rstrip("0").rstrip(".") for value in values)
    lines = [f"v {numbers([*corner, *colour])}" for face, colour in FACES for corner in face]
    lines += ["s off"] + [f"f {3 * i + 1} {3 * i + 2} {3 * i + 3}" for i in range(len(FACES))]
    (CONTENT / "Models/Island.obj").write_text("\n".join(lines) + "\n")


for name, pixels in ("Sky", sky()), ("Cloud", cloud()), ("Star", star()), ("Halo", halo()):
    save(f"Sprites/{name}.png", pixels)
island()
