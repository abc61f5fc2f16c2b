"""From a file to pixels and the camera that took them."""

from roomshape.capture.decode import IMAGE_SUFFIXES, ImageSource, image_size, read_image
from roomshape.capture.intake import Capture, check_options, open_capture
from roomshape.capture.judgement import Judge, Judgement
from roomshape.capture.screening import refuse_outdoors

__all__ = [
    "IMAGE_SUFFIXES",
    "Capture",
    "ImageSource",
    "Judge",
    "Judgement",
    "check_options",
    "image_size",
    "open_capture",
    "read_image",
    "refuse_outdoors",
]
