"""The project's models, as scikit-learn estimators."""

from analytics.estimators.channel_knn import ChannelSearchKNN

__all__ = ["ChannelSearchKNN"]
