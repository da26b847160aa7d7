"""ImageDecoder on one lossless format. test_image_decoder.py has the others."""

import numpy as np

from sweep import Case, sweep


@sweep("ImageDecoder")
def image_decoder(make):
    rgb = make.any("uint8", (3, 5, 3))
    stream = np.frombuffer(b"P6 5 3 255\n" + rgb.tobytes(), np.uint8)
    yield Case([stream], rgb)
    yield Case([stream], rgb[..., ::-1], pixel_format="BGR")
    yield Case([stream], np.round(rgb @ [[0.299], [0.587], [0.114]]), pixel_format="Grayscale")
    yield Case([stream[:-1]], np.zeros((0, 0, 3)))
    yield Case([stream[:0]], np.zeros((0, 0, 1)), pixel_format="Grayscale")
