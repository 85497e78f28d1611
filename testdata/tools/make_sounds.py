"""Synthesises the example's sounds and music. Needs FFmpeg for the music."""

import struct
import subprocess
from math import exp, sin, tau
from pathlib import Path

CONTENT = Path(__file__).resolve().parent.parent / "Content"
RATE = 22050


def chunk(name, body):
    return name + struct.pack("<I", len(body)) + body


def wav(samples, loop=None):
    chunks = chunk(b"fmt ", struct.pack("<HHIIHH", 1, 1, RATE, 2 * RATE, 2, 16))
    chunks += chunk(b"data", b"".join(struct.pack("<h", round(s * 32767)) for s in samples))
    if loop:
        header = struct.pack("<9I", 0, 0, 10**9 // RATE, 60, 0, 0, 0, 1, 0)
        chunks += chunk(b"smpl", header + struct.pack("<6I", 0, 0, loop[0], loop[1] - 1, 0, 0))
    return chunk(b"RIFF", b"WAVE" + chunks)


def pluck(semitone, seconds):
    hertz = 440 * 2 ** (semitone / 12)
    times = [frame / RATE for frame in range(round(seconds * RATE))]
    envelope = [min(t * 400, 1, (seconds - t) * 100) * exp(-8 * t) for t in times]
    waves = [0.4 * sin(tau * hertz * t) + 0.1 * sin(2 * tau * hertz * t) for t in times]
    return [level * wave for level, wave in zip(envelope, waves)]


def engine(frame):
    """A hum that swells for 2,205 frames and then repeats every 4,410."""
    t = frame / RATE
    hum = sum(sin(tau * 70 * harmonic * t) / harmonic for harmonic in (1, 2, 3, 5))
    return min(frame / 2205, 1) * 0.25 * hum * (1 + 0.2 * sin(tau * 15 * t))


def bell(semitone, seconds, decay):
    hertz = 440 * 2 ** (semitone / 12)
    for frame in range(round(seconds * RATE)):
        t = frame / RATE
        wave = sin(tau * hertz * t + 0.8 * exp(-9 * t) * sin(2 * tau * hertz * t))
        yield min(t * 300, 1, (seconds - t) * 20) * exp(-decay * t) * wave


def play(seconds, notes):
    """Mixes (start, level, samples). What rings past the end comes round to the start."""
    mix = [0] * round(seconds * RATE)
    for start, level, samples in notes:
        for frame, sample in enumerate(samples, round(start * RATE)):
            mix[frame % len(mix)] += level * sample
    return mix


def evening():
    chords = [(-9, -2, 3, 7), (-12, -5, 0, 3), (-16, -9, -4, 0), (-14, -7, -2, 2)]
    for bar, chord in enumerate(chords):
        yield 4 * bar, 0.2, bell(chord[0] - 12, 4, 0.7)
        for beat, note in enumerate((0, 1, 2, 3, 2, 3, 1, 2)):
            yield 4 * bar + beat / 2, 0.11, bell(chord[note], 2.5, 1.8)


(CONTENT / "Audio/Chime.wav").write_bytes(wav(play(0.6, [(0, 0.3, bell(15, 0.5, 9)), (0.06, 0.3, bell(22, 0.54, 8))])))
(CONTENT / "Audio/Step.wav").write_bytes(wav(play(0.08, [(0, 0.3, bell(-20, 0.08, 50))])))
song = ["ffmpeg", "-v", "error", "-y", "-i", "-", "-bitexact", "-q:a", "1", CONTENT / "Music/Evening.ogg"]
subprocess.run(song, input=wav(play(16, evening())), check=True)
(CONTENT / "Sounds/Coin.wav").write_bytes(wav(pluck(10, 0.07) + pluck(17, 0.28)))
(CONTENT / "Sounds/Engine.wav").write_bytes(wav(map(engine, range(6615)), loop=(2205, 6615)))
tune = [sample for note in (-9, -5, -2, 3, 0, -2, -5, -7) for sample in pluck(note, 0.25)]
flac = ["ffmpeg", "-v", "error", "-y", "-i", "-", "-bitexact", CONTENT / "Music/Theme.flac"]
subprocess.run(flac, input=wav(tune), check=True)
