"""The texts that a study's trials show, and the files that say what they looked like."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

from django.db import transaction
from django.db.models import Q, QuerySet

from analytics.formats.matching import match_names
from readsense_site.jobs import outbox
from readsense_site.lab.access import recordings_of
from readsense_site.lab.gaze import GAZE
from readsense_site.lab.models import Picture, Recording, Stimulus, Study, Trial, Upload, WordBoxes
from readsense_site.lab.models.studies import PATH_CHARACTERS
from readsense_site.lab.recordings import reanalyse
from readsense_site.lab.studies import touch

MATCH_JOB = "lab.match_stimuli"
PICTURE_FIELDS = ("picture", "chose_picture", "picture_left_px", "picture_top_px", "picture_width_px")


def ask_for_matching(study_id: int) -> None:
    outbox.enqueue(MATCH_JOB, [study_id])


def ask_for_boxes_by_trial(study: Study, trial_names: Collection[str]) -> None:
    """Which text a trial shows is known only once it has been analysed."""
    read = study.uploads.filter(state__in=[Upload.State.IMPORTED, Upload.State.MATCHING])
    if read.filter(word_boxes__name__in=trial_names).update(state=Upload.State.MATCHING):
        ask_for_matching(study.pk)


@transaction.atomic
def register(study: Study, titles: Mapping[str, str]) -> dict[str, Stimulus] | None:
    """The stimulus of each name. None while files are still to be matched; analysis is then asked again."""
    if not touch(study.pk):
        return None
    has_files = study.uploads.filter(Q(word_boxes__isnull=False) | Q(picture__isnull=False)).exists()
    new = (
        Stimulus(study=study, name=_fit(name), title=_fit(title), is_matched=not has_files)
        for name, title in titles.items()
    )
    Stimulus.objects.bulk_create(new, ignore_conflicts=True)
    rows = study.stimuli.filter(name__in=list(map(_fit, titles))).select_related("word_boxes")
    by_name = {stimulus.name: stimulus for stimulus in rows}
    if not all(stimulus.is_matched for stimulus in rows):
        ask_for_matching(study.pk)
        return None
    return {name: by_name[_fit(name)] for name in titles}


def retitle(titles: Mapping[Stimulus, str]) -> None:
    """As the analysis names them. Those of one title are one text, so they share its picture."""
    changed = [stimulus for stimulus, title in titles.items() if stimulus.title != _fit(title)]
    for stimulus in changed:
        stimulus.title = _fit(titles[stimulus])
    Stimulus.objects.bulk_update(changed, ["title"], batch_size=500)
    if changed:
        alike = Stimulus.objects.filter(study=changed[0].study_id, title__in={row.title for row in changed})
        for chosen in alike.filter(chose_picture=True).values("title", *PICTURE_FIELDS).distinct():
            alike.filter(title=chosen["title"]).update(**chosen)


def _fit(name: str) -> str:
    return name.replace("\0", "")[-PATH_CHARACTERS:]


def match_files(study_id: int) -> None:
    """Give each stimulus the word boxes and picture that bear its name, and redo what that changes."""
    matching = Upload.objects.filter(study=study_id, state=Upload.State.MATCHING)
    upload_ids = list(matching.values_list("pk", flat=True))
    named = list(Stimulus.objects.filter(study=study_id).values_list("pk", "name", "title"))
    boxes = WordBoxes.objects.filter(upload__study=study_id).order_by("pk")
    pictures = Picture.objects.filter(upload__study=study_id).order_by("pk")
    box_files = [(name or path, pk) for pk, name, path in boxes.values_list("pk", "name", "upload__path")]
    box_of = _matches(named, box_files)
    box_of = _boxes_by_trial(study_id, boxes.exclude(pk__in=box_of.values())) | box_of
    picture_of = _matches(
        [(pk, title, name) for pk, name, title in named], pictures.values_list("upload__path", "pk")
    )
    with transaction.atomic():
        if touch(study_id):
            study, seen = Study.objects.get(pk=study_id), {pk for pk, *_ in named}
            _adopt_own_files(study)
            _apply(study, [row for row in study.stimuli.all() if row.pk in seen], box_of, picture_of)
            matching.filter(pk__in=upload_ids).update(state=Upload.State.IMPORTED)


def _matches(named: Sequence[tuple[int, str, str]], files: Iterable[tuple[str, int]]) -> dict[int, int]:
    """A file's id for each stimulus's: by its first name, or failing that its second. Newer files win."""
    file_ids = dict(files)
    paths = sorted(file_ids, key=file_ids.__getitem__)
    firsts = match_names({first for _, first, _ in named}, paths)
    seconds = match_names({second for _, _, second in named}, paths)
    found = {pk: firsts.get(first) or seconds.get(second) for pk, first, second in named}
    return {pk: file_ids[path] for pk, path in found.items() if path}


def _boxes_by_trial(study_id: int, spare: QuerySet[WordBoxes]) -> dict[int, int]:
    """Their id for each stimulus's, where its trials agree. A bare number may be a text's, so it is left."""
    trials = Trial.objects.filter(stimulus__study=study_id, name__in=spare.values("name"))
    shown = set(trials.order_by().values_list("name", "stimulus"))
    texts_shown = Counter(name for name, _ in shown)
    newest = {one.name: one for one in spare.filter(name__in=texts_shown) if not one.name.isdigit()}
    offered = defaultdict(list)
    for name, stimulus_id in shown:
        if name in newest and texts_shown[name] == 1:
            offered[stimulus_id].append(newest[name])
    return {
        stimulus_id: min(one.pk for one in (first, *others))
        for stimulus_id, (first, *others) in offered.items()
        if all((one.boxes, one.words) == (first.boxes, first.words) for one in others)
    }


def _adopt_own_files(study: Study) -> None:
    """Files that were uploaded for one text, whatever their names."""
    for stimulus in study.stimuli.filter(awaited_files__isnull=False).distinct():
        awaited, changed = stimulus.awaited_files.all(), set()
        if picture := Picture.objects.filter(upload__in=awaited).order_by("pk").last():
            stimulus.picture = picture
            stimulus.awaited_files.remove(picture.upload_id)
            changed.add("picture")
        for upload in awaited.filter(word_boxes__isnull=False).distinct():
            stimulus.awaited_files.remove(upload)
            if upload.word_boxes.count() == 1:  # A table of several texts names them itself
                stimulus.word_boxes = upload.word_boxes.get()
                changed.add("word_boxes")
        save_stimulus(stimulus, changed)


def _apply(study: Study, rows: list[Stimulus], box_of: dict[int, int], picture_of: dict[int, int]) -> None:
    changed, reboxed = [], []
    for row in rows:
        boxes_id, picture_id = row.word_boxes_id, row.picture_id
        if not row.chose_word_boxes:
            row.word_boxes_id = box_of.get(row.pk)
        if not row.chose_picture:
            row.picture_id = picture_of.get(row.pk)
        if not row.is_matched or (boxes_id, picture_id) != (row.word_boxes_id, row.picture_id):
            row.is_matched = True
            changed.append(row)
        if boxes_id != row.word_boxes_id:
            reboxed.append(row)
    Stimulus.objects.bulk_update(changed, ["word_boxes", "picture", "is_matched"], batch_size=500)
    _reanalyse_readers(study, reboxed)


@transaction.atomic
def await_files(stimulus: Stimulus, sent: Sequence[Upload]) -> None:
    """Make these the text's picture and word boxes, once they are read."""
    touch(stimulus.study_id)
    stimulus.awaited_files.set(sent)
    ask_for_matching(stimulus.study_id)


