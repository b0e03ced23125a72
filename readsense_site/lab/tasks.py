from readsense_site.jobs.registry import Queue, job
from readsense_site.lab import importing, recordings, sorting
from readsense_site.lab.gaze import analysis, stimuli
from readsense_site.lab.uploads import IMPORT_JOB, SORT_JOB

job(SORT_JOB, Queue.LONG, sorting.give_up)(sorting.sort_uploads)
job(IMPORT_JOB, Queue.LONG, importing.give_up)(importing.import_upload)
job(stimuli.MATCH_JOB, Queue.LONG, stimuli.give_up)(stimuli.match_files)
job(analysis.ANALYSIS_JOB, Queue.LONG, recordings.give_up)(analysis.analyse_recording)
