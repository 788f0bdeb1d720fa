"""Pinned weights: where they are, and fetching those that are not there."""

from seehear.models.catalogue import EMBEDDING, EVENTS, SEGMENTATION, VOICES, Model
from seehear.models.install import ensure_model, installed_path
from seehear.models.speech import speech_model

__all__ = ["EMBEDDING", "EVENTS", "SEGMENTATION", "VOICES", "Model", "ensure_model", "installed_path", "speech_model"]
