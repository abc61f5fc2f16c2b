"""What a camera and its software do to the light: exposure, tone, blur, noise, seams and blanked poles."""

import string

import cv2
import numpy as np

from roomshape.geometry.sphere import Floats, Pixels
from roomshape.synthesis.dice import Dice


def _haze(image: Floats, cells: int) -> Floats:
    """A very wide blur."""
    height, width = image.shape[:2]
    small = cv2.resize(
        image[::2, ::2], (cells, max(cells * height // width, 2)), interpolation=cv2.INTER_AREA
    )
    return np.asarray(cv2.resize(cv2.GaussianBlur(small, (0, 0), 1.5), (width, height)))


def expose(radiance: Floats, dice: Dice) -> Pixels:
    """Linear RGB to display RGB."""
    brightness = np.log(radiance[..., 1] + 0.003)
    middle = radiance[len(radiance) // 5 : -len(radiance) // 5 : 4, ::4].reshape(-1, 3)
    level = np.exp(np.log(middle + 0.003).mean(axis=0))
    warmth = dice.gauss(0.11, 0.13)
    cast = np.exp([warmth, dice.gauss(0, 0.03), -1.7 * warmth])
    gain = cast * (level[1] / level) ** dice.uniform(0, 0.5) * dice.around(0.24, 0.09, 0.07, 0.6) / level[1]
    # Merged exposures flatten the differences between large areas.
    local = np.exp((np.log(level[1]) - _haze(brightness, 24)) * dice.uniform(0, 0.5))
    # Real light is never as even as ours: broad patches stand in for reflections and stains.
    patches = np.random.default_rng(dice.getrandbits(32)).normal(0, dice.uniform(0, 0.13), (7, 13))
    patches[:, -1] = patches[:, 0]
    local *= np.exp(cv2.resize(patches.astype(np.float32), local.shape[::-1], interpolation=cv2.INTER_CUBIC))
    grey = np.full((3, 3), 1 / 3)
    saturation = dice.around(1.08, 0.16, 0.5, 1.5) * dice.chance(0.99)
    mix = (grey + (np.eye(3) - grey) * saturation) * gain
    light = np.asarray(cv2.transform(radiance, mix)) * local[..., None]
    light += _haze(np.minimum(light, 8), 48) * np.float32(dice.spread(0.003, 0.04))
    steps = np.linspace(0, 4, 1021) ** 2
    shoulder = dice.spread(1.0, 3.2)
    tone = (steps / (1 + steps**shoulder) ** (1 / shoulder)) ** (1 / dice.uniform(1.7, 2.3))
    tone += (tone**2 * (3 - 2 * tone) - tone) * dice.uniform(0, 0.8)
    index = (np.sqrt(np.clip(light, 0, 16)) * 255).astype(np.int16)
    return np.asarray((np.clip(tone * 1.02, 0, 1) * 255).astype(np.uint8)[index])


def degrade(rgb: Pixels, dice: Dice) -> Pixels:
    softness_px = dice.spread(0.3, 0.7)
    blurred = cv2.GaussianBlur(rgb, (0, 0), softness_px)
    sharpening = dice.pick({-1.0: 4, 0.0: 4, dice.uniform(0.3, 1.2): 2})
    image = cv2.addWeighted(rgb, 1 + sharpening, blurred, -sharpening, 0)
    noise = np.random.default_rng(dice.getrandbits(32)).standard_normal(rgb.shape[:2], np.float32)
    image = np.clip(image + (noise * dice.spread(0.2, 2.5))[..., None], 0, 255).astype(np.uint8)
    encoded = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, dice.randint(65, 98)])[1]
    return np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR), np.uint8)


def stitch(rgb: Pixels, dice: Dice) -> Pixels:
    """A panorama's own faults."""
    rgb, (height, width) = rgb.copy(), rgb.shape[:2]
    if dice.chance(0.2):
        start = dice.randrange(width // 2)
        half = np.s_[:, start : start + width // 2]
        rgb[half] = np.clip(rgb[half] * np.float32(dice.uniform(0.93, 1.07)), 0, 255)
    for pole, probability in ((rgb[::-1], 0.45), (rgb, 0.12)):
        if dice.chance(probability):
            rows = round(height * dice.spread(0.03, 0.21))
            style = dice.pick({"black": 3, "smear": 3, "logo": 2, "ball": 2})
            if style == "smear":
                pole[:rows] = cv2.blur(pole[rows : rows + 1], (width // 12, 1))
            elif style == "ball":
                pole[:rows] = cv2.resize(np.ascontiguousarray(pole[rows:]), (width, rows))
            else:
                pole[:rows] = [dice.randrange(256) for _ in range(3)] if style == "logo" else 0
                if style == "logo":
                    band = np.ascontiguousarray(pole[:rows])
                    text = "".join(dice.choices(string.ascii_letters + "   ", k=120))
                    ink = [dice.choice([20, 235])] * 3
                    cv2.putText(band, text, (0, rows * 3 // 4), cv2.FONT_HERSHEY_SIMPLEX, rows / 45, ink, 2)
                    pole[:rows] = band
    return rgb