@transaction.atomic
def give_up(study_id: int) -> None:
    """Analyse with what is matched already, rather than leave everything waiting."""
    if touch(study_id):
        study = Study.objects.get(pk=study_id)
        study.stimuli.update(is_matched=True)
        study.uploads.filter(state=Upload.State.MATCHING).update(state=Upload.State.IMPORTED)
        _reanalyse_readers(study, [])


@transaction.atomic
def save_stimulus(stimulus: Stimulus, changed: Collection[str]) -> None:
    """A file that the researcher has chosen, or taken away, is no longer matched by name."""
    touch(stimulus.study_id)
    chosen = {f"chose_{name}": True for name in ("word_boxes", "picture") if name in changed}
    values = {name: getattr(stimulus, name) for name in changed} | chosen
    Stimulus.objects.filter(pk=stimulus.pk).update(**values)
    if shared := {name: value for name, value in values.items() if name in (*PICTURE_FIELDS, "characters")}:
        stimulus.twins.update(**shared)
    if "characters" in changed:
        _reanalyse_readers(stimulus.study, list(stimulus.twins))
    elif "word_boxes" in changed:
        _reanalyse_readers(stimulus.study, [stimulus])


def tidy(study: Study) -> None:
    """After a deletion. A stimulus's name can hold a participant's code, so it goes with its trials."""
    # One that the researcher has set up stays, for a recording that is uploaded again.
    study.stimuli.filter(trials=None, chose_word_boxes=False, chose_picture=False, characters=None).delete()
    if orphans := list(study.stimuli.filter(word_boxes=None, trials__has_word_boxes=True).distinct()):
        study.stimuli.filter(pk__in=[row.pk for row in orphans]).update(
            is_matched=False, chose_word_boxes=False
        )
    _reanalyse_readers(study, orphans)
    if study.stimuli.exists():
        ask_for_matching(study.pk)


def _reanalyse_readers(study: Study, changed: list[Stimulus]) -> None:
    """Also all that are waiting or failed, since they may show these texts too."""
    due = Q(gaze__trials__stimulus__in=changed) | Q(state=Recording.State.WAITING)
    due |= Q(state=Recording.State.FAILED) if changed else Q()
    reanalyse(study, Recording.objects.filter(pk__in=recordings_of(study, GAZE).filter(due).values("pk")))
