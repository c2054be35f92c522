"""The wheel's scull-read-picture, on Pillow. api/cli/pictures/read.cc says what it must do."""

import struct
import sys


def read(most_pixels: int) -> None:
    # Here, so that its absence is reported like any other failure.
    from PIL import Image, ImageOps, PngImagePlugin

    Image.MAX_IMAGE_PIXELS = None
    PngImagePlugin.MAX_TEXT_CHUNK = PngImagePlugin.MAX_TEXT_MEMORY  # editors leave long histories
    image: Image.Image = Image.open(sys.stdin.buffer)
    if image.height * image.width > most_pixels:
        size = f"{image.height} high and {image.width} wide"
        raise ValueError(f"it is {size}, and the limit is {most_pixels} pixels")
    if image.mode == "F" or (image.mode == "I" and image.format != "PNG"):
        raise ValueError("its samples are not of 8 or 16 unsigned bits; give it as a .npy file")
    # Pillow would also follow an orientation in XMP or in a PNG's text, which OpenCV does not.
    image = image.copy()
    image.info = {key: image.info[key] for key in ("exif", "transparency") if key in image.info}
    ImageOps.exif_transpose(image, in_place=True)
    if image.mode.startswith("I"):  # Pillow would clip these, where the toolkits keep the high byte
        image = Image.frombytes("L", image.size, image.convert("I").tobytes("raw", "I;16B")[::2])
    if image.has_transparency_data:
        white = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(white, image.convert("RGBA"))
    pixels = image.convert("RGB").tobytes()
    sys.stdout.buffer.writelines([struct.pack("qq", image.height, image.width), pixels])


if __name__ == "__main__":
    try:
        read(int(sys.argv[1]))
    except Exception as error:
        sys.exit(str(error))
