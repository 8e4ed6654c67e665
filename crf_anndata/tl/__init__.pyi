from ._cluster import crf_cluster as crf_cluster
from ._compare import compare as compare
from ._enrich import enrich as enrich
from ._mclust import mclust as mclust
from ._predict import crf_predict as crf_predict
from ._revise import crf_merge as crf_merge
from ._revise import crf_split as crf_split
from ._stability import crf_stability as crf_stability
