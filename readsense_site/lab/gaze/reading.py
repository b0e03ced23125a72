"""An uploaded file as gaze recordings, word boxes or the picture of a text."""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from django.template.defaultfilters import pluralize

from analytics import formats
from analytics.errors import InputError
from analytics.formats.content import read_start
from analytics.gaze.recording import GazeRecording
from analytics.gaze.storage import save_recording
from readsense_site.lab.gaze import stimuli
from readsense_site.lab.kinds import Found, Json, MappingNeededError, Material
from readsense_site.lab.models import Picture, Upload, WordBoxes

# TIFF too, so that it is refused as a picture that browsers cannot show.
PICTURE_START = re.compile(rb"(?s)\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF.{4}WEBP|BM.{4}\0{4}|II\*\0|MM\0\*")
PICTURE_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP")
MAX_PICTURE_SIDE_PX = 16_384
TOO_LARGE_PICTURE = f"The picture has more than {MAX_PICTURE_SIDE_PX:,} pixels a side, or 178 million in all."


def is_plainly_gaze(path: Path) -> bool:
    """From its first bytes, which spares the other kinds from reading a large file whole."""
    from analytics.formats.gaze import eyelink

    return eyelink.is_asc(start := read_start(path)) or eyelink.is_edf(start) or _is_picture(start)


def read(path: Path, mapping: Json | None) -> Sequence[Found] | Material:
    from analytics.formats.word_boxes import are_box_columns, is_ias

    if _is_picture(read_start(path)):
        return _picture(path)
    if is_ias(path):
        return _word_boxes(path)
    try:
        columns = None if mapping is None else formats.ColumnMapping.from_json(mapping)
        return [_found(recording) for recording in formats.read_all_gaze(path, columns)]
    except formats.MappingNeededError as error:
        if mapping is None and are_box_columns(error.columns):
            return _word_boxes(path)
        raise MappingNeededError(str(error), error.columns, error.preview) from error


def _found(recording: GazeRecording) -> Found:
    duration_s = recording.duration_ms / 1000
    save = partial(save_recording, recording)
    return Found(recording.participant, save, recording.format, recording.rate_hz, duration_s)


def _word_boxes(path: Path) -> Material:
    from analytics.gaze.layout import Layout

    texts = formats.read_word_boxes(path)
    for text in texts.values():
        Layout.of(text.boxes)  # Refuse here what would otherwise fail every recording that shows it

    rows = [
        {"name": name, "boxes": text.boxes.tolist(), "words": text.words, "word_count": len(text.words)}
        for name, text in texts.items()
    ]
    count = sum(len(text.words) for text in texts.values())
    of_texts = f" of {len(texts):,} texts" if len(texts) > 1 else ""
    return Material(f"{count:,} word box{pluralize(count, 'es')}{of_texts}", partial(_keep_word_boxes, rows))


def _keep_word_boxes(rows: list[Json], upload: Upload) -> None:
    upload.word_boxes.all().delete()
    WordBoxes.objects.bulk_create(WordBoxes(upload=upload, **row) for row in rows)
    stimuli.ask_for_matching(upload.study_id)


def _is_picture(start: bytes) -> bool:
    return PICTURE_START.match(start) is not None


def _picture(path: Path) -> Material:
    from PIL import Image

    try:
        with Image.open(path, formats=PICTURE_FORMATS) as image:
            image.verify()
            (width, height), content_type = image.size, image.get_format_mimetype()
    except Image.DecompressionBombError:
        raise InputError(TOO_LARGE_PICTURE) from None
    except (OSError, SyntaxError, ValueError) as error:
        raise InputError("The picture is damaged, or is not PNG, JPEG, GIF, WebP or BMP.") from error
    if max(width, height) > MAX_PICTURE_SIDE_PX:
        raise InputError(TOO_LARGE_PICTURE)
    facts = {"content_type": content_type, "width_px": width, "height_px": height}
    return Material(f"Picture, {width} × {height} pixels", partial(_keep_picture, facts))


def _keep_picture(facts: Json, upload: Upload) -> None:
    Picture.objects.update_or_create(upload=upload, defaults=facts)
    stimuli.ask_for_matching(upload.study_id)
