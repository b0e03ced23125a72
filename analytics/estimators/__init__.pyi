from .channel_knn import ChannelSearchKNN as ChannelSearchKNN
from .mtjl import MTJLRegressor as MTJLRegressor
from .mtjl import ReadingAbilityRegressor as ReadingAbilityRegressor
from .path_features import PathFeatureClassifier as PathFeatureClassifier
from .trajectory_knn import TrajectoryKNN as TrajectoryKNN
from .understanding_svr import UnderstandingSVR as UnderstandingSVR
