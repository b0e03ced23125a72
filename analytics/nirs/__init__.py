"""fNIRS: from light to haemoglobin, and from haemoglobin to an estimate of comprehension."""

from analytics.nirs.concentration import Haemoglobin, haemoglobin
from analytics.nirs.decomposition import iceemdan
from analytics.nirs.recording import Marker, NirsRecording

__all__ = ["Haemoglobin", "Marker", "NirsRecording", "haemoglobin", "iceemdan"]
