"""What the exercises of lesson 7 expect of a picture, and of the numbers in the text beside it."""

import base64
import io
import re

from mcplings.checking import show, tagged
from PIL import Image

NUMBER = r"-?\d+(?:\.\d+)?"
WRAP = tagged(
    "base64_as_text",
    'return Image(data=buffer.getvalue(), format="png") with the text: a host draws only an image block',
)
SAVE = tagged(
    "reads_from_the_end_of_the_buffer",
    'save with format="png", and give Image the bytes of buffer.getvalue(); it does the base64 itself',
)
FRESH = tagged(
    "pyplot_keeps_its_figure",
    "make a new Figure() in each call; pyplot's plt.plot draws on top of what the last call left",
)


def numbers_in(text):
    return [float(number) for number in re.findall(NUMBER, text.replace("−", "-"))]


def expect_png(call):
    """The size and pixels of the call's first picture."""
    call.expect_success()
    images = [block for block in call.content if block.get("type") == "image"]
    call.expect(images, "an image block among the content", WRAP)
    kind = images[0].get("mimeType")
    call.expect(kind == "image/png", 'the mimeType "image/png"', WRAP, f"an image with the mimeType {show(kind)}")
    try:
        data = base64.b64decode(str(images[0].get("data")))
        with Image.open(io.BytesIO(data), formats=["PNG"]) as picture:
            return picture.size, picture.convert("RGBA").tobytes()
    except (ValueError, OSError, SyntaxError, Image.DecompressionBombError):
        received = f"an image block whose data is not a PNG: {show(str(images[0].get('data'))[:40])}"
        raise call.failure("a PNG that decodes", SAVE, received) from None


def expect_another_picture(before, call, next_step):
    call.expect(
        expect_png(call) != expect_png(before),
        tagged("draws_nothing", "a different picture"),
        next_step,
        "the same picture as before",
    )


def expect_the_same_picture(before, call):
    call.expect(
        expect_png(call) == expect_png(before),
        tagged("one_picture_for_all_calls", "the same picture as the first time"),
        FRESH,
        "another picture",
    )
