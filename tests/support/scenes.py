"""Drawings that a picture model recognises. They use no font, so that every machine draws the same pixels."""

from PIL import Image, ImageDraw

from tests.support.media import make_video

SCENE_SECONDS = 2
_SIZE = (320, 240)


def draw_house():
    image = Image.new("RGB", _SIZE, "skyblue")
    pen = ImageDraw.Draw(image)
    pen.rectangle((0, 190, 320, 240), "forestgreen")
    pen.rectangle((90, 110, 230, 205), "wheat")
    pen.polygon([(75, 110), (160, 40), (245, 110)], "firebrick")
    pen.rectangle((145, 150, 175, 205), "saddlebrown")
    for left in (103, 190):
        pen.rectangle((left, 130, left + 27, 157), "lightblue", "black")
    return image


def draw_chessboard():
    image = Image.new("RGB", _SIZE, "saddlebrown")
    pen = ImageDraw.Draw(image)
    for row in range(8):
        for column in range(8):
            left, top = 48 + 28 * column, 8 + 28 * row
            pen.rectangle((left, top, left + 27, top + 27), "black" if (row + column) % 2 else "white")
    return image


def draw_smiley():
    image = Image.new("RGB", _SIZE, "white")
    pen = ImageDraw.Draw(image)
    pen.ellipse((60, 20, 260, 220), "gold", "black", 4)
    for left in (115, 185):
        pen.ellipse((left, 75, left + 20, 110), "black")
    pen.arc((100, 90, 220, 190), 20, 160, "black", 8)
    return image


SCENES = {"a house with a red roof": draw_house, "a chessboard": draw_chessboard, "a yellow smiley face": draw_smiley}


def make_scenes_video(path, **options):
    pictures = [draw() for draw in SCENES.values()]
    seconds = len(pictures) * SCENE_SECONDS
    return make_video(path, seconds=seconds, draw=lambda time: pictures[int(time // SCENE_SECONDS)], **options)
